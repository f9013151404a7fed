"""A segment's own part of the graph and of the indexes, all derived from its decisions."""

from pathlib import Path

from . import edges, sql
from .layout import Segment

_PARTNERS = 64
# A decision that cites more provisions says little about any pair, and would add the most of them.
_FEW = 40
# Counting pairs is the dearest step. A larger segment's are estimated from every second or third decision.
_PAIRED = 100_000


def index_segment(db: sql.Connection, target: Path) -> Segment:
    part = sql.parquet([target / "decisions.parquet"])
    cases = f"SELECT unnest(numbers) AS number, date, court, name FROM {part} ORDER BY number, date"
    sql.save(db, cases, target / "cases.parquet")
    # As an enum, a provision is a small integer that sorts like its name. An enum cannot be empty.
    db.execute(f"""
        CREATE TABLE cited AS SELECT doc, date, cites FROM {part};
        CREATE TYPE provisions AS ENUM (SELECT unnest(cites) FROM cited UNION SELECT '' ORDER BY 1);
        CREATE TABLE edges AS
        SELECT doc, year(date)::SMALLINT AS year, len(cites) <= {_FEW} AS few,
               unnest(cites)::provisions AS provision FROM cited""")
    edges.write_edges(db, "cited", target / edges.FILE)
    counts = """
        SELECT split_part(provision::VARCHAR, '|', 1) AS act, provision::VARCHAR AS provision, year, n
        FROM (SELECT provision, year, count(*) AS n FROM edges GROUP BY ALL ORDER BY provision)"""
    sql.save(db, counts, target / "counts.parquet")
    stride = sql.count(db, "cited") // _PAIRED + 1
    pairs = f"""
        WITH drawn AS (FROM edges WHERE few AND doc % {stride} = 0),
        half AS (
            SELECT a.provision, b.provision AS partner, a.year // 4 * 4 + 2 AS year, {stride} * count(*) AS n
            FROM drawn a JOIN drawn b USING (doc) WHERE a.provision <= b.provision GROUP BY ALL),
        best AS (
            FROM (FROM half UNION ALL SELECT partner, provision, year, n FROM half WHERE partner != provision)
            QUALIFY row_number() OVER (PARTITION BY provision, year ORDER BY n DESC, partner) <= {_PARTNERS}
            ORDER BY provision)
        SELECT provision::VARCHAR AS provision, partner::VARCHAR AS partner, year, n FROM best"""
    sql.save(db, pairs, target / "pairs.parquet")
    words = f"""
        SELECT if(gist IS NULL, 'name', 'gist') AS field, doc, concat_ws(' ', name, gist) AS words
        FROM {part} WHERE name NOT NULL OR gist NOT NULL"""
    sql.save_postings(db, words, target / "terms.parquet")
    sizes = (sql.count(db, table) for table in ("cited", f"{part} WHERE gist NOT NULL", "edges"))
    segment = Segment(target.name, *sizes)
    db.execute("DROP TABLE cited; DROP TABLE edges; DROP TYPE provisions")
    return segment
