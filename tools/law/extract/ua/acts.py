"""The places where a Ukrainian text names an act, and which act each means."""

import re
from dataclasses import dataclass, replace

from ...jurisdictions import UKRAINIAN_MONTHS as MONTHS
from ...jurisdictions import fold
from ..names import name_index
from ..page import UNRESOLVED, Page, Source, day
from .codes import CODES, LAWS, Code

YEAR_WORD = r"(?: ?(?:року|р\b\.?))?"
DATE = rf"[0-9]{{1,2}}(?:\.[0-9]{{1,2}}\.| (?:{MONTHS.replace(' ', '|')}) )[0-9]{{2,4}}{YEAR_WORD}"
NUMBER_SIGN = r"(?:№|N[о°]?\.?) ?"

_ENDING = "[а-яії]{0,3}"
_ROMAN = str.maketrans("ХІУ", "XIV")


def _inflected(name: str) -> str:
    """Return a pattern for a code's name in any case, without a final "України"."""
    words = name.removesuffix(" України").lower().split()
    head = next(index for index, word in enumerate(words) if word in ("кодекс", "конституція"))
    stems = [re.sub("(?:ий|я)$", "", word).replace("-", "[- ]{0,3}") + _ENDING for word in words[: head + 1]]
    return (
        " ".join(stems + words[head + 1 :])
        .replace(" україни", "(?: україни)?")
        .replace(" про працю", "(?: україни)? про працю")
    )


_BY_NAME = re.compile("|".join(f"({_inflected(code.name)})\\b" for code in CODES), re.IGNORECASE)
_BY_ABBREVIATION = {short.upper(): code for code in CODES for short in code.abbreviations.split()}
_NUMBERED = {**{code.number: code.name for code in CODES}, **LAWS}
_STARTS = "|".join(sorted({code.name[:4] for code in CODES}))

_NAME = re.compile(
    r"(?<![^\W\d])(?<!')(?:(?P<pointer>"
    r"(?i:(?:ц(?:ього|ей|им|ьому)|т(?:ого|ой|им|ому)|(?:вище)?(?:дан|вказан|зазначен|назван"
    r"|згадан|наведен|указан)(?:ого|ий|им|ому))(?: же?)?(?: сам(?:ого|ий|им|ому))? ))?"
    rf"(?:(?P<basic>(?i:основн{_ENDING} закон{_ENDING}))\b|(?P<law>(?i:закон(?:у|ом|і|а)?)|ЗУ|З\.У\.)(?!\w)"
    rf"|(?P<short>(?i:{'|'.join(sorted(_BY_ABBREVIATION, key=len, reverse=True))}))(?P<country>У)?\b"
    rf"|(?P<code>(?i:{_STARTS}))))"
)
_BARE_CODE = re.compile(rf"(?i:кодекс{_ENDING})\b")
_COUNTRY = re.compile(
    r" (?:(?i:України)\b|(?P<soviet>У[РС]СР|Української РСР)"
    r"|(?P<foreign>РФ|СРСР|РРФСР|США|ФРН|АРК|Украины|(?:штату|провінції|кантону) [А-ЯІЇЄ]\w{2,20}"
    r"|(?:Російської|Автономної|Республіки|Королівства|Сполучених)"
    r"(?: [А-ЯІЇЄ]\w{2,15}){1,2}|[А-ЯІЇЄ]\w{2,15}(?:ії|щі|ччини|русі|дови|ької Республіки)\b))"
)
_DETAIL = re.compile(
    rf",? ?(?:від (?P<date>{DATE})|\(?(?P<year>(?:19|20)[0-9]{{2}}) ?(?:року|р\b\.?)\)?"
    r"|\((?P<bare_year>19[0-9]{2})\)"
    rf"|{NUMBER_SIGN}(?P<number>[0-9]{{1,5}}к?(?:/[0-9]{{2}})?(?: ?- ?(?:[ХІVУ]{{1,5}}|ВР|[0-9]{{2}})\b)?)"
    r"|(?:[«\"]|,,|'')\s?(?P<title>(?i:про|основи) [^«»\"]{2,300}+)(?:[«\"](?=\w)[^«»\"]{2,300}+)?[»\"]"
    r"|\((?:на)?далі(?: (?:по тексту|за текстом|також))?[ ,:-]{1,4}(?P<alias>[^()]{2,80})\)"
    r"|\(?(?P<version>[ву] (?:(?:попередній|старій|первинній) редакції|ред(?:акції|\.))"
    rf"(?P<when>(?<!\w)[^()]{{0,160}}\)|,? (?:[^().;0-9]{{0,40}}(?:{DATE}|[0-9]{{4}}{YEAR_WORD}))"
    r"|[^().;]{0,160}\))?))"
)
_WHEN = re.compile(r"(?P<until>\bдо )?([0-9]{1,2})[. ](\w{1,9})[. ]([0-9]{4})")
_EDITION_YEAR = re.compile(r"(?<![0-9.№-])(19[0-9]{2})\b")
_UNQUOTED = re.compile(r"(?: [\w'-]{1,30},?){2,20}")
_ALIAS_WORDS = re.compile(r"[^ ,.;:()]{1,30}(?: [^ ,.;:()]{1,30}){0,5}")
_UNKNOWN_CODE = re.compile(
    r" (?:з |[а-яії]{3,20}(?:ої|ого|их) [а-яіїє]{3,20} України|[а-яії]{3,20}ої етики|суддівської)"
)
_ADJECTIVE = re.compile(
    r"\b(?!Чинн|Нов|Цьо|Ц[еи]|Дан|Вказ|Зазнач|Назв|Згад|Навед)[А-ЯІЇЄ][а-яіїєґ-]{3,30}(?:ий|ого|им|ому) \Z"
)
_PROPER = re.compile(r" (?:[Пп]ро|щодо) ")


