"""The evidence that a provision bears on a question: similar decisions, co-citation, and its own words."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from itertools import islice

from ..jurisdictions import fold, number
from ..records import split
from ..store import Store, sql
from . import words

Scores = dict[str, float]
Neighbours = Callable[[str, int], dict[int, float]]
"""Finds the decisions that are most like a question, best first, with similarities from 0 to 1."""

SIGNALS = (
    "similar", "most_similar", "similar_then", "similar_share", "same_name", "co_cited", "act_similar",
    "act_same_name", "near", "body", "title", "body_in_act", "body_share", "title_share", "act_body",
    "act_named", "has_text", "has_title", "cited_then", "cited_ever", "act_cited", "best_match", "act_size",
)  # fmt: skip
_BY_WORDS, _BY_NAME, _SEEDS = 100, 300, 10
# The weight of a decision falls by e over this many years, since numbers come to mean other things.
_YEARS = 6
# Counts from a larger graph are scaled to the size that the weights were fitted on.
_FITTED_SIZE = 75_000


class Evidence:
    """What one question finds in the store. Making another on the same store ends this one's use."""

    def __init__(self, store: Store, query: str, day: date, neighbours: Neighbours | None = None) -> None:
        self.store, self.day, self._folded = store, day, fold(query)
        self._then = f"coalesce(exp(-abs(year - {day.year}) / {_YEARS}), 0.3)"
        words.ask(store, query)
        found = words.similar_decisions(store, _BY_NAME)
        self.similar = (
            neighbours(query, _BY_WORDS) if neighbours else dict(islice(found["gist"].items(), _BY_WORDS))
        )
        self.edges: dict[int, list[tuple[str, float]]] = defaultdict(list)
        if docs := ", ".join(map(str, [*self.similar, *found["name"]])):
            cited = f"SELECT doc, provision, {self._then} FROM {store.table('edges')} WHERE doc IN ({docs})"
            for doc, node, then in store.rows(cited):
                self.edges[doc].append((node, then))
        self._votes = self._vote(self.similar, 2, timed=False)
        self._close = _scaled(self._vote(self.similar, 6, timed=False))
        self._timed = _scaled(self._vote(self.similar, 3, timed=True))
        self._named = _scaled(self._vote(found["name"], 3, timed=True))
        self._seeds = {node: self._timed[node] for node in _best(self._timed, _SEEDS)}
        self._partners = self._co_cited()
        self._worded = self._match_provisions()

    @property
    def blank(self) -> bool:
        """The question shares no term with anything in the store, as when it is in another language."""
        return not self.edges and not self._worded

    def candidates(self) -> list[str]:
        """The provisions worth ranking."""
        named = {node: share for node, share in self._worded.items() if self._is_named(split(node)[0])}
        lists = [(self._votes, 60), (self._timed, 60), (self._named, 30), (self._partners, 60)]
        lists += [(self._worded, 40), (named, 20)]
        return sorted({node for scores, count in lists for node in _best(scores, count)})

    def signals(self, nodes: list[str]) -> list[list[float]]:
        """One row of `SIGNALS` for each provision."""
        counts, own = self._counts(nodes), self._own_words(nodes)
        votes, act_timed, act_named = _scaled(self._votes), _by_act(self._timed), _by_act(self._named)
        seeds = [(*split(node), weight) for node, weight in self._seeds.items()]
        best_body = max(self._worded.values(), default=0) or 1
        rows: list[list[float]] = []
        for node in nodes:
            act, article = split(node)
            then, ever, act_cited = counts.get(node, (0, 0, 0))
            body, title, act_body, best_title, has_text, has_title, size = own.get(
                node, (0, 0, 0, 1, 0, 0, 0)
            )
            near = sum(
                weight / (1 + abs(number(article) - number(other)))
                for seed_act, other, weight in seeds
                if seed_act == act and other != article
            )
            shares = [votes.get(node, 0), self._close.get(node, 0), self._timed.get(node, 0)]
            shares += [self._votes.get(node, 0) / (ever + 2), self._named.get(node, 0)]
            shares += [self._partners.get(node, 0), act_timed.get(act, 0), act_named.get(act, 0), near]
            rows.append(
                [
                    *(share**0.4 for share in shares),
                    *(body / best_body, title / best_title, body / (act_body or 1), body**0.5, title**0.5),
                    *(act_body / best_body, self._is_named(act), has_text, has_title),
                    *(math.log1p(then) / 4, math.log1p(ever) / 4, math.log1p(act_cited) / 8),
                    *(max(self.similar.values(), default=0), math.log1p(size) / 6),
                ]
            )
        return rows

    def _is_named(self, act: str) -> bool:
        held = self.store.acts.get(act)
        return act in self._folded or any(
            fold(n) in self._folded for n in (held.former_names if held else ())
        )

    def _vote(self, docs: dict[int, float], sharpness: int, *, timed: bool) -> Scores:
        votes: Scores = defaultdict(float)
        best = max(docs.values(), default=0) or 1
        for doc, similarity in docs.items():
            for node, then in self.edges.get(doc, ()):
                votes[node] += (similarity / best) ** sharpness * (then if timed else 1)
        return dict(votes)

    def _co_cited(self) -> Scores:
        """What courts cite together with the leading candidates."""
        if not self._seeds:
            return {}
        rows = self.store.rows(f"""
            SELECT provision, partner, sum(n * {self._then}) FROM {self.store.table("pairs")}
            WHERE provision IN ({sql.literals(self._seeds)}) GROUP BY ALL ORDER BY ALL""")
        totals = {seed: n for seed, partner, n in rows if seed == partner}
        partners: Scores = defaultdict(float)
        for seed, partner, n in rows:
            partners[partner] += self._seeds[seed] * n / (totals.get(seed, n) + 3)
        return _scaled(partners)

    def _match_provisions(self) -> Scores:
        store = self.store
        if not store.manifest.book:
            return {}
        size = store.rows(f"SELECT count(*) FROM {store.table('lives')}")[0][0]
        store.db.execute(f"""
            CREATE TEMP TABLE IF NOT EXISTS articles AS
            SELECT act || '|' || article AS node, act, article, count(text) > 0 AS has_text,
                   count(title) > 0 AS has_title, count(*) OVER (PARTITION BY act) AS act_size
            FROM {store.table("lives")} GROUP BY act, article;
            CREATE OR REPLACE TEMP TABLE worded AS
            SELECT act, article, coalesce(max(share) FILTER (field = 'body'), 0) AS body,
                   coalesce(max(share) FILTER (field = 'title'), 0) AS title,
                   bool_or(coalesce(not_before <= '{self.day}', true)
                           AND coalesce(ended > '{self.day}', true)) AS live
            FROM ({words.scores(store, "provision_terms", {"body": size, "title": size})})
            JOIN {store.table("lives")} USING (doc) GROUP BY act, article""")
        best = "SELECT act || '|' || article, body FROM worded WHERE live ORDER BY body DESC, 1 LIMIT 300"
        return dict(store.rows(best))

    def _own_words(self, nodes: list[str]) -> dict[str, tuple[float, ...]]:
        if not self.store.manifest.book:
            return {}
        rows = self.store.rows(f"""
            SELECT node, coalesce(body, 0), coalesce(title, 0), coalesce(act_body, 0),
                   (SELECT greatest(max(title), 1e-9) FROM worded), has_text, has_title, act_size
            FROM (FROM articles SEMI JOIN (SELECT unnest([{sql.literals(nodes)}]) AS node) USING (node))
            LEFT JOIN worded USING (act, article)
            LEFT JOIN (SELECT act, max(body) AS act_body FROM worded GROUP BY act) USING (act)""")
        return {node: tuple(map(float, values)) for node, *values in rows}

    def _counts(self, nodes: list[str]) -> dict[str, tuple[float, float, float]]:
        """How often each provision is cited around the date, and ever; and how often its act is."""
        if not self.store.decisions:
            return {}
        table = self.store.table("counts")
        acts = sql.literals({split(node)[0] for node in nodes})
        by_act = dict(self.store.rows(f"SELECT act, sum(n) FROM {table} WHERE act IN ({acts}) GROUP BY act"))
        rows = self.store.rows(f"""
            SELECT provision, sum(n * {self._then}), sum(n) FROM {table}
            WHERE provision IN ({sql.literals(nodes)}) GROUP BY provision""")
        scale = min(1, _FITTED_SIZE / self.store.decisions)
        own = {node: (then * scale, ever * scale) for node, then, ever in rows}
        return {node: (*own.get(node, (0, 0)), by_act.get(split(node)[0], 0) * scale) for node in nodes}


def _scaled(scores: Scores) -> Scores:
    best = max(scores.values(), default=0) or 1
    return {node: score / best for node, score in scores.items()}


def _by_act(scores: Scores) -> Scores:
    acts: Scores = defaultdict(float)
    for node, score in scores.items():
        acts[split(node)[0]] += score
    return _scaled(acts)


def _best(scores: Scores, count: int) -> Iterable[str]:
    return heapq.nlargest(count, scores, key=lambda node: (scores[node], node))
