"""Checking the citations in a text."""

import datetime
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

from ...core.errors import UsageError
from ...core.results.cite import Citation, CiteResult
from . import published
from .cases import confirm, held_cases
from .extract import Mention, extract
from .jurisdictions import short_range
from .records import provision
from .standing import Finding, Statute
from .store import Store, open_store
from .store.reader import sources
from .suggest import suggest

if TYPE_CHECKING:
    from .relevance.topic import Topic

METHODS = ("default", "graph")
SIMILARITIES = ("words", "xlm-roberta")

_NOT_HELD = {
    "statute": "the store does not hold this act",
    "regulation": "the store does not hold this instrument",
    "unresolved": "cannot tell which provision in the store this refers to",
}


def check_text(
    text: str,
    law: str,
    *,
    date: datetime.date | None = None,
    query: str | None = None,
    method: str = "default",
    similarity: str = "words",
) -> CiteResult:
    """Check every citation in `text` against the user's store. No model runs unless `similarity` names one.

    Without a `date`, each provision is checked on the last day that the store knows of it.
    """
    with open_store(law) as store:
        checker = Checker(store, method, similarity)
        return checker.check(text, extract(text, law, store.names), date, query)


class Checker:
    """Checks any number of texts against one open store."""

    def __init__(self, store: Store, method: str = "default", similarity: str = "words") -> None:
        for option, value, choices in (("method", method, METHODS), ("similarity", similarity, SIMILARITIES)):
            if value not in choices:
                raise UsageError(f"unknown --{option} {value!r}; choose {' or '.join(choices)}")
        self.store, self.method, self.similarity = store, method, similarity
        self._statutes: dict[str, Statute] = {}

    def statute(self, name: str | None) -> Statute | None:
        key = self.store.key(name or "")
        if key not in self._statutes and key in self.store.acts:
            self._statutes[key] = Statute(self.store, self.store.acts[key])
        return self._statutes.get(key)

    def check(
        self, text: str, mentions: list[Mention], day: datetime.date | None, query: str | None
    ) -> CiteResult:
        if query is not None and not query.strip():
            raise UsageError("--query is empty")
        store = self.store
        store.fetch(store.key(name) for name in {m.act for m in mentions if m.act})
        named = {m.article: m.act for m in mentions if m.act and not (m.inferred or m.implied)}
        mentions = [end for mention in mentions for end in self._checkable(mention, day)]
        nodes = [self._node(mention) for mention in mentions]
        cited = sorted({node for node in nodes if node})
        graph = published.in_graph(store, cited) if self.method == "graph" else None
        topic = self._topic(query, day, cited) if query else None
        cases = held_cases(store, mentions)
        statutes = list(dict.fromkeys(s for m in mentions if m.article and (s := self.statute(m.act))))
        judged: dict[Mention, Citation] = {}
        citations: list[Citation] = []
        for mention, node in zip(mentions, nodes, strict=True):
            if mention.kind == "case":
                citation = _citation(mention, confirm(mention, text, cases, day), day)
            elif (same := replace(mention, text="", start=0, end=0, part=None)) in judged:
                place = {"text": mention.text, "start": mention.start, "end": mention.end}
                citation = judged[same].model_copy(update=place | {"unchecked": mention.part})
            else:
                found = graph[node] if graph and node else self._guessed_wrong(mention, day, named)
                citation = judged[same] = self._judge(mention, node, day, found, topic, statutes)
            citations.append(citation)
        return self._result(citations, day, query)

    def _topic(self, query: str, day: datetime.date | None, cited: list[str]) -> "Topic":
        from .relevance.topic import Topic  # It loads numpy.

        return Topic(self.store, query, day or self.store.as_of, cited, self.method, self.similarity)

    def _node(self, mention: Mention) -> str | None:
        if mention.kind in ("statute", "regulation") and mention.act and mention.article:
            return provision(self.store.key(mention.act), mention.article)
        return None

    def _checkable(self, mention: Mention, day: datetime.date | None) -> list[Mention]:
        """A range is as good as its two ends: it may have gaps, and need not be listed."""
        statute, ends = self.statute(mention.act), [mention.article, mention.article_to]
        if statute and mention.article and not mention.implied:
            ends = [statute.spelling(end) for end in ends if end]
            if self.store.law == "ua" and ends[0] not in statute.articles and not mention.part:
                ends = [*short_range(mention.text, ends[0]), *ends[1:]]
        if not mention.implied:
            return [replace(mention, article=end, article_to=None) for end in ends if end] or [mention]
        if statute and self.standing(statute, mention, day).status in ("nonexistent", "not_in_force"):
            return []
        return [mention]

    def standing(self, statute: Statute, mention: Mention, day: datetime.date | None) -> Finding:
        article = mention.article or ""
        day = day or statute.known_to(article)
        if mention.former:
            return statute.formerly(article, day, mention.former_date)
        return statute.on(article, day)

    def _guessed_wrong(
        self, mention: Mention, day: datetime.date | None, named: dict[str | None, str]
    ) -> Finding | None:
        """An act that was taken from the context may be the wrong one, and then the fault is not the text's.

        `named` has the act that the text names, elsewhere, for each number.
        """
        statute = self.statute(mention.act) if mention.inferred else None
        status = statute and self.standing(statute, mention, day).status
        if statute is None or status not in ("nonexistent", "not_in_force"):
            return None
        doubt = f"{statute.act.name} is only inferred from the context, and has no such provision in force"
        if self.statute(other := named.get(mention.article, mention.act)) is not statute:
            return Finding("unverifiable", f"{doubt}; the text also cites this number of {other}")
        return Finding("unverifiable", doubt) if status == "nonexistent" and self.store.law == "us" else None

    def _judge(
        self,
        mention: Mention,
        node: str | None,
        day: datetime.date | None,
        settled: Finding | None,
        topic: "Topic | None",
        statutes: list[Statute],
    ) -> Citation:
        statute, article = self.statute(mention.act) if node else None, mention.article or ""
        if settled:
            found, statute = settled, None
        elif statute:
            found, day = self.standing(statute, mention, day), day or statute.known_to(article)
        else:
            found = Finding("unverifiable", _NOT_HELD[mention.kind])
        if mention.doubt and found.status == "grounded":
            found = Finding("unverifiable", mention.doubt)
        relevance: float | None = None
        if topic and node:
            relevance, found = topic.judge(node, found)
        extra: dict[str, object] = {"cr": relevance}
        if statute and day:
            origin = found.life or statute.act
            extra |= {"act": statute.act.name, "source": origin.source, "as_of": origin.as_of}
            if found.status == "off_topic" and topic:
                extra["suggestion"] = topic.best(statute.act.key)
            elif found.status in ("nonexistent", "not_in_force"):
                scorer = topic.scores if topic else None
                extra["suggestion"] = suggest(self.store.law, statute, article, day, found, statutes, scorer)
        return _citation(mention, found, day).model_copy(update=extra)

    def _result(self, citations: list[Citation], day: datetime.date | None, query: str | None) -> CiteResult:
        used = {(c.act, c.source, c.as_of) for c in citations}
        return CiteResult(
            law=self.store.law,
            method=self.method,
            date=day or min((c.date for c in citations if c.date), default=self.store.as_of),
            query=query,
            citations=citations,
            cp=mean_score(c.cp for c in citations),
            cr=mean_score(c.cr for c in citations),
            ct=mean_score(c.ct for c in citations),
            cq=mean_score(map(quality, citations)),
            sources=sources(sorted((source, as_of) for _, source, as_of in used if source and as_of)),
        )


def _citation(mention: Mention, found: Finding, day: datetime.date | None) -> Citation:
    life = found.life
    return Citation(
        text=mention.text,
        start=mention.start,
        end=mention.end,
        kind=mention.kind,
        act=mention.act,
        article=mention.article,
        status=found.status,
        cp=found.cp,
        ct=found.ct,
        reason=found.reason + (f"; {life.caveat}" if life and life.caveat else ""),
        title=life.title if life else None,
        unchecked=mention.part,
        date=day,
    )


def quality(citation: Citation) -> float | None:
    """CP × (CR + CT) / 2, or CP × CT where there is no CR."""
    if citation.cp is None or citation.ct is None or citation.status == "unverifiable":
        return None
    return citation.cp * (citation.ct if citation.cr is None else (citation.cr + citation.ct) / 2)


def mean_score(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return round(fmean(known), 4) if known else None
