"""What differs between legal systems, and how their acts and articles are named and ordered."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from ...core.errors import UsageError


@dataclass(frozen=True)
class Jurisdiction:
    form: str
    consecutive: bool
    """Plain article numbers leave no gaps, so a gap in the store was once an article."""
    dating: str = ""
    """Why a change may have taken effect later than the store says."""


JURISDICTIONS = {
    "ua": Jurisdiction("ст. {article}, {act}", consecutive=True),
    "kr": Jurisdiction(
        "{act} 제{number}조{branch}", consecutive=True, dating="addenda can delay a change to one article"
    ),
    "us": Jurisdiction("{act} § {article}", consecutive=False, dating="that is the day of enactment"),
}

UKRAINIAN_MONTHS: str = (
    "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня"
)

_NOT_A_LETTER = re.compile(r"[\W_ʼㆍᆞ]")
_RUN = re.compile(r"[0-9]+|[a-zA-Z]+")


def jurisdiction(law: str) -> Jurisdiction:
    if law not in JURISDICTIONS:
        raise UsageError(f"unknown jurisdiction {law!r}; choose {', '.join(JURISDICTIONS)}")
    return JURISDICTIONS[law]


def written(law: str, act: str, article: str) -> str:
    """Spell a provision so that a lawyer recognises it."""
    number, mark, branch = article.partition("의")
    return JURISDICTIONS[law].form.format(act=act, article=article, number=number, branch=mark + branch)


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """The key of an act's name: spellings that differ in case, spacing or punctuation share it."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFC", name)).casefold()


@lru_cache(maxsize=65536)
def order(article: str) -> tuple[tuple[int, int, str], ...]:
    """Sort as statute books do: 9, 9-1, 9a, 9z, 9aa, 10."""
    return tuple((0, int(run), "") if run.isdigit() else (1, len(run), run) for run in _RUN.findall(article))


def short_range(cited: str, article: str) -> list[str]:
    """The ends of "ст. 1-3", for an act that has no article 1-3. Anything else stays as it is."""
    ends = re.fullmatch(r"([1-4])-([2-9])", article)
    is_range = ends and ends[1] < ends[2] and not re.search(r"(?i)статт(?:я|ю|ею) |[¹²³⁴-⁹]", cited)
    return list(ends.groups()) if ends and is_range else [article]


def number(article: str) -> int:
    """The plain number that an article starts with."""
    runs = order(article)
    return runs[0][1] if runs else 0
