"""An answer's own words: what is left of it around its citations and quotations."""

import re
from bisect import bisect_right
from collections.abc import Iterable

Span = tuple[int, int]

BLANK = "\x00"

# A colon carries a sentence on to the next line. A point after a number or an initial ends none.
_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\d)[.!?。](?=\s)|(?<=[가-힣])[.!?]|(?<![:\s])[ \t]*\n\s*")


def blanked(text: str, spans: Iterable[Span]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = BLANK * (end - start)
    return "".join(letters)


class Prose:
    """`text` has the answer's length, with `BLANK` in place of each character of the spans."""

    def __init__(self, answer: str, spans: Iterable[Span]) -> None:
        self.text = blanked(answer, spans)
        self._starts = [0, *(end.end() for end in _SENTENCE_END.finditer(self.text)), len(answer)]

    def sentence(self, place: int) -> Span:
        following = min(bisect_right(self._starts, place), len(self._starts) - 1)
        return self._starts[following - 1], self._starts[following]

    def sentences(self) -> list[Span]:
        return list(zip(self._starts, self._starts[1:], strict=False))
