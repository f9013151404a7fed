"""Sections, and the title, act or code that each belongs to."""

import re
from dataclasses import replace

from ..page import UNRESOLVED, Item, Page, Source
from .context import Context, Group, title_source
from .sections import SIGN, WORD, is_plural, read_sections

CODE = (
    r"(?:U\.? ?S\.? ?C(?!\.? ?C\.? ?A)(?:\.? ?[AS](?=\.|\b ?[0-9§]))?(?![A-Za-z])\.?"
    r"|[Uu]\.?s\.?c(?![A-Za-z])\.?"
    r"|(?:U\.? ?S\.? ?|United States |UNITED STATES )(?:Code|CODE)\b(?: Annotated| Ann\.)?)"
)
_APPENDIX = r"(?P<appendix>,? ?\(?(?i:App(?:endix|x)?)\b\.?\)?(?: [0-9IV]{1,3}(?=,? §))?)?"
_NAMED_TITLE = r"Internal Revenue Code(?: of 19(?:86|54))?|I\.? ?R\.? ?C\b\.?|Bankruptcy Code"

_ANCHOR = re.compile(
    r"§|U(?<![A-Za-z]U)(?:\.? ?S\.? ?C|\.?s\.?c|nited States Code|NITED STATES CODE)"
    r"|u(?<![A-Za-z]u)\.?s\.?c"
    r"|S(?<![A-Za-z]S)(?:ec|EC)|sec(?:(?<![A-Za-z]sec)|(?<=[Ss]ubsec)(?=tion [0-9]{3}))"
    r"|I(?<![A-Za-z]I)\.?R\.?C\b"
)
_SIGN = re.compile(rf"{SIGN} ?(?=[0-9])")
_CODE = re.compile(
    rf"{CODE}{_APPENDIX}"
    r"(?:(?:,? ?(?i:title|tit\.)|(?<![0-9] U\.S\.C\.)(?<![0-9] USC)(?= [0-9]{1,2} §))"
    r" (?P<title>[0-9]{1,3}))?"
    r"(?: \((?:[0-9]{4}|Supp)[^()]{0,30}\)|,? ?Supp\.(?: [IVX]{1,4}\b)?|,? ?Int\. ?Rev\. ?Code|\])?"
    # A page or line number may have come between the name and the sign.
    rf"(?:(?: [0-9]{{1,2}}(?= §))?[,:]? ?(?:at )?(?P<sign>{SIGN}|[Ss¶](?= ?[0-9])))?"
    r"(?:(?<=C)-| ?)"
)
_TITLE_BEFORE_CODE = re.compile(r"(?:\b(?i:title) )?(?<![0-9])([0-9]{1,3}[Aa]?)(?:,| of the|[.-])? ?\Z")
_DIVISION = re.compile(r",? ?(?i:ch(?:apters?|s?\.)?|c\.|subch(?:apter|\.)|pt\.|part) ?[0-9]{1,4}[A-Z]?")
# In plain text, a footnote's mark follows the full stop: "§ 7702.4 Her case …".
_FOOTNOTED = re.compile(r"([0-9]{1,6}[a-z]{0,3})\.[0-9]{1,2} (?:[A-Z][a-z .]|[0-9])")
_IRC = re.compile(rf"I\.?R\.?C\b\.? ?(?P<sign>{SIGN})? ?(?=[0-9])")

