"""The title that a section with none of its own takes from the rest of the text."""

import re
from dataclasses import dataclass, replace

from ..page import NEARBY, UNRESOLVED, Item, Page, Source

_SESSION_LAW = re.compile(r", [0-9]{1,3} Stat\.")
_CODE_SECTION = re.compile(r"[0-9]{1,9}[A-Za-z]{0,4}(?:-[0-9]{1,4}[A-Za-z]{0,4})?(?: note)?")

# Sections that lawyers name by their number alone.
_FAMOUS = {"1983": "42", "2254": "28", "2255": "28"}


@dataclass(frozen=True, slots=True)
class Group:
    """A list of sections. Without a `source`, `refers` says how the context is to supply one.

    It is "sign" or "word" for a bare "§" or "section", "id", "this title" and the like, or "parallel".
    """

    items: list[Item]
    source: Source | None = None
    refers: str = ""


def title_source(number: str, appendix: str | None = None) -> Source:
    in_appendix = appendix or number[-1] in "Aa"
    return Source("statute", f"{int(number.rstrip('Aa'))} U.S.C." + " App." * bool(in_appendix))


class Context:
    """What a section with no title of its own may take from the rest of the text."""

    def __init__(self, groups: list[Group], within: str | None) -> None:
        self._within = Source("statute", within) if within else None
        self._seen: dict[str, Source] = {}
        for group in reversed(groups):
            self._remember(group, group.source)
        self._last = self._last_title = UNRESOLVED
        self._last_item = Item(0, 0, "")

    def _remember(self, group: Group, source: Source | None) -> None:
        if source or group.refers == "parallel":
            self._seen.update((item.article, source or UNRESOLVED) for item in group.items)

    def note(self, group: Group, source: Source) -> None:
        self._remember(group, group.source)
        if source != UNRESOLVED or group.source:
            self._last, self._last_item = source, group.items[-1]
        if source.act:
            self._last_title = source

    def resolve(self, page: Page, group: Group, *, joined: bool) -> Source:
        """`joined`: only a comma or an "and" stands between this list and the last."""
        item = group.items[0]
        if group.refers == "this title" and self._within:
            return self._within
        if group.refers.endswith("title"):
            seen = self._seen.get(item.article, UNRESOLVED)
            source = seen if seen.act and group.refers == "this title" else self._last_title
        elif group.refers == "id":
            source = UNRESOLVED if self._interrupted(page, item) else self._last
        elif item.article in self._seen:
            source = self._seen[item.article]
        elif item.article in _FAMOUS:
            source = title_source(_FAMOUS[item.article])
        else:
            source = self._last if self._continues(page, group) else UNRESOLVED
        if source.act and not _CODE_SECTION.fullmatch(item.article):
            return UNRESOLVED
        plain = source is self._last and (joined or group.refers == "id")
        return replace(source, inferred=True) if source.act and not plain else source

    def _interrupted(self, page: Page, item: Item) -> bool:
        """Whether a regulation or the like was cited since the last section."""
        return not page.is_free(max(self._last_item.end, item.start - 10 * NEARBY), item.start)

    def _continues(self, page: Page, group: Group) -> bool:
        """Whether a bare section is close to the last one: on the page, or in its number."""
        item, last = group.items[0], self._last_item
        if self._interrupted(page, item) or _SESSION_LAW.match(page.text, group.items[-1].end):
            return False
        stem, last_stem = (re.split("[^0-9]", each.article)[0] for each in (item, last))
        if len(stem) >= 3 and stem[:-2] == last_stem[:-2]:
            return True
        return (
            group.refers == "sign" and item.start - last.end <= NEARBY and len(stem) >= min(3, len(last_stem))
        )
