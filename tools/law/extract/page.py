"""A text being searched, and the mentions found in it so far.

Every pattern that reads a page matches a bounded number of characters, and looks back only through
`Page.behind`. That keeps the time linear in the text, whatever it holds.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from .folding import Folded, Letters
from .mention import Kind, Mention

WIDEST_RANGE = 30
"""A range of more articles than this is kept as a range."""

NEARBY = 300
"""How many characters back an article with no act of its own may look for one."""

_LAST_NUMBER = re.compile(r"(.{0,20}?)([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Source:
    """What a mention points into. The fields are those of `Mention`."""

    kind: Kind
    act: str | None = None
    key: str | None = None
    former: bool = False
    former_date: date | None = None
    parties: str | None = None
    inferred: bool = False
    doubt: str | None = None


UNRESOLVED = Source("unresolved")


@dataclass(frozen=True, slots=True)
class Item:
    """One article or range of a list, at `[start:end]` of the folded text."""

    start: int
    end: int
    article: str
    last: str | None = None
    part: str | None = None


def day(year: str, month: str | int, number: str, *, before: bool = False) -> date | None:
    """Return a date or the day before it, or None where the calendar has no such day."""
    try:
        return date(int(year), int(month), int(number)) - timedelta(days=before)
    except (ValueError, OverflowError):
        return None


def _members(first: str, last: str) -> list[str] | None:
    """List a short range whose ends differ only in their last number."""
    low, high = _LAST_NUMBER.fullmatch(first), _LAST_NUMBER.fullmatch(last)
    if low and high and low[1] == high[1] and 0 <= int(high[2]) - int(low[2]) < WIDEST_RANGE:
        return [f"{low[1]}{number}" for number in range(int(low[2]), int(high[2]) + 1)]
    return None


class Page:
    """Positions are those of the folded `text`; the mentions get those of the original."""

    def __init__(self, original: str, letters: Letters) -> None:
        self._original = original
        self._folded = Folded(original, letters)
        self.text = self._folded.text
        self._claimed = bytearray(len(self.text))
        self._mentions: list[Mention] = []

    def behind(self, pattern: re.Pattern[str], end: int, width: int, floor: int = 0) -> re.Match[str] | None:
        """Search the `width` characters before `end`, and none before `floor`."""
        return pattern.search(self.text, max(floor, end - width), end)

    def as_written(self, start: int, end: int) -> str:
        return self._original[slice(*self._folded.origin(start, end))]

    def claim(self, start: int, end: int) -> None:
        """Keep later searches out of a span."""
        self._claimed[start:end] = b"\1" * (end - start)

    def is_free(self, start: int, end: int) -> bool:
        return self._claimed.find(1, start, end) < 0

    def unclaimed(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return (match for match in pattern.finditer(self.text) if self.is_free(*match.span()))

    def add(self, start: int, end: int, source: Source) -> None:
        """Record a mention that has no article."""
        self._record(start, end, source)

    def cite(self, item: Item, source: Source) -> None:
        """Record an article, or each article of a range."""
        if source.act is None:
            self._record(item.start, item.end, source, part=item.part)
        elif item.last and (members := _members(item.article, item.last)):
            for article in members:
                implied = article not in (members[0], members[-1])
                self._record(item.start, item.end, source, article, item.part, implied=implied)
        else:
            self._record(item.start, item.end, source, item.article, item.part, item.last)

    def mentions(self) -> list[Mention]:
        return sorted(self._mentions, key=lambda mention: mention.start)

    def _record(
        self,
        start: int,
        end: int,
        source: Source,
        article: str | None = None,
        part: str | None = None,
        article_to: str | None = None,
        implied: bool = False,
    ) -> None:
        self.claim(start, end)
        start, end = self._folded.origin(start, end)
        self._mentions.append(
            Mention(
                text=self._original[start:end],
                start=start,
                end=end,
                kind=source.kind,
                act=source.act,
                article=article,
                part=part,
                former=source.former,
                former_date=source.former_date,
                article_to=article_to,
                key=source.key,
                parties=source.parties,
                implied=implied,
                inferred=source.inferred,
                doubt=source.doubt,
            )
        )
