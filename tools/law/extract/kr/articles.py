"""Articles, with their parts, and the act that each belongs to."""

import re
from dataclasses import replace

from ..page import NEARBY, UNRESOLVED, Item, Page, Source
from .acts import DEFINITION, PRIVATE, Acts, Name, as_of
from .words import LONGEST_NAME

_COUNTER = r"[0-9]|가지|개|[항호](?!에 ?걸)|배|년|분의|차|명|회|단계|요[건소]|종|심"
_BRANCH = rf"(?:(?: ?의 ?|-)(?P<branch>[0-9]{{1,3}})(?!{_COUNTER}| ?조))?"
_LETTER = "[가나다라마바사아자차카타파하]"
_UNIT = (
    r"(?:제 ?)?[0-9]{1,3}(?: ?[,·~] ?[0-9]{1,3}){0,8} ?[항호](?:의 ?[0-9]{1,2})?"
    rf"|\(?{_LETTER}\)? ?목|[①-⑳]항?|본문|단서|[전후][단문]|각 ?호"
)
_ARTICLE = re.compile(
    r"(?:(?:제 ?|(?<![0-9.,])(?![0-9]{1,9}+[ ,·~-]{1,3}제))"
    r"(?P<number>[0-9]{1,9}+)(?P<more>"
    r"(?: ?[,·~-] ?(?:제 ?)?[0-9]{1,4}+| 내지 (?:제 ?)?[0-9]{1,4}+){0,12}+) ?조"
    rf"|§ ?(?P<signed>[0-9]{{1,9}})){_BRANCH}"
    rf"(?:(?: ?의)? ?(?P<part>(?:{_UNIT})"
    rf"(?:(?: ?[,·~] ?| (?:및|내지|또는) |[와과] | )?(?:{_UNIT})){{0,20}}+))?"
)
_MORE = re.compile(r"([,·~-]|내지) ?(?:제 ?)?([0-9]{1,4})")
_QUANTITY = re.compile(r" ?(?:원|[0-9,]{1,6} ?[천백]?억|달러|[각건정사치합])")
# In "구 파산법(2005. 3. 31. … 부칙 제2조로 폐지) 제1조", the brackets only say which version is meant.
_REMARK_OPENS = re.compile(r"\( ?[0-9]{4}\.[^()]{0,150}\Z")
_REMARK_CLOSES = re.compile(r"(?:으?로|에 의하여|에 의해|에 따라)[^()]{0,20}(?:폐지|전의 것)[^()]{0,80}\)")
_REMARK_AFTER = re.compile(r" ?\( ?[0-9]{4}\.[^()]{0,150}\)")
_PROSE_BEFORE = re.compile(
    r"(?:^|[^가-힣 ]|[은는이가을를과와의에로고며면여서도다한된할나만히게그위및즉또]|따라|경우"
    r"|[때중데바]|한편) ?\Z"
)
_RANGE = re.compile(r" ?(?:내지|~|-|부터|에서) ?")
_JOINED = re.compile(
    r"(?:\([^()]{1,60}\)|\[[^][]{1,30}\]|[ ,·/;()\[\]~-]|부터|에서|및|또는|내지|[와과]|이?나|까지"
    r"|그리고|현행|참조|삭제|소정|등|구"
    rf"|{_LETTER}\.|별표 ?[0-9]{{0,3}}|{_UNIT}){{0,24}}+"
)
COMMON_NOUN = re.compile(r"(?:방법|[위적불입탈합수해기편용요어문화공]법|(?<!관한)(?<!관한 )법률)\Z|^.{1,2}\Z")
_MENTIONED = re.compile(
    r"[법률](?:[」』]|(?=[은는이의에을상과와도] |에[서는]|\((?![0-9 ]{4}|이하)))|" + DEFINITION.pattern
)


def _items(match: re.Match[str]) -> list[Item]:
    """Read one article, or the several that share a "조" in "제750, 751조"."""
    if match["signed"]:
        items = [Item(*match.span(), match["signed"])]
    else:
        items = [Item(match.start(), match.end("number"), match["number"])]
        for more in _MORE.finditer(match.string, *match.span("more")):
            first = items[-1].article
            if (first, len(more[2])) == ("1", 3) and more[0] == f",{more[2]}" and more[2] < "2":  # 제1,008조
                items[-1] = replace(items[-1], end=more.end(), article=first + more[2])
            elif more[1] in ",·":
                items.append(Item(*more.span(2), more[2]))
            elif more[1] == "-" and first.isdigit() and int(more[2]) < int(first):
                items[-1] = replace(items[-1], end=more.end(), article=f"{first}의{more[2]}")
            else:
                items[-1] = replace(items[-1], end=more.end(), last=more[2])
    last = items[-1]
    branch = f"의{match['branch']}" if match["branch"] else ""
    numbers = (last.article, last.last + branch) if last.last else (last.article + branch, None)
    items[-1] = Item(last.start, match.end(), *numbers, match["part"])
    return items