@dataclass(frozen=True, slots=True)
class Name:
    """An act named at `[start:end]`. It is `known` if the store or our own table has it."""

    start: int
    end: int
    source: Source
    known: bool


def _alias_key(alias: str) -> str:
    return fold(re.sub(r"(?i)\b(закон|кодекс)\w{0,2}", r"\1", alias))


def _version(source: Source, written: str) -> Source:
    """Apply "в редакції, чинній до 15.12.2017"."""
    when = _WHEN.search(written)
    if not when:
        return replace(source, former=True)
    months: list[str] = list(MONTHS.split())
    month = months.index(when[3]) + 1 if when[3] in months else when[3]
    # An amending law's date is that of its adoption, when the version that it made was not yet in force.
    dated = day(when[4], month, when[2], before=bool(when["until"])) if "акон" not in written else None
    return replace(source, former=True, former_date=dated)


class _Reader:
    """Reads names in order, since "цього Кодексу" and defined short names depend on earlier ones."""

    def __init__(self, page: Page, acts: frozenset[str], within: str | None) -> None:
        self._text = page.text
        self._index = {**name_index(frozenset(_NUMBERED.values())), **name_index(acts)}
        self._numbers = {**_NUMBERED, **{number.partition("-")[0]: name for number, name in LAWS.items()}}
        self._aliases: dict[str, Source] = {}
        own = Source("statute", within) if within else UNRESOLVED
        self._last = {"кодекс": own, "закон": own}

    def read(self, match: re.Match[str]) -> Name | None:
        text, end = self._text, match.end()
        code: Code | None = None
        if match["code"]:
            if full := _BY_NAME.match(text, match.start("code")):
                code, end = CODES[(full.lastindex or 1) - 1], full.end()
            elif bare := _BARE_CODE.match(text, match.start("code")):
                end = bare.end()
            else:
                return None
        elif match["short"]:
            code = _BY_ABBREVIATION[match["short"].upper()]
        elif match["basic"]:
            code = CODES[0]
        country = _COUNTRY.match(text, end)
        details, end = self._details(country.end() if country else end)
        sort = "закон" if match["law"] else "кодекс"
        if country and country["foreign"]:
            source = Source("unresolved", key=text[match.start() : end])
        elif code:
            source = self._code(code, details, soviet=bool(country and country["soviet"]))
            if match["short"]:
                source = self._aliases.get(_alias_key(match["short"]), source) if not country else source
        elif "title" in details or "number" in details:
            source = self._law(details)
        elif found := self._by_words(match.end("pointer") if match["pointer"] else match.start(), end):
            source, end = found
        elif (
            _PROPER.match(text, end)
            or "date" in details
            or (not match["pointer"] and self._goes_on(end, sort))
            or (sort == "кодекс" and _ADJECTIVE.search(text, max(0, match.start() - 40), match.start()))
        ):
            self._last[sort] = UNRESOLVED
            return None
        else:
            source = self._last[sort] if match["pointer"] else self._aliases.get(sort, self._last[sort])
            source = replace(source, inferred=source.act is not None)
        if "alias" in details:
            self._aliases[_alias_key(details["alias"])] = source
        if "version" in details:
            source = _version(source, details["version"])
        if not source.inferred and code is not CODES[0]:
            self._last[sort] = source
        return Name(match.start(), end, source, fold(source.act or "") in self._index)

    def _goes_on(self, end: int, sort: str) -> bool:
        """Whether a bare "Кодексу" is only the first word of a name that we do not know."""
        return sort == "кодекс" and bool(_UNKNOWN_CODE.match(self._text, end))

    def _details(self, position: int) -> tuple[dict[str, str], int]:
        details: dict[str, str] = {}
        while match := _DETAIL.match(self._text, position):
            found = {name: value for name, value in match.groupdict().items() if value}
            if details.keys() & found.keys():
                break
            details |= found
            position = match.end()
        return details, position

    def _code(self, code: Code, details: dict[str, str], *, soviet: bool) -> Source:
        dated = " ".join(details.get(name, "") for name in ("year", "bare_year", "version"))
        year = _EDITION_YEAR.search(dated) or re.search("([0-9]{4})", details.get("date", "") + dated[:4])
        if soviet and code.adopted >= 1991:
            return Source("statute", code.name.replace("України", "Української РСР"))
        if year and int(year[1]) < code.adopted:
            return Source("statute", f"{code.name} {year[1]} року")
        return Source("statute", code.name)

    def _law(self, details: dict[str, str]) -> Source:
        number = details.get("number", "").replace(" ", "").translate(_ROMAN)
        stem = number.partition("-")[0]
        if "title" not in details:
            return Source("statute", self._numbers.get(number, f"Закон № {number}"))
        title = details["title"].strip()
        name = self._index.get(fold(title), title)
        if number and name in LAWS.values() and self._numbers.get(stem) != name:
            # A predecessor with the same title, or a wrong number: either way not the law that we know.
            name = f"{name} № {number}"
        if number:
            self._numbers[number] = self._numbers[stem] = name
        return Source("statute", name)

    def _by_words(self, start: int, end: int) -> tuple[Source, int] | None:
        """Read "Закон про оренду", defined earlier, or a known title that has no quotation marks."""
        alias = _ALIAS_WORDS.match(self._text, start)
        words = alias[0].split(" ") if alias and self._aliases else []
        for count in range(len(words), 1, -1):
            written = " ".join(words[:count])
            if start + len(written) > end and (source := self._aliases.get(_alias_key(written))):
                return source, start + len(written)
        title = _UNQUOTED.match(self._text, end)
        words = title[0].split() if title and _PROPER.match(title[0]) else []
        for count in range(len(words), 1, -1):
            written = " ".join(words[:count]).rstrip(",")
            if name := self._index.get(fold(written)):
                return Source("statute", name), end + 1 + len(written)
        return None


def find_acts(page: Page, acts: frozenset[str], within: str | None) -> list[Name]:
    """Return the names in order. They do not overlap."""
    reader = _Reader(page, acts, within)
    names: list[Name] = []
    position = 0
    while match := _NAME.search(page.text, position):
        name = reader.read(match)
        position = name.end if name else match.end()
        if name:
            names.append(name)
    return names
