"""Connecting to DuckDB, passing rows in and out, and the one definition of a text's terms."""

import glob
import json
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from ....core.errors import VouchError

Connection = duckdb.DuckDBPyConnection

# Korean has no spaces to trust, so its terms are pairs of syllables. Elsewhere a word's first six letters
# stand in for its stem.
TERMS = r"""
CREATE OR REPLACE TEMP MACRO pairs_of(s) AS regexp_extract_all(s, '..') || regexp_extract_all(s[2:], '..');
CREATE OR REPLACE TEMP MACRO terms(s) AS
    pairs_of(regexp_replace(s, '[^가-힣]+', '', 'g'))
    || regexp_extract_all(lower(s), '([\p{Latin}\p{Cyrillic}]{3,6})[\p{Latin}\p{Cyrillic}]*', 1);
"""
# Only a term's heaviest documents are listed, which bounds a query's work in each segment.
_CHAMPIONS = 2000


@contextmanager
def connect(about: Path, database: Path | None = None) -> Generator[Connection]:
    """Open a private database, in memory unless a file is named. `about` is named in errors."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "temp_directory": f"{database}.spill" if database else "",
    }
    try:
        with closing(duckdb.connect(database or ":memory:", config=config)) as db:
            db.execute("SET enable_progress_bar = false")
            yield db
    except (duckdb.IOException, duckdb.InvalidInputException, duckdb.OutOfMemoryException) as error:
        raise VouchError(f"cannot use the law store in {about}: {error}") from error


def literal(value: str | Path) -> str:
    return "'" + str(value).replace("\0", "").replace("'", "''") + "'"


def literals(values: Iterable[str | Path]) -> str:
    """The inside of an SQL list. Unlike a parameter, it lets DuckDB skip the row groups that cannot match."""
    return ", ".join(map(literal, values)) or "NULL"


def parquet(paths: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(_pattern, paths))}], hive_partitioning = false)"


def _pattern(path: Path) -> str:
    """DuckDB reads every path as a pattern."""
    return literal(glob.escape(str(path)))


def load(
    db: Connection,
    table: str,
    columns: Mapping[str, str],
    rows: Iterable[Mapping[str, object]],
    scratch: Path,
) -> None:
    """Make a table from any number of rows. They pass through a file, since inserts are slow."""
    path = scratch / f"{table}.jsonl"
    with path.open("w", encoding="utf-8", errors="replace") as stream:
        stream.writelines(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in rows)
    types = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in columns.items())
    db.execute(
        f"CREATE OR REPLACE TABLE {table} AS FROM read_json({_pattern(path)}, columns = {{{types}}},"
        " format = 'newline_delimited', maximum_object_size = 33554432, hive_partitioning = false)"
    )
    path.unlink()


def save(db: Connection, query: str, path: Path, group: int = 32768) -> None:
    path.parent.mkdir(exist_ok=True)
    db.execute(
        f"COPY ({query}) TO {literal(path)} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group})"
    )


def save_postings(db: Connection, documents: str, path: Path) -> None:
    """Index a query of (field, doc, words): for each field and term, its documents and their BM25 weights."""
    db.execute(TERMS)
    query = f"""
        WITH counted AS (
            SELECT field, doc, term, count(*) AS tf
            FROM (SELECT field, doc, unnest(terms(words)) AS term FROM ({documents})) GROUP BY ALL),
        sized AS (SELECT field, doc, sum(tf) AS size FROM counted GROUP BY ALL),
        damped AS (
            SELECT field, doc, 1.5 * (0.2 + 0.8 * size / avg(size) OVER (PARTITION BY field)) AS k FROM sized)
        SELECT field, term, count(*) AS df,
               list_reverse_sort(list({{'weight': (255 * tf / (tf + k))::UTINYINT, 'doc': doc}}))
                   [:{_CHAMPIONS}] AS hits
        FROM counted JOIN damped USING (field, doc) GROUP BY ALL ORDER BY field, term"""
    save(db, query, path, group=4096)
