"""A repair that takes away what could be checked, and keeps what was claimed, mends nothing."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ....core.results.cite import Citation
from .findings import Grounding
from .prose import BLANK, Prose, blanked
from .quotations import TERM
from .verbatim import stands_in, words_of

# A sentence is the same statement if it keeps this share of an earlier one's words, in order.
_KEPT = 0.7
_SHORTEST_STATEMENT = 4


def withdrawn(now: Grounding, earlier: Sequence[Grounding]) -> list[Citation]:
    """The citations that did not hold, and are gone."""
    kept = {_identity(one) for one in now.citations}
    bad = {_identity(c): c for one in earlier for c in one.citations if c.status != "grounded"}
    return [citation for identity, citation in bad.items() if identity not in kept]


def left_behind(now: Grounding, earlier: Sequence[Grounding]) -> list[str]:
    """Say what a repair only hid."""
    unmarked = blanked(now.answer, [(one.start, one.end) for one in now.quotations])
    problems = [
        f'the words "{old.text[:80]}" only lost their quotation marks'
        for one in earlier
        for old in one.quotations
        if old.status != "grounded" and len(words_of(old.text)) > TERM and stands_in(old.text, unmarked)
    ]
    rest, gone = blanked(unmarked, [(one.start, one.end) for one in now.citations]), withdrawn(now, earlier)
    problems += [
        f"{old.text} is still referred to, in a form that cannot be checked"
        for old in gone
        if old.status != "off_topic"
        and len(number := old.article or "") > 2
        and re.search(rf"(?<![\d.,]){re.escape(number)}(?![\d%]|[.,]\d)", rest)
    ]
    identities = set(map(_identity, gone))
    kept = [(words, set(map(_identity, cited))) for words, cited, _ in _statements(now)]
    for _, cited, clauses in (statement for one in earlier for statement in _statements(one)):
        sources = set(map(_identity, cited))
        problems += [
            f"the statement that rested on {citation.text} is still there, with no new source"
            for citation, clause in zip(cited, clauses, strict=True)
            if _identity(citation) in identities
            and any(now_cited <= sources and _same(clause, words) for words, now_cited in kept)
        ]
    return list(dict.fromkeys(problems))


def _identity(one: Citation) -> tuple[str | None, str]:
    return one.act, one.article or one.text


def _statements(one: Grounding) -> Iterator[tuple[list[str], list[Citation], list[list[str]]]]:
    """Each sentence's words, its citations, and the words that rest on each.

    A sentence of little more than citations belongs to the last.
    """
    prose = Prose(one.answer, [(c.start, c.end) for c in one.citations])
    spans: list[tuple[int, int]] = []
    for start, end in prose.sentences():
        sentence = prose.text[start:end]
        joined = spans and BLANK in sentence and len(words_of(sentence)) <= 2
        spans.append((spans.pop()[0] if joined else start, end))
    for start, end in spans:
        cited = [c for c in one.citations if start <= c.start < end]
        edges = [start, *(edge for c in cited for edge in (c.start, c.end)), end]
        gaps = [words_of(prose.text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)]
        clauses = [
            _clause(before, after, bracketed=prose.text.endswith("(", 0, c.start))
            for c, before, after in zip(cited, gaps, gaps[1:], strict=False)
        ]
        yield words_of(prose.text[start:end]), cited, clauses


def _clause(before: list[str], after: list[str], *, bracketed: bool) -> list[str]:
    """A citation in brackets, or at the end, is for the words before it. Any other leads its own."""
    return before if bracketed or len(after) < _SHORTEST_STATEMENT else after


def _same(old: list[str], new: list[str]) -> bool:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return len(old) >= _SHORTEST_STATEMENT and sum(block.size for block in blocks) >= _KEPT * len(old)
