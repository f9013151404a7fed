"""Cases, by reporter, docket number or name.

A reporter is known by its shape and not from a list, so that an invented one is found too.
"""

import re

from ..page import Page, Source
from .sections import WORD

_ABBREVIATION = (
    r"(?:[A-Z][A-Za-z]{0,9}+\.|[A-Z][a-z]{0,4}'[a-z]{1,2}\b|(?:[23]d|[2-9](?:th|nd|rd))\b(?:\.(?= [0-9]))?)"
)
_PLAIN = (
    r"(?:WL|LEXIS|Cranch|Wheat|Wall|Dall|Black|US|Ct|Dist|Supp|F[23]d|F4th|Ohio|Iowa|Utah|Idaho|Alaska|Yale"
    r"|[A-Z]{2,4})\b"
)
_REPORTER = re.compile(
    r"(?P<volume>[0-9](?<![\w$.,/-][0-9])[0-9]{0,3}+) "
    rf"(?P<reporter>(?=[A-Z])(?:(?:{_ABBREVIATION}|{_PLAIN}|&) ?){{1,6}}+(?:\([0-9A-Z][\w. ]{{1,8}}\) )?)"
    r"(?:,? ?(?P<pin>at(?: pages?)?|pages?) )?(?P<page>[0-9]{1,9}+(?![A-Za-z])|_{3,6}|-{2,6})"
)
_NO_REPORTER = re.compile(
    r"(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Nos?|Id|Ibid|Cf|Pp?p|Secs?|Art|Ch|Fig|Vol|Ex|Tr"
    r"|Cir|[AP]\.M|Inc|Co)\."
    r"|[A-Z][a-z]{6,9}\.|(?:AM|PM|USD|AND|OR|TO|OF|[IVX]{2,4})"
)
_NO_CASE = re.compile(r"Stat\.|L\.Rev|L\.J\.|Cong\.|C\.C\.A\.N|L\.P\.R\.A|R\.S\.A|ILCS|Op\.|J\.L\.|Code")
_SPELLINGS = {"US": "U.S.", "F2d": "F.2d", "F3d": "F.3d", "F4th": "F.4th", "Fed.Appx.": "F.App'x"}
_TOKEN = re.compile(r"[^. ]{1,12}\.?")

_WORD = rf"(?!(?:See|In|Cf|But|Under|Compare|Accord|And|The|As|This|That|It|We|Id)\b){WORD}"
_PARTY = rf"{_WORD}(?:(?:,(?= (?:Inc|LL[CP]|Ltd|L\.))| of the| of| for| &| de| ex rel\.)? {_WORD}){{0,7}}+"
_VERSUS = re.compile(
    rf" v(?:s?\.)? (?P<second>{_PARTY})| re(?<=In re) (?P<matter>{_PARTY})| parte(?<=Ex parte) {_PARTY}"
)
_FIRST_PARTY = re.compile(rf"(?<![\w.'-]){_PARTY}\Z")
_BETWEEN = re.compile(
    r"\.?(?: et al\.)? ?,? ?(?:(?:supra|[A-Z][A-Z.]{1,7}), ){0,2}"
    r"(?:[0-9]{1,2} Cir\.,? (?:[0-9]{4}, )?|Nos?\. [\w:-]{1,24}, )?"
)
_DOCKET = re.compile(
    r"(?:Nos?\. ?|Civil Action |Case |Docket )((?:[0-9]:)?[0-9]{2}-(?:[A-Za-z]{2,3}-)?[0-9]{2,6})\b"
)
_NEUTRAL = re.compile(r"20[0-9]{2}-(?:Ohio|[A-Z]{2,4})-[0-9]{1,6}|\[[0-9]{4}\] [A-Z]{2,5} [0-9]{1,5}")


def _reporter_key(reporter: str) -> str:
    """Space a reporter as the Bluebook does: only single capitals and series close up."""
    reporter = re.sub(r"(?<=[0-9]d)\.", "", reporter)
    tight = reporter.replace(" ", "")
    tokens = _TOKEN.findall(_SPELLINGS.get(tight, reporter))
    short = [len(token.rstrip(".")) == 1 or token[0].isdigit() for token in tokens]
    return "".join(
        (" " if index and not (short[index - 1] and short[index]) else "") + token
        for index, token in enumerate(tokens)
    )


def _names(page: Page) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for match in page.unclaimed(_VERSUS):
        if not match["second"]:
            spans.append((match.start() - 2, match.end()))
        elif first := page.behind(_FIRST_PARTY, match.start(), 60):
            spans.append((first.start(), match.end()))
    return spans


def find_cases(page: Page) -> None:
    text = page.text
    names = _names(page)
    name_before: dict[int, str] = {}
    for start, end in names:
        if between := _BETWEEN.match(text, end):
            name_before[between.end()] = text[start:end]
    unclaimed = {start for start in name_before if page.is_free(start, start + 1)}
    first_pages: dict[str, str] = {}
    for match in page.unclaimed(_REPORTER):
        tight = match["reporter"].replace(" ", "")
        if _NO_REPORTER.fullmatch(tight):
            continue
        volume = f"{match['volume']} {_reporter_key(match['reporter'])}"
        if match["pin"]:
            key = first_pages.get(volume)
        else:
            key = first_pages[volume] = f"{volume} {match['page']}"
        kind = "unresolved" if _NO_CASE.search(tight) else "case"
        page.add(*match.span(), Source(kind, key=key, parties=name_before.get(match.start())))
    for match in page.unclaimed(_DOCKET):
        page.add(*match.span(), Source("case", key=match[1], parties=name_before.get(match.start())))
    for match in page.unclaimed(_NEUTRAL):
        page.add(*match.span(), Source("case", key=match[0], parties=name_before.get(match.start())))
    cited = {name_before[start].rstrip(".") for start in unclaimed if not page.is_free(start, start + 1)}
    for start, end in names:
        name = text[start:end].rstrip(".")
        if name not in cited and page.is_free(start, end):
            page.add(start, start + len(name), Source("case", parties=name))
