"""Regulations, court rules, session laws, the Constitution, and acts that are cited by name alone."""

import re
from dataclasses import replace

from ..mention import Kind
from ..page import Item, Page, Source
from .context import title_source
from .sections import SIGN, is_plural, read_sections
from .statutes import CODE

_REGISTER = re.compile(
    r"(?:C(?<![A-Za-z]C)\.? ?F\.? ?R\b\.?|Code of Federal Regulations|Fed\. ?Reg\.|FR(?<=[0-9] FR)\b"
    r"|Treas\. ?Regs?\.|U\.? ?S\.? ?S\.? ?G\b\.?)"
    rf",? ?(?P<sign>{SIGN}|(?i:parts?|pts?\.))? ?(?=[0-9])"
)
_VOLUME = re.compile(r"(?<![0-9])([0-9]{1,3}),? ?\Z")
_PAGE = re.compile(r"[0-9]{1,3},[0-9]{3}\b")
_REGISTERS = {"C": "C.F.R. §", "F": "Fed. Reg.", "T": "Treas. Reg. §", "U": "U.S.S.G. §"}

_LEVELS = r"(?:\(\w{1,4}\)){0,5}"
_RULE = rf"[0-9]{{1,4}}[A-Za-z]?[0-9]?(?:[.-][0-9]{{1,3}})?{_LEVELS}"
_SECTION = rf"(?:,? ?§§? ?[0-9]{{1,6}}[A-Za-z]?{_LEVELS})?"
# State codes that are cited without a section sign, and their numbers, which are no telephone's and no years.
_STATE_CODES = (
    r"RCW WAC ORS OAR NRS KRS MCL RSA HRS CPLR NYCRR CCR CMR COMAR UCC U\.C\.C\. N\.J\.[SA]\.[AC]\. R\.[CS]\."
    r" O\.C\.G\.A\. A\.R\.S\. C\.R\.S\. K\.S\.A\. Stats?\. Code Ann\. Law"
)
_COMPOUND = (
    r"[0-9]{1,4}[A-Za-z]?(?:[.:-][0-9]{1,5}[A-Za-z]?){1,3}(?<! [0-9]{3}-[0-9]{3})(?<! [0-9]{4}-[0-9]{2})"
)
_SPELT = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thir|fif|twen|for|hundred|thousand)"
    "(?:teen|t?y|een)?"
)
# Each branch opens with a literal, which lets the engine skip ahead to the next candidate.
_FORMS: dict[Kind, re.Pattern[str]] = {
    "regulation": re.compile(
        rf"Fed\. ?R(?:ules?|\.) ?(?:[A-Z][a-z]{{0,6}}\. ?){{1,3}}{_RULE}"
        rf"|Federal Rules? of (?:[A-Z][a-z]{{1,10}} ){{1,2}}{_RULE}|FR(?:CP|E|AP) {_RULE}|Rules? {_RULE}"
        r"|Exec(?:utive|\.) Order (?:No\. ?)?[0-9][0-9,]{1,4}[0-9]|E\.O\. ?[0-9]{4,5}"
        r"|Rev\. ?(?:Rul|Proc)\. ?[0-9]{2,4}-[0-9]{1,4}|Notice [0-9]{4}-[0-9]{1,3}"
        r"|Regulation (?:[A-Z]{1,2}(?:-[A-Z])?\b|\(E[UC]\) (?:No\.? )?[0-9]{1,4}/[0-9]{1,4})"
        r"|Directive (?:\(EU\) )?[0-9]{2,4}/[0-9]{1,4}"
    ),
    "unresolved": re.compile(
        rf"P(?:ub(?:lic|\.)? ?L(?:aw|\.)?|\. ?L\.) ?(?:No\. ?)?[0-9]{{1,3}}- ?[0-9]{{1,4}}{_SECTION}"
        r"|U\. ?S\. ?(?i:Const)\.?,? ?(?i:art|amend|amdt)s?\.? ?[IVXL0-9]{1,6}\b"
        rf"{_SECTION}(?:, cl\. ?[0-9]{{1,2}})?"
        r"|Article [IVX]{1,5}(?:, [Ss]ection [0-9]{1,2},?)? of the (?:U\.S\. |United States )?Constitution"
        rf"|Art(?:icle|\.) [0-9]{{1,4}}[A-Z]?(?:-[0-9]{{1,2}})?{_LEVELS} "
        r"(?:of the [A-Z](?!ontract|greement|ease|ylaws)[A-Za-z]{2,20}|[A-Z]{3,6}\b)"
        r"|H\. ?R\. ?(?:Rep\. ?(?:No\. ?)?)?[0-9]{1,5}(?:-[0-9]{1,4})?|S\. ?Rep\. ?(?:No\. ?)?[0-9-]{1,8}"
        r"|Bill(?:(?<=Senate Bill)|(?<=House Bill)|(?<=Assembly Bill)) [0-9]{1,5}"
        r"|M\. ?G\. ?L\.,? ?ch?\. ?[0-9]{1,3}[A-Z]?\b(?!,? ?§)"
        r"|Code(?<=[a-z] Code)(?<!Zip Code)(?<!States Code)(?<!Status Code)(?<!Error Code)"
        r" (?!(?:19|20)[0-9]{2}\b)[0-9]{3,5}\b(?![.:-][0-9])"
        + "".join(f"|{name} {_COMPOUND}" for name in _STATE_CODES.split())
    ),
}

