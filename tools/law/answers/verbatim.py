"""Whether quoted words stand in a text. Case, spacing and punctuation may differ; no letter or digit may."""

import re
import unicodedata
from functools import lru_cache

from .texts import EDITORS_NOTE

_ELLIPSIS = re.compile(r"…+|⋯+|\.(?: ?\.){2,}|\* \* \*|[(\[]중략[)\]]")
_UNSEEN = re.compile(r"['’ʼ`\u00ad\u0301\u200b-\u200f\u2060]|(?<!\w)\[(?=\w\]\w)|(?<=\[\w)\](?=\w)")
_CIRCLED = re.compile(r"[①-⑳]")
_WORD = re.compile(r"\d+(?:[.,/-]\d+)*|[^\W\d_ᆞ]+|[%$]")
# What a quotation that runs on may pass over: the numbers of parts, and a word's Chinese spelling.
_FURNITURE = re.compile(
    r"(?m)^\s*(?:\d{1,3}(?:[-의]\d+)?|[а-я가-하])[.)]|\([一-龥\uf900-\ufaff]+\)|\(\w{1,3}\)"
)
_NEGATION = re.compile(r"\A(?:no|not|never|neither|nor|cannot|unless|except|не|ні|без|крім)\Z|아니|없|못|않")


def words_of(text: str) -> list[str]:
    spelt = unicodedata.normalize("NFKC", _CIRCLED.sub(" ", _UNSEEN.sub("", text)))
    return _WORD.findall(spelt.casefold())


def stands_in(quoted: str, text: str) -> bool:
    """An ellipsis may leave words out, but not a negation that stands next to what is kept."""
    pieces = [piece for part in _ELLIPSIS.split(quoted) if (piece := "".join(words_of(part)))]
    return any(reading.holds(pieces) for reading in _readings(text))


class _Reading:
    """A text's letters with no spaces, since Korean spacing varies, and the places where its words meet."""

    def __init__(self, text: str) -> None:
        self._starting: dict[int, str] = {}
        self._ending: dict[int, str] = {}
        words, place = words_of(text), 0
        for word in words:
            self._starting[place] = self._ending[place + len(word)] = word
            place += len(word)
        self._letters = "".join(words)

    def holds(self, pieces: list[str]) -> bool:
        reached: int | None = None
        for number, piece in enumerate(pieces):
            start = self._letters.find(piece, reached)
            while start >= 0 and not self._fits(
                start, piece, cut_before=number > 0, cut_after=number + 1 < len(pieces)
            ):
                start = self._letters.find(piece, start + 1)
            if start < 0:
                return False
            reached = start + len(piece)
        return True

    def _fits(self, start: int, piece: str, *, cut_before: bool, cut_after: bool) -> bool:
        end = start + len(piece)
        # A Korean quotation may stop before a particle.
        if start not in self._starting or not (end in self._ending or "가" <= piece[-1] <= "힣"):
            return False
        left_out = (cut_before and self._ending.get(start), cut_after and self._starting.get(end))
        return not any(word and _NEGATION.search(word) for word in left_out)


@lru_cache(maxsize=128)
def _readings(text: str) -> tuple[_Reading, _Reading]:
    plain = EDITORS_NOTE.sub(" ", text)
    return _Reading(plain), _Reading(_FURNITURE.sub(" ", plain))
