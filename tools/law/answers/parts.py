"""Whether an article's text has the part or point that is cited."""

import re
from datetime import date

from ..extract.ua.articles import ORDINAL, PART
from .prose import Span
from .texts import EDITORS_NOTE, noted_after

Unit = tuple[str, int]

_CIRCLED = "".join(map(chr, (*range(0x2460, 0x2474), *range(0x3251, 0x3260))))
_ORDINALS = """
    перш друг трет четверт пят шост сьом восьм девят десят одинадцят дванадцят тринадцят чотирнадцят
    пятнадцят шістнадцят сімнадцят вісімнадцят девятнадцят двадцят"""
_UKRAINIAN_UNIT = re.compile(
    r"\b(?:(?P<part>ч(?:астин\w*|ч)?)|(?P<point>п(?:ункт\w*)?)|(?P<line>абз\w*)|[а-я]{2,})\b"
    r"|(?P<number>\d+)(?:[.^-]\d+)*"
)
_ALONE = {
    "kr": re.compile(r"제\d\d?[항호](?: ?제\d\d?호)?|(?<![\d제])\d\d?항(?!목)"),
    "ua": re.compile(rf"{PART}(?![\d/]|\w* (?:договор|Порядк|Правил|Положенн))"),
    "us": re.compile(r"(?i:(?:sub)?(?:section|paragraph|clause))s? (?:\(\w{1,4}\))+"),
}
_PART_STARTS = {"kr": re.compile(f"(?m)^(?=[{_CIRCLED}])"), "ua": re.compile(r"(?m)^(?=\d{1,3}\.)")}
_DELETED = re.compile(r"\S{1,4}\W*(?:삭제|[Вв]иключ)")


def parts_alone(law: str, prose: str) -> list[Span]:
    """Where parts are cited with no article, as in "subsection (b)". The citations are blanked."""
    return [match.span() for match in _ALONE[law].finditer(prose.replace("’", "'").replace("ʼ", "'"))]


def part_fault(law: str, text: str, part: str, day: date) -> str | None:
    """Say why the part cannot have stood on the day. Which part a point is in is not read."""
    if law == "us":
        labels = r"(?s:.*?)".join(map(re.escape, re.findall(r"\(\w{1,4}\)", part)[:6]))
        in_order = "-" in part or "," in part or " " in part.partition("(")[2] or re.search(labels, text)
        return (
            None
            if in_order and all(x in text for x in re.findall(r"\(\w{1,4}\)", part))
            else "has no such part"
        )
    cited, most = (_korean(part), _korean_sizes(text)) if law == "kr" else (_ukrainian(part), _sizes(text))
    if any(number > most[unit] for unit, number in cited):
        return "has no such part"
    for piece in _PART_STARTS[law].split(text):
        number = re.match(r"\d+", piece)
        if piece and ("part", int(number[0]) if number else _CIRCLED.find(piece[0]) + 1) in cited:
            notes = [
                note for note in EDITORS_NOTE.findall(piece) if re.search("신설|доповнено частиною", note)
            ]
            # A part that was inserted and then amended has both dates, the first of which counts.
            if any(noted_after(note, day, every=True) for note in notes):
                return f"shows that this part was added after {day}"
            if _DELETED.match(piece) and not noted_after(piece, day):
                return "shows that this part was deleted"
    return None


def _highest(mark: str, text: str) -> int:
    return max(map(int, re.findall(rf"(?m)^\s*(\d{{1,3}})(?:[-의]\d+)?{mark}", text)), default=0)


def _korean_sizes(text: str) -> dict[str, int]:
    return {
        "part": max((place for place, mark in enumerate(_CIRCLED, 1) if mark in text), default=1),
        "point": _highest(r"\.", text),
        "item": len(re.findall(r"(?m)^\s*[가-하]\.", text)),
        "proviso": len(re.findall(r"다만|그러나|단,|但", text)),
    }


def _sizes(text: str) -> dict[str, int]:
    """Older Ukrainian codes leave their parts, or their points, unnumbered."""
    numbered, lines = _highest(r"\.", text), text.count("\n") + 1
    points = max(_highest(r"\)", text), numbered)
    return {"part": numbered if text.startswith("1.") else lines, "point": points or lines, "line": lines}


def _korean(part: str) -> list[Unit]:
    runs = re.findall(r"(\d[\d,·~ ]*)([항호])", part)
    return [
        *(
            ("part" if unit == "항" else "point", int(n))
            for run, unit in runs
            for n in re.findall(r"\d+", run)
        ),
        *(("part", place) for place, mark in enumerate(_CIRCLED, 1) if mark in part),
        *((unit, 1) for unit, word in (("item", "목"), ("proviso", "단서")) if word in part),
    ]


def _ukrainian(part: str) -> list[Unit]:
    def as_number(word: re.Match[str]) -> str:
        stems = enumerate(_ORDINALS.split(), 1)
        return str(next((number for number, stem in stems if word[0].startswith(stem)), 0))

    spelt = re.sub(ORDINAL, as_number, re.sub(r"['’ʼ]", "", part.lower()))
    cited: list[Unit] = []
    unit = None
    for match in _UKRAINIAN_UNIT.finditer(re.sub(r"\A(\d+) (\w+)\Z", r"\2 \1", spelt)):
        if match["number"]:
            cited += [(unit, int(match["number"]))] if unit else []
        elif match[0] not in ("та", "або", "чи"):
            unit = match.lastgroup
    return cited
