"""Citation Grounding as published: the graph of decisions is the only oracle."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING

from ...core.errors import UsageError
from .standing import Finding
from .store import Store, sql

if TYPE_CHECKING:
    from .relevance.signals import Evidence

NEIGHBOURS = 50


def in_graph(store: Store, nodes: list[str]) -> dict[str, Finding]:
    """CP is whether any decision cites the provision. CT, as published, tests no more than that."""
    if not store.decisions:
        raise UsageError(f"--method graph needs decisions; add some with `law import --law {store.law}`")
    cited = f"FROM {store.table('counts')} WHERE provision IN ({sql.literals(nodes)})"
    counts = dict(store.rows(f"SELECT provision, sum(n) {cited} GROUP BY provision"))
    absent = Finding("nonexistent", "no decision in the graph cites it; it may still be real", cp=0, ct=0)
    return {
        node: Finding("grounded", f"decisions that cite it: {counts[node]}", 1, 1)
        if node in counts
        else absent
        for node in nodes
    }


def votes(evidence: "Evidence") -> Counter[str]:
    """What the most similar decisions cite, weighted by similarity. CR is whether a provision is here."""
    cited: Counter[str] = Counter()
    for doc, similarity in islice(evidence.similar.items(), NEIGHBOURS):
        cited.update({node: round(1e6 * similarity**2) + 1 for node, _ in evidence.edges[doc]})
    return cited
