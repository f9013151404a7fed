"""Judging cited provisions against one question."""

from dataclasses import replace
from datetime import date
from functools import cached_property

from .. import published
from ..jurisdictions import written
from ..records import split
from ..standing import Finding
from ..store import Store
from .model import ON_TOPIC, Assessment
from .search import ranked_in_force
from .signals import SIGNALS, Evidence

_WORTH_SUGGESTING = 0.15
_KNOWN_BY = [SIGNALS.index(name) for name in ("has_text", "has_title", "cited_ever")]


def gather(store: Store, query: str, day: date, similarity: str = "words") -> Evidence:
    if similarity == "words":
        return Evidence(store, query, day)
    from .encoder import Encoder

    return Evidence(store, query, day, Encoder(store) if store.described else None)


class Topic:
    """`cited` are the provisions that `judge` will be asked about."""

    def __init__(
        self, store: Store, query: str, day: date, cited: list[str], method: str, similarity: str
    ) -> None:
        self._evidence, self._published = gather(store, query, day, similarity), method == "graph"
        self._assessment = Assessment(self._evidence)
        self._scores = dict(zip(cited, self.scores(cited), strict=True))
        rows = zip(cited, self._evidence.signals(cited), strict=True)
        self._known = {node for node, row in rows if self._published or any(row[i] for i in _KNOWN_BY)}

    def scores(self, nodes: list[str]) -> list[float]:
        if self._published:
            votes = published.votes(self._evidence)
            return [float(node in votes) for node in nodes]
        return self._assessment.relevance(nodes)

    def judge(self, node: str, found: Finding) -> tuple[float | None, Finding]:
        """Return CR, and the finding as relevance leaves it. What cannot be judged is not grounded."""
        if found.cp is None or found.cp == 0:
            return found.cp, found
        if node not in self._known or self._evidence.blank:
            lack = "the query shares no words with the store" if node in self._known else "import its text"
            doubt = replace(
                found, status="unverifiable", reason=f"{found.reason}; relevance is unknown ({lack})"
            )
            return None, doubt if found.status == "grounded" else found
        score = round(self._scores[node], 4)
        if found.status == "grounded" and score < ON_TOPIC:
            why = "no similar decision cites it" if self._published else "too little ties it to the query"
            found = replace(found, status="off_topic", reason=f"{found.reason}, but {why}")
        return score, found

    def best(self, act_key: str) -> str | None:
        """The provision that fits the question best: in this act, if one of its articles is near the top."""
        nodes = [split(node) for node in self._leaders]
        key, article = next((node for node in nodes[:3] if node[0] == act_key), next(iter(nodes), ("", "")))
        store = self._evidence.store
        return written(store.law, store.acts[key].name, article) if key else None

    @cached_property
    def _leaders(self) -> list[str]:
        return [node for node, chance in ranked_in_force(self._evidence, 3) if chance >= _WORTH_SUGGESTING]
