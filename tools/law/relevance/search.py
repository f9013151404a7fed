"""The provisions in force that bear most on a question."""

from itertools import islice

from ..records import split
from .model import Assessment
from .signals import Evidence


def ranked_in_force(evidence: Evidence, limit: int) -> list[tuple[str, float]]:
    def stands(node: str) -> bool:
        key, article = split(node)
        return any(
            life.article == article and life.stands(evidence.day) for life in evidence.store.lives(key)
        )

    return list(islice((pair for pair in Assessment(evidence).ranking() if stands(pair[0])), limit))
