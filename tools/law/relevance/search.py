"""Retrieval for a legal question: the provisions in force that bear on it, and similar decisions."""

from dataclasses import dataclass
from datetime import date
from itertools import islice

from ..records import split
from ..store import Store, sql
from .model import Assessment
from .signals import Evidence


@dataclass(frozen=True)
class FoundProvision:
    act: str
    article: str
    title: str | None
    text: str | None
    score: float


@dataclass(frozen=True)
class FoundDecision:
    id: str
    date: date | None
    court: str | None
    name: str | None
    numbers: list[str]
    gist: str
    score: float


def search(
    store: Store, question: str, day: date | None = None, limit: int = 10
) -> tuple[list[FoundProvision], list[FoundDecision]]:
    """Return what stood, or had been decided, on `day`: at most `limit` of each, best first."""
    evidence = Evidence(store, question, day or store.as_of)
    return _provisions(evidence, limit), _decisions(evidence, limit)


def ranked_in_force(evidence: Evidence, limit: int) -> list[tuple[str, float]]:
    def stands(node: str) -> bool:
        key, article = split(node)
        return any(
            life.article == article and life.stands(evidence.day) for life in evidence.store.lives(key)
        )

    return list(islice((pair for pair in Assessment(evidence).ranking() if stands(pair[0])), limit))


def _provisions(evidence: Evidence, limit: int) -> list[FoundProvision]:
    store, best = evidence.store, [(split(node), score) for node, score in ranked_in_force(evidence, limit)]
    lives = store.read_lives({key for (key, _), _ in best}, texts=True)
    standing = {(life.act, life.article): life for life in lives if life.stands(evidence.day)}
    return [
        FoundProvision(store.acts[node[0]].name, node[1], standing[node].title, standing[node].text, score)
        for node, score in best
    ]


def _decisions(evidence: Evidence, limit: int) -> list[FoundDecision]:
    if not evidence.similar:
        return []
    rows = evidence.store.rows(f"""
        SELECT doc, id, date, court, name, numbers, gist FROM {evidence.store.table("decisions")}
        WHERE doc IN ({", ".join(map(str, evidence.similar))})
          AND coalesce(date <= {sql.literal(str(evidence.day))}, true)""")
    found = [FoundDecision(*row[1:], score=evidence.similar[row[0]]) for row in rows]
    return sorted(found, key=lambda decision: -decision.score)[:limit]
