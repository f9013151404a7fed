"""Matching a question's terms against the store's indexes, with BM25."""

from ..store import Store, sql

MAX_QUERY = 20_000


def ask(store: Store, query: str) -> None:
    """Make `query` the one that `scores` refers to."""
    store.db.execute(sql.TERMS)
    text = sql.literal(query[:MAX_QUERY].encode(errors="replace").decode())
    store.db.execute(f"""
        CREATE OR REPLACE TEMP TABLE asked AS
        SELECT term, 1 + ln(count(*)) AS stress FROM (SELECT unnest(terms({text})) AS term) GROUP BY term""")


def scores(store: Store, index: str, sizes: dict[str, int]) -> str:
    """SQL for (field, doc, share) over the fields of `sizes`, which gives each one's number of documents.

    `share` is the document's score over the most that any document could get.
    """
    size = (
        "CASE field " + " ".join(f"WHEN {sql.literal(field)} THEN {n}" for field, n in sizes.items()) + " END"
    )
    return f"""
        WITH found AS MATERIALIZED (
            SELECT field, term, hits, stress, df FROM {store.table(index)} JOIN asked USING (term)
            WHERE field IN ({sql.literals(sizes)})),
        weighed AS MATERIALIZED (
            SELECT field, term, ln(1 + {size} / (1 + sum(df))) ** 1.5 * any_value(stress) AS stress
            FROM found GROUP BY field, term HAVING sum(df) <= 20 + 0.3 * {size}),
        most AS (SELECT field, 255 * sum(stress) AS most FROM weighed GROUP BY field),
        summed AS (
            SELECT field, hit.doc AS doc, round(sum(hit.weight * stress), 3) AS score
            FROM (SELECT field, weighed.stress, unnest(hits) AS hit
                  FROM found JOIN weighed USING (field, term))
            GROUP BY ALL)
        SELECT field, doc, score / most AS share FROM summed JOIN most USING (field) WHERE score > 0"""


def similar_decisions(store: Store, limit: int) -> dict[str, dict[int, float]]:
    """The best matches, best first: under `gist` by their words, under `name` those that have only a name."""
    found: dict[str, dict[int, float]] = {"gist": {}, "name": {}}
    if store.decisions:
        matches = scores(store, "terms", {"gist": store.described, "name": store.decisions - store.described})
        best = f"SELECT field, max((share, doc), {limit}) FROM ({matches}) GROUP BY field"
        found |= {field: {doc: share for share, doc in hits} for field, hits in store.rows(best)}
    return found
