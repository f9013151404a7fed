"""Connecting to DuckDB, passing rows in and out, and the one definition of a text's terms."""

import glob
import json
import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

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
_TERMS_AT_ONCE = 5_000_000
LARGEST_ROW = 32 * 2**20


_FAULTS = (
    duckdb.IOException,
    duckdb.InvalidInputException,
    duckdb.OutOfMemoryException,
    duckdb.FatalException,
)
# What a writer needs beyond this goes to disk. Each thread needs its share.
_WRITER = {"memory_limit": "2GB", "threads": min(4, os.cpu_count() or 1)}


@contextmanager
def connect(about: Path, scratch: Path | None = None) -> Generator[Connection]:
    """Open a private database in memory. A writer gives a `scratch` folder. `about` is named in errors."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    if scratch:
        config |= _WRITER | {"temp_directory": str(scratch / "spill")}
    try:
        with closing(duckdb.connect(":memory:", config=config)) as db:
            db.execute("SET enable_progress_bar = false")
            yield db
    except _FAULTS as error:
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
    with as_table(map(line, rows), columns, scratch / f"{table}.jsonl") as source:
        db.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {source}")


def line(row: Mapping[str, object]) -> bytes:
    return (json.dumps(row, ensure_ascii=False, default=str) + "\n").encode(errors="replace")


@contextmanager
def as_table(lines: Iterable[bytes], columns: Mapping[str, str], path: Path) -> Generator[str]:
    """SQL for the rows that `line` wrote, which lie in `path` meanwhile."""
    with path.open("wb") as stream:
        stream.writelines(lines)
    types = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in columns.items())
    yield (
        f"read_json({_pattern(path)}, columns = {{{types}}}, format = 'newline_delimited',"
        f" maximum_object_size = {LARGEST_ROW}, hive_partitioning = false)"
    )
    path.unlink()


def count(db: Connection, table: str) -> int:
    return db.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0]


def save(db: Connection, query: str, path: Path, group: int = 32768) -> int:
    """Write a Parquet file, and return its number of rows."""
    path.parent.mkdir(exist_ok=True)
    options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group}"
    return db.execute(f"COPY ({query}) TO {literal(path)} ({options})").fetchall()[0][0]


def save_postings(db: Connection, documents: str, path: Path) -> None:
    """Index a query of (field, doc, words): for each field and term, its documents and their BM25 weights."""
    db.execute(TERMS)
    # The weight and the doc share one integer, so that a term's hits sort and store cheaply.
    db.execute(f"""
        CREATE TABLE listed AS SELECT field, doc, terms(words) AS terms FROM ({documents});
        CREATE TABLE damped AS
        SELECT doc, field, 1.5 * (0.2 + 0.8 * size / avg(size) OVER (PARTITION BY field)) AS k
        FROM (SELECT field, doc, len(terms) AS size FROM listed) WHERE size > 0;
        CREATE TABLE hits (field VARCHAR, term VARCHAR, hit BIGINT);
        CREATE TABLE best (field VARCHAR, term VARCHAR, df BIGINT, hits BIGINT[])""")
    [(total,)] = db.execute("SELECT coalesce(sum(len(terms)), 0) FROM listed").fetchall()
    # DuckDB cannot move lists that it is building to disk, so the work goes in turns.
    turns = total // _TERMS_AT_ONCE + 1
    size = count(db, "listed") // turns + 1
    for first in range(0, turns * size, size):
        some = f"listed WHERE rowid >= {first} AND rowid < {first + size}"
        db.execute(f"""
            INSERT INTO hits WITH counted AS (
                SELECT field, doc, term, count(*) AS tf
                FROM (SELECT field, doc, unnest(terms) AS term FROM {some}) GROUP BY ALL)
            SELECT field, term, ((255 * tf / (tf + k))::BIGINT << 48) + doc
            FROM counted JOIN damped USING (field, doc)""")
    db.execute("DROP TABLE listed; DROP TABLE damped")
    for turn in range(turns):
        db.execute(f"""
            INSERT INTO best SELECT field, term, count(*), list_reverse_sort(list(hit))[:{_CHAMPIONS}]
            FROM hits WHERE hash(term) % {turns} = {turn} GROUP BY ALL""")
    unpacked = "[{'weight': (hit >> 48)::UTINYINT, 'doc': hit & ((1::BIGINT << 48) - 1)} FOR hit IN hits]"
    db.execute("DROP TABLE hits")
    save(
        db,
        f"SELECT field, term, df, {unpacked} AS hits FROM (FROM best ORDER BY field, term)",
        path,
        group=4096,
    )
    db.execute("DROP TABLE best")
