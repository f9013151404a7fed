"""The evidence that a provision bears on a question: similar decisions, co-citation, and its own words."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache

from ..jurisdictions import number
from ..records import split
from ..store import Store
from .index import index_of
from .wording import WORDING, Wording

Scores = dict[str, float]
Neighbours = Callable[[str, int], dict[int, float]]
"""Finds the decisions that are most like a question, best first, with similarities from 0 to 1."""

SIGNALS = (
    "similar", "most_similar", "similar_then", "similar_to_a_part", "similar_share", "best_citer",
    "same_name", "same_name_share", "act_same_name", "cited_now", "cited_then", "cited_ever", "act_cited",
    "best_match", "parts", *WORDING,
)  # fmt: skip
TIES = ("leads", "co_cited", "closest_partner", "cited_beside", "act_leads", "near")

MAX_QUERY = 20_000
_BY_WORDS, _BY_NAME, _BY_PART, _LEADERS, _PARTS = 100, 300, 30, 10, 8
_PART_ENDS = re.compile(r"\[[0-9]*\]|\s/\s|(?<!\S)[가나다라마바사]\.\s|\n\s*\n|[?？]\s")
_SHORTEST_PART = 15
# The weight of a decision falls by e over this many years, since numbers come to mean other things.
_THEN, _NOW = 6, 2
# Counts from a larger graph are scaled to the size that the weights were fitted on.
_FITTED_SIZE = 75_000


class Evidence:
    """What one question finds in the store."""

    def __init__(self, store: Store, query: str, day: date, neighbours: Neighbours | None = None) -> None:
        self.store, self.day, self._index = store, day, index_of(store)
        query, decisions = query[:MAX_QUERY], self._index.decisions
        parts = [part for part in _PART_ENDS.split(query) if len(part) >= _SHORTEST_PART][:_PARTS]
        terms, *part_terms = map(Counter, self._index.terms([query, *(parts if len(parts) > 1 else ())]))
        self.similar = (
            neighbours(query, _BY_WORDS) if neighbours else decisions.match("gist", terms).best(_BY_WORDS)
        )
        named = decisions.match("name", terms).best(_BY_NAME)
        by_part = [] if neighbours else [decisions.match("gist", part).best(_BY_PART) for part in part_terms]
        self.edges = store.edges({doc for docs in (self.similar, named, *by_part) for doc in docs})
        self._votes = self._vote(self.similar, 2, timed=False)
        self._close = _scaled(self._vote(self.similar, 6, timed=False))
        self._timed = _scaled(self._vote(self.similar, 3, timed=True))
        self._named = self._vote(named, 3, timed=True)
        self._by_part = _highest(_scaled(self._vote(docs, 4, timed=True)).items() for docs in by_part)
        self._best_citer = _highest(
            ((node, similarity) for node, _ in self.edges[doc])
            for docs in (self.similar, *by_part)
            for doc, similarity in docs.items()
        )
        self._parts = len(by_part)
        self._wording = Wording(store, query, terms, day)

    @property
    def blank(self) -> bool:
        """The question shares no term with anything in the store, as when it is in another language."""
        return not any(self.edges.values()) and not self._wording.best

    def candidates(self) -> list[str]:
        """The provisions worth ranking."""
        lists = [(self._votes, 50), (self._timed, 50), (self._by_part, 40), (self._named, 30)]
        return sorted(
            {*(node for scores, count in lists for node in _best(scores, count)), *self._wording.best}
        )

    def signals(self, nodes: list[str]) -> list[list[float]]:
        """One row of `SIGNALS` for each provision."""
        votes, named, act_named = _scaled(self._votes), _scaled(self._named), _scaled(_by_act(self._named))
        by_part, best = self._by_part or self._timed, max(self.similar.values(), default=0)
        scale = min(1, _FITTED_SIZE / (self.store.decisions or 1))
        rows: list[list[float]] = []
        for node, counts in self._index.counts.of(nodes).items():
            act, year = split(node)[0], self.day.year
            now, then = (scale * sum(n * _weight(y, year, span) for y, n in counts) for span in (_NOW, _THEN))
            ever = scale * sum(n for _, n in counts)
            shares = [votes.get(node, 0), self._close.get(node, 0), self._timed.get(node, 0)]
            shares += [
                by_part.get(node, 0),
                self._votes.get(node, 0) / (ever + 2),
                self._best_citer.get(node, 0),
            ]
            shares += [named.get(node, 0), self._named.get(node, 0) / (then + 2), act_named.get(act, 0)]
            rows.append(
                [
                    *(share**0.4 for share in shares),
                    *(math.log1p(count) / 4 for count in (now, then, ever)),
                    math.log1p(scale * self._index.act_counts.get(act, 0)) / 8,
                    *(best, math.log1p(self._parts) / 2, *self._wording.signals(node)),
                ]
            )
        return rows

    def ties(self, chances: Scores) -> "Ties":
        leaders = {node: chances[node] for node in _best(chances, _LEADERS)}
        shares: dict[str, Scores] = {}
        for leader, rows in self._index.pairs.of(leaders).items():
            together: Scores = defaultdict(float)
            for partner, year, n in rows:
                together[partner] += n * _weight(year, self.day.year, _THEN)
            total = together.pop(leader, 0) + 1
            shares[leader] = {partner: min(1, n / total) for partner, n in together.items()}
        return Ties(chances, shares)

    def _vote(self, docs: dict[int, float], sharpness: int, *, timed: bool) -> Scores:
        votes: Scores = defaultdict(float)
        best = max(docs.values(), default=0) or 1
        for doc, similarity in docs.items():
            vote = (similarity / best) ** sharpness
            for node, year in self.edges[doc]:
                votes[node] += vote * _weight(year, self.day.year, _THEN) if timed else vote
        return dict(votes)


class Ties:
    """How provisions stand to a first ranking. `shares`: how often courts cite each beside each leader."""

    def __init__(self, chances: Scores, shares: dict[str, Scores]) -> None:
        self._chances, self._acts = chances, _by_act(chances)
        self._co_cited: Scores = defaultdict(float)
        self._numbers: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for leader, partners in shares.items():
            act, article = split(leader)
            self._numbers[act].append((leader, number(article)))
            for partner, share in partners.items():
                self._co_cited[partner] += chances[leader] * share
        self._closest = _highest(
            ((partner, chances[leader] * share) for partner, share in partners.items())
            for leader, partners in shares.items()
        )
        self._beside = _highest(((p, chances[leader]) for p in shares[leader]) for leader in shares)

    def candidates(self) -> list[str]:
        """The leaders' usual companions that the first ranking did not hold."""
        return [node for node in _best(self._co_cited, 40) if node not in self._chances]

    def signals(self, node: str) -> list[float]:
        """One row of `TIES`."""
        act, article = split(node)
        near = sum(
            self._chances[leader] / (1 + abs(number(article) - other))
            for leader, other in self._numbers.get(act, ())
            if leader != node
        )
        own = (scores.get(node, 0) for scores in (self._chances, self._co_cited, self._closest, self._beside))
        return [share**0.4 for share in (*own, self._acts.get(act, 0), near)]


@cache
def _weight(year: int | None, asked: int, span: int) -> float:
    return 0.3 if year is None else math.exp(-abs(year - asked) / span)


def _scaled(scores: Scores) -> Scores:
    best = max(scores.values(), default=0) or 1
    return {node: score / best for node, score in scores.items()}


def _highest(groups: Iterable[Iterable[tuple[str, float]]]) -> Scores:
    highest: Scores = {}
    for group in groups:
        for node, score in group:
            if score > highest.get(node, 0):
                highest[node] = score
    return highest


def _by_act(scores: Scores) -> Scores:
    acts: Scores = defaultdict(float)
    for node, score in scores.items():
        acts[split(node)[0]] += score
    return acts


def _best(scores: Scores, count: int) -> list[str]:
    return [node for _, node in heapq.nlargest(count, zip(scores.values(), scores, strict=True))]