# These are found by their tails, which are rarer than their first letters.
_DIVISION = re.compile(r" of (?:[Tt]itle [0-9]{1,2}\b|[Tt]itle [a-z-]{3,12}|the [A-Z]\w{2,20})")
_DIVISION_HEAD = re.compile(
    r"(?:(?P<numbered>(?:[Ss]ubc|[Cc])hapter [0-9IVX]{1,4}[A-Z]?)"
    rf"|[Ss]ection(?:[ -](?:and )?{_SPELT}){{1,8}})\Z"
)
_LINK = re.compile(r"uscode/text/([0-9]{1,2})/([0-9]{1,9}[A-Za-z]{0,4}(?:-[0-9]{1,4}[a-z]?)?)")

_NAME_END = re.compile(r" A(?:ct\b(?: of [0-9]{4})?|mendment(?<=(?:st|nd|rd|th) Amendment)\b)")
_NAME = re.compile(
    r"(?<![\w'-])(?!(?:The|This|That|An?|In|Under|See|Such|Said|Each|Any)\b)[A-Z][\w'-]{0,24}+"
    r"(?:,? (?:(?:and|of|for|with|in) )?[A-Z][\w'-]{0,24}+){0,9}+\Z"
)
_PLACE_IN_CODE = re.compile(
    rf"(?!,? (?:and|or|nor|as well as) )[^.;]{{0,50}}?(?:Stat\.[^.;]{{0,30}}?)?[0-9] {CODE}"
)
_CODE_BEFORE = re.compile(rf"{CODE} ?§{{0,2}} ?[0-9][^ ]{{0,20}}(?: et seq\.)?,? \(?(?:the )?\"?\Z")


def find_instruments(page: Page) -> None:
    for match in _REGISTER.finditer(page.text):
        volume = page.behind(_VOLUME, match.start(), 6) if match[0][0] in "CF" else None
        register = (f"{volume[1]} " if volume else "") + _REGISTERS[match[0][0]]
        items = read_sections(page.text, match.end(), plural=is_plural(match["sign"] or ""))
        if register.endswith("Reg.") and (pages := _PAGE.match(page.text, match.end())):
            items = [Item(*pages.span(), pages[0])]
        items[0] = replace(items[0], start=(volume or match).start())
        for item in items:
            if page.is_free(item.start, item.end):
                page.cite(item, Source("regulation", key=f"{register} {item.article}"))
    for kind, pattern in _FORMS.items():
        for match in page.unclaimed(pattern):
            page.add(*match.span(), Source(kind, key=match[0]))
    for tail in page.unclaimed(_DIVISION):
        head = page.behind(_DIVISION_HEAD, tail.start(), 70)
        if head and (head["numbered"] is None or tail[0][-1].isdigit()) and page.is_free(*head.span()):
            page.add(head.start(), tail.end(), Source("unresolved", key=head[0] + tail[0]))
    for link in page.unclaimed(_LINK):
        page.cite(Item(*link.span(), link[2]), title_source(link[1]))


def find_named_acts(page: Page) -> None:
    """Record, once each, the acts that the text never ties to a place in the Code."""
    spans: dict[str, tuple[int, int]] = {}
    accounted_for: set[str] = set()
    reached = 0
    for end in _NAME_END.finditer(page.text):
        floor, reached = reached, end.end()
        if name := page.behind(_NAME, end.start(), 100, floor):
            key, span = name[0] + end[0].partition(" of ")[0], (name.start(), end.end())
            spans.setdefault(key, span)
            if not page.is_free(*span) or (
                key.endswith("Act")
                and (
                    _PLACE_IN_CODE.match(page.text, end.end()) or page.behind(_CODE_BEFORE, name.start(), 50)
                )
            ):
                words = key.split()
                accounted_for.update(" ".join(words[first:]) for first in range(len(words) - 1))
    for key, span in spans.items():
        if key not in accounted_for and page.is_free(*span):
            page.add(*span, Source("unresolved", key=key))
