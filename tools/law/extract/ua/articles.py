"""Articles, with their parts, and the act that each list of them belongs to."""

import re
from bisect import bisect_right
from dataclasses import replace

from ...jurisdictions import UKRAINIAN_MONTHS as MONTHS
from ..page import NEARBY, UNRESOLVED, WIDEST_RANGE, Item, Page, Source
from .acts import Name

ORDINAL = (
    r"(?:перш|друг|трет|четверт|п'?ят|шост|сьом|восьм|дев'?ят|десят|[а-я']{2,8}дцят)"
    r"(?:ь?о(?:ї|ю|го|му)|[аяуюі]й?|и[йм]|ім)\b"
)
_UNIT = (
    r"(?:(?:під)?пункт[а-яі]{0,3}|частин[а-яі]{0,3}|абзац[а-яі]{0,3}|реченн[яі]м?|примітк[а-яі]{1,2}"
    r"|(?:ч\.? ?)?ч\b\.?|(?:п\.? ?){0,2}п\b\.?|абз\b\.?)"
)
_VALUE = (
    rf"(?:[0-9]{{1,3}}(?:[.^-][0-9]{{1,3}}){{0,4}}\.?\)?|{ORDINAL}|[«\"][а-яіїєґ0-9]{{1,2}}[»\"]|[а-яіїєґ]\))"
)
_AND = r"(?:, ?| (?:та|і|й|або|чи|и) | ?- ?)"
PART = (
    rf"(?i:(?<![\w'])(?:{_UNIT} ?{_VALUE}(?:{_AND}{_VALUE}){{0,12}}|{ORDINAL} {_UNIT}"
    r"|примітк[а-яі]{1,2}(?: до)?))"
)
PARTS_BEFORE = re.compile(rf"(?:{PART}(?:,? ?|,? (?:та|і) )){{0,4}}{PART},? ?\Z")