_WORDS = rf"{WORD}(?:(?<!Act)(?<!Code),? (?:(?:of|and|for|the|on|in|to|with|&) ){{0,2}}{WORD}){{0,9}}"
_OF = re.compile(
    r"(?:(?:, inclusive,|, respectively,)? (?:of|in(?= [Tt]itle [0-9]))"
    rf"|,(?= [Tt]itle [0-9]{{1,2}}, {CODE}(?!,? ?(?:§|[Ss]ec|[0-9])))) (?:"
    rf"(?:(?:sub)?chapter \w{{1,5}} of )?(?:[Tt]itle|TITLE) (?P<title>[0-9]{{1,3}})\b{_APPENDIX}"
    rf"(?:(?:,| of the|,? of) {CODE}|(?P<cfr>(?:,| of the) (?:Code of Federal Regulations|C\.?F\.?R\b\.?))"
    rf"|(?P<foreign> of the {_WORDS}|, {_WORDS} (?:Code|Statutes)\b))?"
    rf"|(?P<volume>[0-9]{{1,2}}) {CODE}(?! ?[§0-9])"
    r"|(?P<same>this|that|such|said|the same) [Tt]itle\b"
    rf"|(?:the )?(?P<named>{_NAMED_TITLE})(?! of 19)"
    r"|(?:the|this|that|their|its|his|her|your|our|an?) (?:[\w'-]{1,20} ){0,3}?"
    r"(?P<private>(?i:lease|contract|agreement"
    r"|policy|bylaws|by-laws|will|deed|indenture|handbook|manual|brief|memorandum|complaint|opinion"
    r"|report))\b(?! Act)"
    r"|(?P<name>(?:[Tt]itle [IVX]{1,5} of )?(?:(?:the|this|that|such|said) )?(?:[0-9]{4} )?"
    rf"(?:Public Law [0-9]{{1,3}}-[0-9]{{1,4}}|{_WORDS}(?: of [0-9]{{4}})?|act\b|statute\b|code\b"
    r"|ordinance\b)))"
)
_OWN_PART = re.compile(r",? (?:above|below|hereof|herein|supra|infra)\b")
_TITLE_BEFORE = re.compile(
    rf"\b(?:(?:Title|TITLE|title) (?P<title>[0-9]{{1,3}})|(?P<named>{_NAMED_TITLE})"
    r"|(?P<id>[Ii](?:bi)?d\.),?(?: at)?),? ?\Z"
)
_SIGNALS = (
    "See|Cf|But|And|Or|The|A|An|In|Under|Because|If|As|When|While|Both|Compare|Accord|Thus|Here|That|This"
    "|For|By|With|Like|Unlike|Since|Also|Nor|Neither|First|Second|Third|Finally|However|Moreover|Yet"
    "|So|Then|E\\.g"
    "|Further|Similarly|Accordingly|Instead|Indeed|Pursuant|Per|On|To|From|Does|Is|Whether|Whereas"
    "|Unless|Once|Where|After|Before|Even|Only|Now|Later|Although|Though|Section"
)
_TOKEN = (
    rf"(?!(?:{_SIGNALS})\b(?!\.[A-Z]))[A-Z][\w'&-]{{0,24}}+\.?|\((?:First|Second|Third)\)"
    r"|(?i:ch|c|tit|title|art|article|div|pt|no)\.? ?(?:[0-9]{1,4}[A-Za-z]?(?:-[0-9A-Z]{1,4})?|[IVXL]{1,6})\b"
)
_NAME_BEFORE = re.compile(
    rf"(?<![\w'.-])(?:[0-9]{{1,3}} )?(?:{_TOKEN})(?:,? ?(?:(?:of|and|&) )?(?:{_TOKEN})){{0,11}}+"
    r"(?:(?: of|,)? [0-9]{4})?,? ?\Z"
)
_LAW_WORD = re.compile(
    r"\b(?:Act|Code|Stats?|Statutes|Laws?|Ann|Const|Constitution|Restatement|Regs?|Regulations?|Rules?"
    r"|Ordinance"
    r"|Guidelines?|Amendment|Amdt|(?i:ch|tit|title|art|article)|c(?=\.)|[A-Z]{3,8}|(?:[A-Z]\. ?){2}[A-Z])\b"
)
_ENDS_SENTENCE = re.compile(r"(?:[A-Za-z]{5}|\bAct|\bCode|\bLaws?|[A-Z]{3}|[0-9])\. \Z")
_REGULATION = re.compile(r"\b(?:Regs?|Regulations?|Guidelines?|Admin|Rules?)\b")
_PARALLEL = re.compile(
    rf"(?:,? (?:of [0-9]{{4}}|as amended|[0-9]{{1,3}} Stat\. [0-9]{{1,4}})| \(\"?[A-Z]{{2,8}}\"?\)){{0,3}}"
    rf",? ?(?P<bracket>[(\[])?(?:(?:now )?codified (?:as amended )?at )?[0-9]{{1,2}} {CODE}"
)
_FEDERAL_ACT = re.compile(r"(?:\bAct(?: of [0-9]{4})?|\b[A-Z]{3,8}|Title [IVX]{1,5})\Z")
_FORMER_BEFORE = re.compile(r"\b(?:[Ff]ormer(?:ly)?|(?:now|since)[ -]repealed)(?: codified)?(?: at)? \Z")
_FORMER_AFTER = re.compile(r"(?: \([^()]{0,30}\))? \((?:(?:now )?repealed|(?:1[89]|20)[0-9]{2} ed\.)")
_JOINED = re.compile(r",? (?:(?:and|or) )?")


def _named_title(name: str) -> Source:
    return replace(title_source("11" if name.startswith("B") else "26"), former=name.endswith("1954"))


def _named(name: str) -> Source:
    return Source("regulation" if _REGULATION.search(name) else "unresolved", key=name.strip(" ,"))


def _spanning(items: list[Item], start: int, end: int) -> list[Item]:
    items[0] = replace(items[0], start=start)
    items[-1] = replace(items[-1], end=end)
    return items


def _read_code(page: Page, start: int, floor: int) -> tuple[Group | None, int]:
    """Read "42 U.S.C. § 1983" from its "U"."""
    code = _CODE.match(page.text, start)
    if not code:
        return None, start + 1
    before = page.behind(_TITLE_BEFORE_CODE, start, 20, floor)
    title = code["title"] or (before and before[1])
    start = before.start() if before and not code["title"] else start
    items = read_sections(page.text, code.end(), plural=not code["sign"] or is_plural(code["sign"]))
    if items:
        if footnote := _FOOTNOTED.match(page.text, items[-1].start):
            items[-1] = replace(items[-1], article=footnote[1], end=footnote.end(1))
        source = title_source(title, code["appendix"]) if title else UNRESOLVED
        return Group(_spanning(items, start, items[-1].end), source), items[-1].end
    division = _DIVISION.match(page.text, code.end())
    end = division.end() if division else code.start() + len(code[0].rstrip())
    return (Group([Item(start, end, "")], UNRESOLVED) if title or division else None), end


