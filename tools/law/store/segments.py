"""Writing decisions, in segments of bounded size that each carry their own part of the graph and its indexes.

An import rewrites only the segments whose decisions it changes, and a last one that is still small.
"""

from collections.abc import Callable
from pathlib import Path

from . import sql
from .layout import Manifest, Segment

COLUMNS = {
    "id": "VARCHAR",
    "date": "DATE",
    "court": "VARCHAR",
    "name": "VARCHAR",
    "numbers": "VARCHAR[]",
    "cites": "VARCHAR[]",
    "gist": "VARCHAR",
    "text": "VARCHAR",
    "digest": "VARCHAR",
}
SEGMENT = 250_000
_SMALL = 20_000
_PARTNERS = 64
_FIELDS = ", ".join(COLUMNS)
# The same decision often comes twice, from an index and in full. The fuller record wins in either order.
_FULLNESS = "((text NOT NULL)::INT * 4 + (gist NOT NULL)::INT * 2 + (date NOT NULL)::INT)"


def write_segments(
    db: sql.Connection, folder: Path, staging: Path, manifest: Manifest, progress: Callable[[str], None]
) -> int:
    """Add the table `incoming` to `manifest`, and return how many of its decisions were new or changed."""
    db.execute(f"""
        CREATE TABLE fresh AS SELECT id, best.row, best.digest, best.fullness FROM (
            SELECT id, max({{'fullness': {_FULLNESS}, 'row': rowid, 'digest': digest}}) AS best
            FROM incoming GROUP BY id)""")
    tables = {
        part.name: sql.parquet([folder / part.name / "decisions.parquet"]) for part in manifest.segments
    }
    for table in tables.values():
        db.execute(f"""
            DELETE FROM fresh USING (SELECT id, digest, {_FULLNESS} AS fullness FROM {table}) held
            WHERE held.id = fresh.id AND (held.digest = fresh.digest OR held.fullness > fresh.fullness)""")
    if not (added := _count(db, "fresh")):
        return 0
    db.execute("DELETE FROM incoming WHERE rowid NOT IN (SELECT row FROM fresh)")
    for part in list(manifest.segments):
        table = tables[part.name]
        if part.decisions < _SMALL or _count(db, f"{table} SEMI JOIN fresh USING (id)"):
            db.execute(f"INSERT INTO incoming SELECT {_FIELDS} FROM {table} ANTI JOIN fresh USING (id)")
            manifest.segments.remove(part)
    db.execute("CREATE TABLE places AS SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM incoming")
    total = _count(db, "places")
    for first in range(0, total, SEGMENT):
        progress(f"indexing decisions {first + 1:,} to {min(first + SEGMENT, total):,}")
        name = manifest.new_name("decisions")
        db.execute(f"""
            CREATE OR REPLACE TABLE part AS
            SELECT {manifest.serial << 24}::BIGINT + place - {first} AS doc, {_FIELDS}
            FROM incoming JOIN places USING (id) WHERE place >= {first} AND place < {first + SEGMENT}""")
        manifest.segments.append(_write_segment(db, staging / name))
    return added


def _write_segment(db: sql.Connection, target: Path) -> Segment:
    sql.save(db, "FROM part ORDER BY doc", target / "decisions.parquet", group=2048)
    cases = "SELECT unnest(numbers) AS number, date, court, name FROM part ORDER BY number, date"
    sql.save(db, cases, target / "cases.parquet")
    db.execute("""
        CREATE OR REPLACE TABLE edges AS
        SELECT doc, year(date)::SMALLINT AS year, unnest(cites) AS provision FROM part""")
    sql.save(db, "FROM edges ORDER BY doc", target / "edges.parquet")
    counts = """
        SELECT split_part(provision, '|', 1) AS act, provision, year, count(*) AS n
        FROM edges GROUP BY ALL ORDER BY provision"""
    sql.save(db, counts, target / "counts.parquet")
    # A decision that cites very many provisions says little about any pair, and would add the most of them.
    pairs = f"""
        WITH few AS (FROM edges SEMI JOIN (FROM part WHERE len(cites) <= 40) USING (doc))
        SELECT a.provision, b.provision AS partner, a.year // 4 * 4 + 2 AS year, count(*) AS n
        FROM few a JOIN few b USING (doc) GROUP BY 1, 2, 3
        QUALIFY row_number() OVER (PARTITION BY a.provision, a.year // 4 * 4 + 2 ORDER BY n DESC, partner)
            <= {_PARTNERS} ORDER BY 1"""
    sql.save(db, pairs, target / "pairs.parquet")
    words = """
        SELECT if(gist IS NULL, 'name', 'gist') AS field, doc, concat_ws(' ', name, gist) AS words
        FROM part"""
    sql.save_postings(db, words, target / "terms.parquet")
    return Segment(
        target.name, _count(db, "part"), _count(db, "part WHERE gist NOT NULL"), _count(db, "edges")
    )


def _count(db: sql.Connection, table: str) -> int:
    return db.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0]