_HEAD = re.compile(
    r"(?i:ст(?<![^\W\d]ст)(?:(?P<several>\.?[ ,-]?ст\.?|атт?ями|атт?ях|атт?ей|атьями)"
    r"|(?P<one>атт?(?:я|ю|ею|єю)|ать[яюе]й?)|атт?[іи]|атьи|\.|))"
    r"(?: ?№№?|:| з| від)? ?(?=[0-9])"
)
_NUMBER_FIRST = re.compile(
    r"(?<![\w.,-])([0-9]{1,4}(?:[-^][0-9]{1,2})?)(?:-[а-яії]{1,3})? (?i:статт(?:я|і|ю|ею))\b(?! ?[0-9])"
)
_NO_ARTICLE = (
    rf" ?%|\.[0-9]{{2}}\.[0-9]{{4}}| (?:грн|грив|рок[иіу]|рік|дн[ії]|місяц|відсот|{MONTHS.replace(' ', '|')})"
)
_DIGITS = r"[0-9](?:[0-9]|[ОоЗ](?=[0-9])){0,8}+"
_INSERTED = r"(?: ?- ?|-?\^|/(?=[0-9]\b)| прим\.? ?| (?:зі|із|з) (?:по)?значко(?:м|ю) )"
_NUMBER = rf"{_DIGITS}(?:{_INSERTED}{_DIGITS}(?!{_NO_ARTICLE})|\([0-9]{{1,2}}\)){{0,3}}+"
_PART_AFTER = (
    r" ?\(?(?:ч|п|пп|абз|частина|пункт)\.? ?[0-9]{1,2}(?:, ?[0-9](?![0-9]| ?ч))?\b(?!\.? ?ст)"
    r"(?:(?<=[0-9])\))?"
)
_ITEM = re.compile(
    rf"(?P<number>{_NUMBER})(?P<point>(?:\.[0-9]{{1,3}}){{1,4}})?"
    r"(?:-(?:[а-яії]{1,3})\b|(?P<letter>[а-д]| біс| bіs)\b)?"
    rf"(?: (?:по|до) (?:ст\. ?|статт[юі] )?(?P<last>{_NUMBER})(?!{_NO_ARTICLE})(?: включно)?)?"
    rf"(?P<part>(?:{_PART_AFTER}){{0,3}})"
)
_GLOSS = r"(?: \((?![^()]{0,80}[Сс]т(?:\.|атт))[^()]{2,120}\)| [«\"][^«»\"]{2,120}[»\"])?"
_SEPARATOR = re.compile(
    rf"{_GLOSS}(?: ?[,;/] ?|,? (?:(?:та|і)/або|та|і|й|або|чи|и|а також) )"
    rf"(?={_DIGITS}(?!{_NO_ARTICLE})(?P<closed>\) [а-яії])?)"
)
_CHAINED = re.compile(
    rf"{_GLOSS}\.?(?: ?[,;] ?| - | )(?:(?:та|і|й|або|чи|а також|у поєднанні з|з урахуванням) )?"
)
_TO_ACT = re.compile(
    rf"{_GLOSS}(?:,? (?i:глави|розділу|книги|параграфа) [0-9ХІV]{{1,5}}){{0,2}}[.,]? ?"
    r"(?:(?:чинного|нового) )?[«\"]?"
)
_FROM_ACT = re.compile(r"[ ,:(-]{1,4}(?:(?:зокрема|а саме|див\.)[,:]? )?(?:[ув] )?(?:сво\w{2,3} )?")
_NOT_LAW_BEFORE = re.compile(
    r"(?:(?<!\w)(?:[ХІV]{1,5}|[УуВв] (?:1[0-9]|2[01]))|(?:Відомості|ВВР|[Вв]існик)[^;]{0,90}"
    r"(?:№|N) ?[0-9-]{1,12}(?: \([^()]{1,20}\))?(?:, [стС][.,] ?[0-9]{1,4})?[,. -]{1,4}) ?\Z"
)
_PRIVATE = re.compile(
    r" (?:(?:цього|даного|\w{3,15}ого) )?(?:[Дд]оговор|[Кк]онтракт|статут"
    r"|Статут(?=у (?:товар|підпр|ТОВ)))[уа]\b(?! про (?:Європ|функц|засн))"
)
_OTHER_ACT = re.compile(
    r" (?:[А-ЯІЇЄ][\w'-]{1,25}|(?:[а-яіїє-]{3,20}(?:ого|ої) ){0,2}"
    r"(?:закону|кодексу|конвенції|протоколу|угоди|директиви))"
    r"(?: (?:[а-яіїє-]{3,20}(?:ого|ої) )?(?:[Кк]одексу|[Кк]онвенції|[Пп]ротоколу|[Сс]татуту|України)){0,2}"
)
_REGULATION = re.compile(" (?:Порядку|Положення|Правил|Інструкції|Постанови|Указу|Наказу|Регламенту)")
_SAME_CLAUSE = re.compile(r",(?! а )[^.;:()]{1,100}")
_LOOK_ALIKES = str.maketrans("ОоЗ", "003")


def _pieces(number: str) -> list[str]:
    """Split at the dashes; a superscript stays with its stem."""
    raised = re.sub(r"-?\^|[(/]| [пзі][а-яі. ]+", "^", number)
    tight = re.sub("[ )]", "", raised).translate(_LOOK_ALIKES)
    return [piece.replace("^", "-") for piece in tight.split("-")]


def _ends(number: str, head: re.Match[str] | None) -> tuple[str, str | None]:
    """Tell "263-265", a range, from "188-46", an inserted article, whose suffix is smaller than its stem."""
    pieces = _pieces(number)
    stems = [int(piece.partition("-")[0]) for piece in pieces]
    if len(pieces) == 2 and pieces[1].isdigit() and stems[1] < 100 and not (head and head["several"]):
        near_start = stems[0] < 5 and stems[1] < 10
        if not head or head["one"] or near_start or stems[1] - stems[0] >= WIDEST_RANGE:
            return "-".join(pieces), None
    for index in range(1, len(pieces)):
        if stems[index] > stems[0] or (stems[index] == stems[0] and "-".join(pieces).count("-") > 1):
            return "-".join(pieces[:index]), "-".join(pieces[index:])
    return "-".join(pieces), None


