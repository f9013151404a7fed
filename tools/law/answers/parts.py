"""Whether an article's text has the part or point that is cited."""

import re

from ..extract.ua.articles import ORDINAL

_ORDINALS = "перш друг трет четверт пят шост сьом восьм девят десят одинадцят дванадцят тринадцят чотирнадцят"
_ORDINALS += " пятнадцят шістнадцят сімнадцят вісімнадцят девятнадцят двадцят"
_UKRAINIAN_UNIT = re.compile(
    r"\b(?:(?P<part>ч(?:астин\w*|ч)?)|(?P<point>п(?:ункт\w*)?)|[а-я]{2,})\b|(?P<number>\d+)(?:[.^-]\d+)*"
)


def has_part(law: str, text: str, part: str) -> bool:
    """False only where the text has fewer parts or points than that. Which part a point is in is not read."""
    if law == "us":
        return all(label in text for label in re.findall(r"\(\w{1,4}\)", part))
    cited = _korean(part) if law == "kr" else _ukrainian(part)
    numbered = max(map(int, re.findall(r"(?m)^\s*(\d{1,3})(?:[-의]\d+)?\.", text)), default=0)
    lines = len(text.split("\n"))
    if law == "kr":
        most = {"part": max(map(_circled, re.findall(r"[①-⑳㉑-㉟]", text)), default=1), "point": numbered}
    else:
        # Older codes leave their parts, or their points, unnumbered.
        bracketed = max(map(int, re.findall(r"(?m)^\s*(\d{1,3})(?:-\d+)?\)", text)), default=0)
        most = {
            "part": numbered if text.startswith("1.") else lines,
            "point": max(bracketed, numbered) or lines,
        }
    return all(number <= most[unit] for unit, number in cited)


def _circled(mark: str) -> int:
    return ord(mark) - ord("①") + 1 if mark <= "⑳" else ord(mark) - ord("㉑") + 21


def _korean(part: str) -> list[tuple[str, int]]:
    units = re.findall(r"(\d[\d,·~ ]*)([항호])", part)
    cited = [
        ("part" if unit == "항" else "point", int(n)) for run, unit in units for n in re.findall(r"\d+", run)
    ]
    return cited + [("part", _circled(mark)) for mark in re.findall(r"[①-⑳]", part)]


def _ukrainian(part: str) -> list[tuple[str, int]]:
    def as_number(word: re.Match[str]) -> str:
        stems = enumerate(_ORDINALS.split(), 1)
        return str(next((number for number, stem in stems if word[0].startswith(stem)), 0))

    spelt = re.sub(ORDINAL, as_number, re.sub(r"['’ʼ]", "", part.lower()))
    cited: list[tuple[str, int]] = []
    unit = None
    for match in _UKRAINIAN_UNIT.finditer(re.sub(r"\A(\d+) (\w+)\Z", r"\2 \1", spelt)):
        if match["number"]:
            cited += [(unit, int(match["number"]))] if unit else []
        elif match[0] not in ("та", "або", "чи"):
            unit = match.lastgroup
    return cited
