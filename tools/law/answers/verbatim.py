"""Whether quoted words stand in a text. Case, spacing and punctuation may differ; no letter or digit may."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

from .texts import EDITORS_NOTE

_ELLIPSIS = re.compile(r"…+|⋯+|\.(?: ?\.){2,}|\* \* \*|[(\[]중략[)\]]")
_UNSEEN = re.compile(r"['’ʼ`\u00ad\u0301\u200b-\u200f\u2060]|(?<!\w)\[(?=\w\]\w)|(?<=\[\w)\](?=\w)")
_CIRCLED = re.compile(r"[①-⑳]")
_WORD = re.compile(r"\d+(?:[.,/-]\d+)*|[^\W\d_ᆞ]+|[%$]")
# What a quotation that runs on may pass over: the numbers of parts, and a word's Chinese spelling.
_FURNITURE = re.compile(
    r"(?m)^\s*(?:\d{1,3}(?:[-의]\d+)?|[а-я가-하])[.)]|\([一-龥\uf900-\ufaff]+\)|\(\w{1,3}\)"
)
# A negation stands before what it denies, but in Korean after it.
_DENIES_NEXT = re.compile(r"\A(?:no|not|never|neither|nor|cannot|не|ні|без)\Z")
_DENIES_LAST = re.compile(r"아니|없|못|않")
_REACH, _PLACES = 2, 50


def words_of(text: str) -> list[str]:
    spelt = unicodedata.normalize("NFKC", _CIRCLED.sub(" ", _UNSEEN.sub("", text)))
    return _WORD.findall(spelt.casefold())


def denies(words: list[str]) -> bool:
    return any(_DENIES_NEXT.match(word) or _DENIES_LAST.search(word) for word in words)


def stands_in(quoted: str, text: str) -> bool:
    """An ellipsis may leave any words out."""
    return next(_omissions(quoted, text), None) is not None


def keeps_sense(quoted: str, text: str, *, denied: bool) -> bool:
    """Whether it stands there with no negation left out. If `denied`, the answer has the one at its edge."""
    return any(
        not denies(inside) and (denied or not denies(edges)) for inside, edges in _omissions(quoted, text)
    )


def _omissions(quoted: str, text: str) -> Iterator[tuple[list[str], list[str]]]:
    pieces = [piece for part in _ELLIPSIS.split(quoted) if (piece := "".join(_spelt(words_of(part))))]
    for reading in _readings(text) if pieces else ():
        yield from reading.omissions(pieces)


def _spelt(words: list[str]) -> list[str]:
    """Words are joined with no space, since Korean spacing varies. Two numbers must not become one."""
    return [f"{word} " if word[-1].isdigit() else word for word in words]


class _Reading:
    def __init__(self, text: str) -> None:
        self._words = _spelt(words_of(text))
        self._letters = "".join(self._words)
        self._starts = list(accumulate(map(len, self._words), initial=0))
        self._edges = set(self._starts)

    def omissions(self, pieces: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        """Wherever the pieces stand in order: the words between them, and the negations at their edges."""
        for start in islice(self._places(pieces[0], 0), _PLACES):
            end, inside = start + len(pieces[0]), list[str]()
            for piece in pieces[1:]:
                if (following := next(self._places(piece, end), None)) is None:
                    return
                inside += self._words[
                    bisect_right(self._starts, end) - 1 : bisect_left(self._starts, following)
                ]
                end = following + len(piece)
            first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
            before = filter(_DENIES_NEXT.match, self._words[max(0, first - _REACH) : first])
            after = [self._letters[end : self._starts[last]], *self._words[last : last + _REACH]]
            finished = pieces[-1].endswith("다")
            yield inside, [*before, *(() if finished else filter(_DENIES_LAST.search, after))]

    def _places(self, piece: str, floor: int) -> Iterator[int]:
        while (start := self._letters.find(piece, floor)) >= 0:
            # A Korean quotation may stop before a particle.
            if start in self._edges and (start + len(piece) in self._edges or "가" <= piece[-1] <= "힣"):
                yield start
            floor = start + 1


@lru_cache(maxsize=128)
def _readings(text: str) -> tuple[_Reading, _Reading]:
    plain = EDITORS_NOTE.sub(" ", text)
    return _Reading(plain), _Reading(_FURNITURE.sub(" ", plain))
