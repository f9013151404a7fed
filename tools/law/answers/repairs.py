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
    bare = [words for words, cited in _statements(now) if not cited]
    identities = set(map(_identity, gone))
    problems += [
        f"the statement that rested on {cited[0].text} is still there, with no source"
        for one in earlier
        for words, cited in _statements(one)
        if cited and set(map(_identity, cited)) <= identities and any(_same(words, other) for other in bare)
    ]
    return list(dict.fromkeys(problems))


def _identity(one: Citation) -> tuple[str | None, str]:
    return one.act, one.article or one.text


def _statements(one: Grounding) -> Iterator[tuple[list[str], list[Citation]]]:
    """Each sentence's words and citations. A sentence of little more than citations belongs to the last."""
    prose = Prose(one.answer, [(c.start, c.end) for c in one.citations])
    spans: list[tuple[int, int]] = []
    for start, end in prose.sentences():
        sentence = prose.text[start:end]
        joined = spans and BLANK in sentence and len(words_of(sentence)) <= 2
        spans.append((spans.pop()[0] if joined else start, end))
    for start, end in spans:
        yield words_of(prose.text[start:end]), [c for c in one.citations if start <= c.start < end]


def _same(old: list[str], new: list[str]) -> bool:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return len(old) >= _SHORTEST_STATEMENT and sum(block.size for block in blocks) >= _KEPT * len(old)
