"""Made-up decisions, written by the store's own writer. The same size always gives the same store."""

from collections.abc import Callable
from pathlib import Path

from ...tools.law.importer import writing
from ...tools.law.store import segments
from ...tools.law.store.layout import publish

LAW = "ua"
# As in the paper's graph: 21,736 provisions, and 4.98 of them to a decision.
_PROVISIONS, _PROCEDURAL, _IN_TOPIC = 21_736, 101, 23
_TOPICS, _VOCABULARY, _TOPIC_WORDS, WORDS = 2000, 200_000, 400, 80
_DAYS = 21 * 365

# `zipf` turns a hash into a number below `size`, with a chance that falls as 1 / rank.
_MACROS = f"""
    CREATE TEMP MACRO zipf(bits, size) AS floor(pow(size + 1, (bits & 65535) / 65536))::INT - 1;
    CREATE TEMP MACRO cited(h, topic, k) AS if(
        k % 5 IN (1, 3),
        (zipf(h >> 16, {_PROCEDURAL}) + k * (1 + zipf(h >> 24, 9))) % {_PROCEDURAL},
        {_PROCEDURAL} + topic * {_PROVISIONS - _PROCEDURAL - _IN_TOPIC} // {_TOPICS - 1}
            + (zipf(h >> 32, {_IN_TOPIC}) + k * (1 + zipf(h >> 48, 9))) % {_IN_TOPIC});
    CREATE TEMP MACRO word(h, topic) AS 100 + if(
        h >> 63 = 0, zipf(h, {_VOCABULARY}), (hash(topic, zipf(h, {_TOPIC_WORDS})) % {_VOCABULARY})::INT)"""


def build(folder: Path, decisions: int, described: bool, progress: Callable[[str], None]) -> None:
    """One import of all the decisions. Each has a topic, which colours its citations and any words."""
    with writing(LAW, folder, bundled=False, progress=progress) as (store, db, staging):
        db.execute(_MACROS)
        writer = segments.SegmentWriter(db, folder, staging, store.manifest)
        for first in range(0, decisions, segments.SEGMENT):
            progress(f"writing decisions from {first + 1:,} of {decisions:,}")
            writer.add(_rows(first, min(first + segments.SEGMENT, decisions), decisions, described))
        writer.finish(progress)
        publish(folder, staging, store.manifest)


def _rows(first: int, end: int, total: int, described: bool) -> str:
    numbers = f"array_to_string([word(hash(hash(i, k)), topic) FOR k IN range({WORDS})], ' ')"
    gist = f"translate({numbers}, '0123456789', 'aeioklmnst')" if described else "NULL::VARCHAR"
    return f"""(
        SELECT (i + 1)::VARCHAR AS id, DATE '2005-01-01' + (i * {_DAYS} // {total})::INT AS date,
               NULL::VARCHAR AS court, NULL::VARCHAR AS name, []::VARCHAR[] AS numbers,
               ['code' || p % 40 || '|' || p // 40 + 1 FOR p IN provisions] AS cites,
               {gist} AS gist, NULL::VARCHAR AS text, '' AS digest
        FROM (
            SELECT i, topic, [cited(h, topic, k) FOR k IN range(n)] AS provisions
            FROM (
                SELECT i, hash(i) AS h, zipf(hash(i), {_TOPICS}) AS topic,
                       1 + i % 9 - (i % 56 = 0 AND i % 9 > 0)::INT AS n
                FROM range({first}, {end}) AS numbers(i))))"""
