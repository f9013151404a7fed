"""The law store: immutable Parquet files that DuckDB writes and queries, and a manifest that lists them."""

from .reader import Store, open_store

__all__ = ["Store", "open_store"]
