"""Ukrainian case law and regulations, and laws that are cited without an article."""

import re

from ..mention import Kind
from ..page import Page, Source
from .acts import DATE, NUMBER_SIGN, Name
from .articles import ORDINAL, PARTS_BEFORE

_CASE_NUMBER = re.compile(
    rf"(?i:справ[аіиу]|справою|провадженн[яі]|заяв[аи]) ?{NUMBER_SIGN}(?P<named>[0-9А-Я][\w/.-]{{0,30}}\w)"
    r"|(?<![\w/.-])(?P<shaped>[0-9]{3,4}/[0-9]{1,6}/[0-9]{2}(?:-[а-я]{1,2})?"
    r"|[0-9]{1,2}-[0-9]{1,5}[а-я]{2,4}[0-9]{2}"
    r"|[0-9]{1,2}-(?:рп|р|в|зп|уп)(?:\(І{1,2}\))?/[0-9]{2,4})(?![\w/])"
)
_ISSUED = rf"(?:,? (?:від {DATE}|{NUMBER_SIGN}[0-9][\w/-]{{0,15}})){{1,2}}"
_WORDS = r"(?: (?!від |№)[\w'-]{1,25}){0,10}?"
_COURT = r"(?:[Сс]уду|ВСУ?|КСУ|ВГСУ|ВАСУ|ВССУ|ЄСПЛ|Пленуму)\b"
_FORMS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    (
        "case",
        re.compile(
            r"[«\"][^«»\"]{2,60} проти [А-ЯІЇЄ][^«»\"]{2,40}[»\"]"
            r"|(?<=справ[аіиу] )[А-ЯІЇЄ][\w'-]{2,25}(?: [\w'.-]{1,25}){0,3} проти [А-ЯІЇЄ]\w{2,20}"
        ),
    ),
    (
        "case",
        re.compile(
            r"(?i:постанов[аиіу]|постановою|рішенн[яі]м?|ухвал[аиіу]"
            rf"|ухвалою)\b{_WORDS} {_COURT}{_WORDS}{_ISSUED}"
            rf"|(?:Суд(?:ом)?|ВС|КСУ|Палат(?:а|ою)){_WORDS}"
            rf" [ув] (?:сво\w{{2,3}} )?(?:постанові|рішенні|ухвалі){_ISSUED}"
        ),
    ),
    (
        "regulation",
        re.compile(
            r"(?<!\w)(?:(?i:постанов|розпорядженн|наказ|указ|декрет)[а-яії]{0,2} "
            r"(?:Кабінету|КМУ?|Президента|Мін|Правління|Національно|НБУ|Верховної Ради|Уряду|МВС"
            rf"|МО[ЗУН]|ДПС)\w{{0,15}}{_WORDS}"
            r"(?: [«\"][^«»\"]{2,300}[»\"])?"
            rf"|[Рр]ішенн[яі]м?{_WORDS} ради"
            r"|(?:Порядк|Порядок|Положенн|Правил|Інструкці|Постанов|Указ)[а-яії]{0,3}"
            rf"(?= (?:№|N))){_ISSUED}"
            r"|(?:ДБН|ДСТУ|ДСанПіН|НПАОП) [А-Я]?[0-9.:-]{2,20}[0-9]"
        ),
    ),
)
_NUMBER_FOLLOWS = re.compile(r",? \(?(?:[ув]|по) \Z|,? \(\Z| \Z")
_DIVISION = re.compile(
    r"(?<!\w)(?:(?i:(?:під)?розділ|глав|книг|параграф|гл\.|розд\.)[а-яі]{0,2} ?[0-9ХІV]{1,5}"
    r"(?:-[0-9])?(?: [«\"][^«»\"]{2,80}[»\"])?"
    r"|(?i:прикінцев|перехідн)\w{1,3}(?: (?:та|і) перехідн\w{1,3})? положен\w{1,4}"
    rf"|(?i:статт)\w{{1,3}}(?: [\w']{{3,12}}){{0,2}} {ORDINAL}) \Z"
)
_RULES = re.compile(
    r"(?<= )(?:Порядку|Положення|Правил|Інструкції|ПДР)\b(?: дорожнього руху| України)?|(?<= )ПДР\b"
)
_NUMBER_BEFORE = re.compile(r"(?<![\w.,/№-])(?<!№ )(?!(?:19|20)[0-9]{2} )[0-9]{1,9}(?:[-^][0-9]{1,3})? \Z")
_UNKNOWN_ACT = re.compile(
    r"(?:Закон|Кодекс)[а-яі]{0,2} України (?:[Пп]ро|з|щодо)(?: [а-яіїєґ'-]{1,25}){1,2}"
    r"|[А-ЯІЇЄ][а-яіїєґ-]{3,30}(?:ий|ого|им|ому) кодекс[а-яі]{0,2} України"
)


def _find_cases(page: Page) -> None:
    numbers = list(page.unclaimed(_CASE_NUMBER))
    for match in numbers:
        page.add(*match.span(), Source("case", key=match["named"] or match["shaped"]))
    starts = {match.start() for match in numbers}
    for kind, pattern in _FORMS:
        for match in page.unclaimed(pattern):
            # "Постанова Верховного Суду від … у справі № …" is one citation, and its number stands for it.
            end = match.end()
            numbered = any(
                at in starts and _NUMBER_FOLLOWS.match(page.text, end, at) for at in range(end, end + 7)
            )
            if kind != "case" or not numbered:
                page.add(*match.span(), Source(kind, key=match[0] if kind == "regulation" else None))


def find_others(page: Page, names: list[Name], cited: set[str | None]) -> None:
    """`cited` holds the acts of which an article was cited."""
    _find_cases(page)
    for match in page.unclaimed(_RULES):
        if (parts := page.behind(PARTS_BEFORE, match.start(), 60)) and page.is_free(*parts.span()):
            page.add(parts.start(), match.end(), Source("regulation", key=match[0]))
    for name in names:
        if not page.is_free(name.start, name.end):
            continue
        source = name.source
        division = page.behind(_DIVISION, name.start, 110) or page.behind(PARTS_BEFORE, name.start, 60)
        if name.known and not (division or source.inferred):
            division = page.behind(_NUMBER_BEFORE, name.start, 16)
        if division and page.is_free(*division.span()):
            page.add(division.start(), name.end, Source("unresolved", key=source.act or source.key))
        elif not name.known and (source.act or source.key) and source.act not in cited:
            cited.add(source.act or "")
            page.add(name.start, name.end, Source("unresolved", key=source.act or source.key))
    for name in names:
        if name.known and not name.source.inferred:
            page.claim(name.start, name.end)
    for match in page.unclaimed(_UNKNOWN_ACT):
        page.add(*match.span(), Source("unresolved", key=match[0]))