def _read_list(text: str, head: re.Match[str]) -> list[Item]:
    items: list[Item] = []
    position = head.end()
    while match := _ITEM.match(text, position):
        article, last = _ends(match["number"], head)
        if match["last"]:
            last = "-".join(_pieces(match["last"]))
        part = article + match["point"] if match["point"] else match["part"].strip(" ()")
        end = match.end() - (match[0].endswith(")") and "(" not in match[0])
        items.append(Item(position, end, article + (match["letter"] or ""), last, part or None))
        separator = _SEPARATOR.match(text, end)
        # "…, 2) інше" starts the next item of an enumeration, unless the bracket closes one that is open.
        lead = text[max(0, head.start() - NEARBY) : end]
        if not separator or (separator["closed"] and lead.rfind("(") <= lead.rfind(")")):
            break
        position = separator.end()
    return items


def _read_lists(page: Page) -> list[list[Item]]:
    """Return the lists in order. Those that only commas and parts divide are one list, with one act."""
    text = page.text
    lists: list[list[Item]] = []
    position = 0
    while head := _HEAD.search(text, position):
        items, start = _read_list(text, head), head.start()
        parts = page.behind(PARTS_BEFORE, start, 120, position)
        skip = not parts and page.behind(_NOT_LAW_BEFORE, start, 130, position)
        previous, position = position, items[-1].end
        if skip and not text.startswith(("статт", "Статт"), start):
            continue
        if parts:
            items[0] = replace(items[0], part=parts[0].rstrip(", "))
        items[0] = replace(items[0], start=(parts or head).start())
        if lists and lists[-1][-1].end == previous and _CHAINED.fullmatch(text, previous, items[0].start):
            lists[-1] += items
        else:
            lists.append(items)
    for items in lists:
        page.claim(items[0].start, items[-1].end)
    lists += [[Item(*match.span(), _ends(match[1], None)[0])] for match in page.unclaimed(_NUMBER_FIRST)]
    return sorted(lists, key=lambda items: items[0].start)


def find_articles(page: Page, names: list[Name]) -> set[str | None]:
    """Record the articles, and return the acts that they belong to."""
    text = page.text
    starts = [name.start for name in names]
    named_at = dict(zip(starts, names, strict=True))
    seen: dict[str, Source] = {}
    cited: set[str | None] = set()
    floor = foreign_end = 0
    lists = _read_lists(page)
    for index, items in enumerate(lists):
        start, end = items[0].start, items[-1].end
        ceiling = lists[index + 1][0].start if index + 1 < len(lists) else len(text)
        gap = _TO_ACT.match(text, end)
        after = named_at.get(end + 1) or named_at.get(gap.end() if gap else end)
        if not after and text.startswith(" (", end):
            after = named_at.get(end + 2)
        before = names[at - 1] if (at := bisect_right(starts, start)) else None
        adjoins = before and before.start >= floor and _FROM_ACT.fullmatch(text, before.end, start)
        if after and not (
            text[end] in ".," and (adjoins or not text[after.start : after.start + 2].isupper())
        ):
            source, end = after.source, min(after.end, ceiling)
        elif _PRIVATE.match(text, end):
            foreign_end = end
            continue
        elif other := _OTHER_ACT.match(text, end, ceiling):
            kind = "regulation" if _REGULATION.match(other[0]) else "unresolved"
            source, end = Source(kind, key=other[0].strip()), other.end()
            foreign_end = end
        elif before and adjoins:
            source, start = before.source, before.start
        else:
            near = before and before.end >= foreign_end and start - before.end <= NEARBY
            source = seen.get(items[0].article) or (before.source if before and near else UNRESOLVED)
            following = names[at] if at < len(names) else None
            if (
                following
                and following.source.act != source.act
                and _SAME_CLAUSE.fullmatch(text, end, following.start)
            ):
                source = UNRESOLVED
            source = replace(source, inferred=source.act is not None)
        items[0] = replace(items[0], start=start)
        items[-1] = replace(items[-1], end=end)
        for item in items:
            page.cite(item, source)
            seen[item.article] = source
        cited.add(source.act)
        floor = end
    return cited
