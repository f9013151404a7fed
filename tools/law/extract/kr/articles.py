"""Articles, with their parts, and the act that each belongs to."""

import re
from dataclasses import replace

from ..page import NEARBY, UNRESOLVED, Item, Page, Source
from .acts import DEFINITION, PRIVATE, Acts, as_of
from .words import LONGEST_NAME

_COUNTER = r"[0-9]|가지|개|[항호](?!에 ?걸)|배|년|분의|차|명|회|단계|요[건소]|종|심"
_BRANCH = rf"(?: ?의 ?(?P<branch>[0-9]{{1,3}})(?!{_COUNTER}))?"
_LETTER = "[가나다라마바사아자차카타파하]"
_UNIT = (
    r"(?:제 ?)?[0-9]{1,3}(?: ?[,·~] ?[0-9]{1,3}){0,8} ?[항호](?:의 ?[0-9]{1,2})?"
    rf"|\(?{_LETTER}\)? ?목|[①-⑳]항?|본문|단서|[전후][단문]|각 ?호"
)
_ARTICLE = re.compile(
    r"(?:(?:제 ?|(?<![0-9.,])(?![0-9]{1,9}+[ ,·~-]{1,3}제))"
    r"(?P<number>[0-9]{1,9}+)(?P<more>(?: ?[,·~-] ?(?:제 ?)?[0-9]{1,4}+| 내지 (?:제 ?)?[0-9]{1,4}+){0,12}+) ?조"
    rf"|§ ?(?P<signed>[0-9]{{1,9}})){_BRANCH}"
    rf"(?:(?: ?의)? ?(?P<part>(?:{_UNIT})(?:(?: ?[,·~] ?| (?:및|내지|또는) |[와과] | )?(?:{_UNIT})){{0,20}}+))?"
)
_MORE = re.compile(r"([,·~-]|내지) ?(?:제 ?)?([0-9]{1,4})")
_QUANTITY = re.compile(r" ?(?:원|[0-9,]{1,6} ?[천백]?억|달러|[각건정사치합])")
# In "구 파산법(2005. 3. 31. 법률 제7428호 … 부칙 제2조로 폐지) 제1조", the brackets only say which version is meant.
_REMARK_OPENS = re.compile(r"\( ?[0-9]{4}\.[^()]{0,150}\Z")
_REMARK_CLOSES = re.compile(r"(?:으?로|에 의하여|에 의해|에 따라)[^()]{0,20}(?:폐지|전의 것)[^()]{0,80}\)")
_REMARK_AFTER = re.compile(r" ?\( ?[0-9]{4}\.[^()]{0,150}\)")
_PROSE_BEFORE = re.compile(
    r"(?:^|[^가-힣 ]|[은는이가을를과와의에로고며면여서도다한된할나만히게그위및즉또]|따라|경우|[때중데바]|한편) ?\Z"
)
_RANGE = re.compile(r" ?(?:내지|~|-|부터|에서) ?")
_JOINED = re.compile(
    r"(?:\([^()]{1,60}\)|\[[^][]{1,30}\]|[ ,·/;()\[\]~-]|부터|에서|및|또는|내지|[와과]|이?나|까지|그리고|현행|참조|삭제|소정|등|구"
    rf"|{_LETTER}\.|별표 ?[0-9]{{0,3}}|{_UNIT}){{0,24}}+"
)
_COMMON_NOUN = re.compile(
    r"(?:방법|[위적불입탈합수해기편용요어문화공]법|(?<!관한)(?<!관한 )법률)\Z|^.{1,2}\Z"
)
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
            if more[1] in ",·":
                items.append(Item(*more.span(2), more[2]))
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
            if name and _COMMON_NOUN.search(name.source.act or "") and not acts.knows(name.source.act or ""):
                continue
        if name and not name.source.inferred:
            acts.note(name.source)
            found = name.source, match.end()
    return found


def find_articles(page: Page, acts: Acts) -> set[str | None]:
    """Record the articles, and return the acts that they belong to."""
    text = page.text
    found: list[tuple[Item, Source]] = []
    floor = read = 0
    current = UNRESOLVED
    outer: Source | None = None
    for match in _ARTICLE.finditer(text):
        start = match.start()
        items = _items(match)
        marked = text[start] in "제§"
        if not marked and not match["part"] and _QUANTITY.match(text, match.end()):
            continue
        if _REMARK_CLOSES.match(text, match.end()) and page.behind(_REMARK_OPENS, start, 160, floor):
            continue
        gap = text[floor:start] if start - floor <= NEARBY else ""
        joined = bool(found) and bool(_JOINED.fullmatch(text, floor, start))
        name, named_at = None, floor
        if not joined:
            current, named_at = _read_mentions(page, acts, max(floor, read), start) or (current, floor)
            read = start
            name = acts.before(start - (text[start - 1 : start] == "("), floor)
            if not marked and (not name or (name.source.inferred and text[start - 2 : start] != "법 ")):
                continue
        # After "(현행 제202조 참조)" a list goes on with the act that it had before the brackets.
        lead = gap[: name.start - floor] if name else gap
        if outer and lead.count(")") > lead.count("("):
            current, outer = outer if joined else current, None
        if lead.count("(") > lead.count(")"):
            outer = current
        if name:
            current = name.source
            items[0] = replace(items[0], start=name.start)
        elif "현행" in gap[-8:] and current is not PRIVATE:
            current = replace(current, former=False, former_date=None)
        elif not joined and current is not PRIVATE:
            near = start - named_at <= NEARBY and page.behind(_PROSE_BEFORE, start, 3)
            current = replace(current, inferred=current.act is not None) if near else UNRESOLVED
        if (
            found
            and not found[-1][0].last
            and current == found[-1][1]
            and _RANGE.fullmatch(text, floor, items[0].start)
        ):
            first = found.pop()[0]
            items[0] = replace(first, end=items[0].end, last=items[0].article)
        remark = _REMARK_AFTER.match(text, match.end())
        found += [(item, as_of(current, remark[0]) if remark else current) for item in items]
        acts.note(current)
        floor = match.end()
    for item, source in found:
        if source is PRIVATE:
            page.claim(item.start, item.end)
        else:
            page.cite(item, source)
    return {source.act for _, source in found}