def _source_after(of: re.Match[str]) -> Source | None:
    if of["cfr"]:
        return Source("regulation", key=f"{of['title']} C.F.R.")
    if of["title"]:
        return (
            _named(of[0].partition(" of ")[2]) if of["foreign"] else title_source(of["title"], of["appendix"])
        )
    if of["volume"]:
        return title_source(of["volume"])
    if of["named"]:
        return _named_title(of["named"])
    return _named(of["name"].rstrip(".")) if of["name"] else None


def _name_before(page: Page, start: int, floor: int) -> re.Match[str] | None:
    """Find the "Cal. Penal Code" or "LaFave" that stands before a sign."""
    name = page.behind(_NAME_BEFORE, start, 90, floor)
    if not name or page.behind(_ENDS_SENTENCE, start, 8):
        return None
    is_title = page.text[start] == "§" and not name[0].endswith((", ", "'s ", "' "))
    return name if is_title or _LAW_WORD.search(name[0]) else None


def _read_sign(page: Page, start: int, floor: int) -> tuple[Group | None, int]:
    """Read a list that opens with "§" or "section", and what stands around it."""
    text = page.text
    sign = _SIGN.match(text, start)
    if not sign:
        return None, start + 1
    items = read_sections(text, sign.end(), plural=is_plural(sign[0]))
    end = items[-1].end
    source, refers = None, "sign" if "§" in sign[0] else "word"
    if of := _OF.match(text, end):
        if of["private"]:
            return None, of.end()
        end = of.start() + len(of[0].rstrip(",." if of["name"] else ","))
        source, refers = _source_after(of), f"{of['same']} title"
    elif _OWN_PART.match(text, end):
        return None, end
    else:
        title = page.behind(_TITLE_BEFORE, start, 40, floor)
        name = _name_before(page, start, floor)
        if title and title["id"]:
            start, refers = title.start(), "id"
        elif title and title["named"]:
            start, source = title.start(), _named_title(title["named"])
        elif title and not (name and _LAW_WORD.search(text, name.start(), title.start())):
            start, source = title.start(), title_source(title["title"])
        elif name:
            start, source = name.start(), _named(name[0])
    parallel = _PARALLEL.match(text, end)
    if parallel and (_FEDERAL_ACT.search(source.key or "") if source else parallel["bracket"]):
        refers = "parallel"
    return Group(_spanning(items, start, end), source, refers), end


def _read_groups(page: Page) -> list[Group]:
    groups: list[Group] = []
    position = floor = 0
    while anchor := _ANCHOR.search(page.text, position):
        start = anchor.start()
        if not page.is_free(start, start + 1):
            group, position = None, anchor.end()
        elif anchor[0][0] in "Uu":
            group, position = _read_code(page, start, floor)
        elif irc := _IRC.match(page.text, start):
            items = read_sections(page.text, irc.end(), plural=is_plural(irc["sign"] or ""))
            group, position = Group(_spanning(items, start, items[-1].end), title_source("26")), items[-1].end
        else:
            group, position = _read_sign(page, start, floor)
        if group:
            floor = position
            groups.append(group)
    return groups


def _share_titles(page: Page, groups: list[Group]) -> None:
    """In "section 3 or section 5 of title 9", give the first what the second names."""
    for index in range(len(groups) - 2, -1, -1):
        group, following = groups[index], groups[index + 1]
        start = following.items[0].start
        if (
            group.refers in ("sign", "word")
            and following.refers.endswith("title")
            and not group.source
            and _JOINED.fullmatch(page.text, group.items[-1].end, start)
        ):
            groups[index] = replace(following, items=group.items)


def find_statutes(page: Page, within: str | None) -> None:
    groups = _read_groups(page)
    _share_titles(page, groups)
    context = Context(groups, within)
    for previous, group in zip([None, *groups], groups, strict=False):
        if group.refers == "parallel":
            # An act's own number for a section, followed by its place in the Code, is one citation.
            page.claim(group.items[0].start, group.items[-1].end)
            continue
        joined = bool(previous and _JOINED.fullmatch(page.text, previous.items[-1].end, group.items[0].start))
        source = group.source or context.resolve(page, group, joined=joined)
        context.note(group, source)
        if source.act and (
            page.behind(_FORMER_BEFORE, group.items[0].start, 30)
            or _FORMER_AFTER.match(page.text, group.items[-1].end)
        ):
            source = replace(source, former=True)
        for item in group.items:
            if page.is_free(item.start, item.end):
                # A note is law printed under a section, and no part of it.
                page.cite(
                    item, replace(source, kind="unresolved") if item.article.endswith("note") else source
                )
