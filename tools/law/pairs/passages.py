"""The passages of a decision that can carry a pair."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from ..check import Checker
from ..extract import Mention, extract
from ..jurisdictions import number
from ..records import Decision, provision, split
from .spelling import Span, act_span, number_span


@dataclass(frozen=True)
class Passage:
    """A court's words around its citation of `node`. `cited` is all that the decision cites."""

    decision: str
    day: date
    text: str
    prompt_end: int
    node: str
    number: Span
    act: Span | None
    cited: frozenset[str]


def passages(checker: Checker, decision: Decision, before: int, after: int) -> Iterator[Passage]:
    """One passage for each provision that the decision cites by name and number, and the store grounds."""
    store, day, text = checker.store, decision.date, " ".join((decision.text or "").split())
    if day is None:
        return
    mentions = [m for m in extract(text, store.law, store.names) if m.kind == "statute" and m.article]
    nodes = [provision(store.key(m.act or ""), m.article or "") for m in mentions]
    listed = (provision(store.key(act), article) for act, article in decision.cites or ())
    cited, spans, done = frozenset((*nodes, *listed)), Counter(m.start for m in mentions), set[str]()
    for mention, node in zip(mentions, nodes, strict=True):
        unusual = mention.former or mention.inferred or mention.article_to or spans[mention.start] > 1
        if node in done or unusual or not (place := number_span(mention, store.law)):
            continue
        start, word, end = _window(text, mention, before, after)
        words, act = text[start:end], act_span(mention, store.law)
        # A number that the passage repeats could simply be copied.
        if len(re.findall(rf"(?<!\d){number(split(node)[1])}(?!\d)", words)) > 1:
            continue
        if reading(checker, words, place[0] - start, day) == (node, "grounded"):
            done.add(node)
            yield Passage(
                decision.id, day, words, word - start, node,
                (place[0] - start, place[1] - start), act and (act[0] - start, act[1] - start), cited,
            )  # fmt: skip


def reading(checker: Checker, text: str, at: int, day: date) -> tuple[str, str] | None:
    """The provision and status that `cite` gives to the citation whose number begins at `at`."""
    store = checker.store
    there = [m for m in extract(text, store.law, store.names) if m.start <= at < m.end]
    citations = checker.check(text, there, day, None).citations
    if len(citations) != 1:
        return None
    return provision(store.key(citations[0].act or ""), citations[0].article or ""), citations[0].status


def _window(text: str, mention: Mention, before: int, after: int) -> tuple[int, int, int]:
    """The passage's start, the space before the citation's first word, and its end. No word is cut."""
    word = max(text.rfind(" ", max(0, mention.start - 40), mention.start), 0) or mention.start
    start = 0 if word <= before else text.find(" ", word - before, word) + 1 or word
    reach = mention.end + after
    end = len(text) if reach >= len(text) else max(text.rfind(" ", mention.end, reach + 1), mention.end)
    return start, word, end