def _read_mentions(page: Page, acts: Acts, start: int, end: int) -> tuple[Source, int] | None:
    """Note the acts that are named or defined between two articles. Return the last, and where it ends."""
    found = None
    for match in _MENTIONED.finditer(page.text, start, end):
        if match["alias"]:
            opening = page.text.rfind("(", max(start, match.start() - 2 * LONGEST_NAME), match.start())
            closing = page.text.find(")", match.end() - 1, match.end() + LONGEST_NAME)
            name = acts.before(closing + 1, start) if 0 <= opening < closing else None
            if name:
                acts.define(match["alias"], name.source)
        else:
            name = acts.before(match.end(), start)
            if name and COMMON_NOUN.search(name.source.act or "") and not acts.knows(name.source.act or ""):
                continue
        if name and not name.source.inferred:
            acts.note(name.source)
            found = name.source, match.end()
    return found


class _Reader:
    """Reads articles in order, since one with no name before it goes on with the act of the last."""

    def __init__(self, page: Page, acts: Acts) -> None:
        self.found: list[tuple[Item, Source]] = []
        self._page = page
        self._acts = acts
        self._floor = self._searched = self._named_at = 0
        self._current = UNRESOLVED
        self._outer: Source | None = None

    def read(self, match: re.Match[str]) -> None:
        text, start = self._page.text, match.start()
        marked = text[start] in "제§"
        if not marked and not match["part"] and _QUANTITY.match(text, match.end()):
            return
        if _REMARK_CLOSES.match(text, match.end()) and self._page.behind(
            _REMARK_OPENS, start, 160, self._floor
        ):
            return
        joined = bool(self.found and _JOINED.fullmatch(text, self._floor, start))
        name = None if joined else self._name_before(start)
        if not (marked or joined or (name and (not name.source.inferred or text.endswith("법 ", 0, start)))):
            return
        self._follow_brackets(name.start if name else start, joined=joined)
        items = _items(match)
        if name:
            self._current = name.source
            items[0] = replace(items[0], start=name.start)
        elif self._current is not PRIVATE:
            self._current = self._carried_on(start, joined=joined)
        self._keep(items)
        self._acts.note(self._current)
        self._floor = self._named_at = match.end()

    def _name_before(self, start: int) -> Name | None:
        if named := _read_mentions(self._page, self._acts, max(self._floor, self._searched), start):
            self._current, self._named_at = named
        self._searched = start
        return self._acts.before(start - self._page.text.endswith("(", 0, start), self._floor)

    def _follow_brackets(self, start: int, *, joined: bool) -> None:
        """After "(현행 제202조 참조)" a list goes on with the act that it had before the brackets."""
        gap = self._page.text[self._floor : start] if start - self._floor <= NEARBY else ""
        opened = gap.count("(") - gap.count(")")
        if opened > 0:
            self._outer = self._current
        elif opened < 0 and self._outer:
            self._current, self._outer = self._outer if joined else self._current, None

    def _carried_on(self, start: int, *, joined: bool) -> Source:
        source = self._current
        if self._page.text.find("현행", max(self._floor, start - 8), start) >= 0:
            source = replace(source, former=False, former_date=None)
        if joined:
            return source
        if start - self._named_at <= NEARBY and self._page.behind(_PROSE_BEFORE, start, 3):
            return replace(source, inferred=source.act is not None)
        return UNRESOLVED

    def _keep(self, items: list[Item]) -> None:
        text, source = self._page.text, self._current
        if self.found and _RANGE.fullmatch(text, self._floor, items[0].start):
            first, first_source = self.found[-1]
            if not first.last and first_source.act == source.act:
                self.found.pop()
                items[0] = replace(first, end=items[0].end, last=items[0].article)
        if remark := _REMARK_AFTER.match(text, items[-1].end):
            source = as_of(source, remark[0])
        self.found += [(item, source) for item in items]


def find_articles(page: Page, acts: Acts) -> set[str | None]:
    """Record the articles, and return the acts that they belong to."""
    reader = _Reader(page, acts)
    for match in _ARTICLE.finditer(page.text):
        reader.read(match)
    for item, source in reader.found:
        if source is PRIVATE:
            page.claim(item.start, item.end)
        else:
            page.cite(item, source)
    return {source.act for _, source in reader.found}
