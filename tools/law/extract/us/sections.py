"""Reading a list of section numbers: "1961-64, 1341 and 2000e-3(a) et seq."."""

import re
from itertools import takewhile

from ..page import Item

# A capitalised word of a name. Only an abbreviation keeps its stop, so that a name ends with its sentence.
WORD = r"(?:(?:[A-Z]\.){1,5}+|(?!(?:Act|Code|Law|Court)\.)[A-Z][a-z]{1,6}+\.|[A-Z][\w'&-]{0,24}+)"
SIGN = r"(?:§ ?§?|(?i:sections?|sect?s?\.?|ss?\.)(?= ?[0-9§])(?: ?§§?)?)"

_PIECE = r"[0-9]{1,9}+(?:[A-Z][0-9](?=\.[0-9])|(?!U\.?S\.?C|[A-Z][a-z])[A-Za-z]{1,4}+(?![A-Za-z]))?+"
_NEXT_CITATION = (
    r"[,-]? ?(?:U\.? ?S\b|USC|C\.? ?F\.? ?R|United States Code|WL )| (?:[A-Z][A-Za-z']{0,8}\. ?){1,4}[0-9§]"
)
_NUMBER = (
    rf"{_PIECE}(?:[.:][0-9]{{1,5}}+[A-Za-z]?(?![A-Za-z])|(?: ?- ?(?={_PIECE}(?!{_NEXT_CITATION})){_PIECE})"
    r"|-[A-Z]\b|(?<=[a-z])-[b-z]\b){0,4}+"
)
_LEVEL = r"\((?:[a-z]{1,3}|[ivxl]{3,6}|[A-Z]{1,2}|[IVXL]{3,6}|[0-9]{1,3}-?[A-Za-z]?) ?\)"
_PART = rf"{_LEVEL}(?:(?:,? (?:and|or|through|to|&) | ?[-,]? ?){_LEVEL}){{0,20}}+"
_ITEM = re.compile(
    rf"(?P<number>{_NUMBER})(?: ?(?P<part>{_PART}))?"
    rf"(?:(?: (?:to|through|thru) (?:§ ?|section )?| ?- ?)(?P<last>-?{_NUMBER})(?!{_NEXT_CITATION})"
    rf"(?:{_PART})?)?"
    r"(?:,? et\.? seq\b\.?)?(?P<note>,? \(?(?:note|nt\.?)\b(?! (?:that|how|the|[0-9]))s?(?:(?<=\(note)\))?)?"
)
_SEPARATOR = re.compile(
    r"(?:\^[0-9]{1,3})?(?P<gloss> \([^()§]{3,80}\))?(?:,? (?:and/or|and|or|&|as well as) |, ?"
    r"|/(?=[0-9]{3})|(?P<semicolon>; (?:and |or )?))"
    r"(?=[0-9])"
)
_NO_SECTION = re.compile(
    rf"{_NEXT_CITATION}|,000|%|/|(?: [A-Z][a-z]{{1,12}}){{1,2}} [0-9]|(?<=[0-9](?:st|nd|rd|th)) "
    r"|(?<=[23]d) (?:ed|Cir|Cong)"
    r"|(?<=19[0-9]{2}|20[0-9]{2}) (?:ed\.|(?:edition|version|rule|revision|Act)s?\b)"
    r"| (?:percent|(?:year|month|week|day|hour|count|other|time|gram|kilogram|dollar|amendment)s?|million)\b"
)
_PROSE = re.compile(r" (?!and |or )[A-Za-z]")

# Sections such as 42 U.S.C. 5714-21, which read like the short form of a range (5714 to 5721).
_HYPHENATED = {"5714", "1701"}


def _digits(piece: str) -> str:
    return "".join(takewhile(str.isdigit, piece))


def _ends(number: str) -> tuple[str, str | None]:
    """Tell a range from a section with a hyphen in its number, whose suffix is smaller than its stem."""
    pieces = number.split("-")
    stem = _digits(pieces[0])
    for index, piece in enumerate(pieces[1:], 1):
        digits = _digits(piece)
        if digits and int(digits) >= int(stem) and (stem == pieces[0] or len(stem) > 1):
            return "-".join(pieces[:index]), "-".join(pieces[index:])
    if len(pieces) == 2 and pieces[1].isalpha() and pieces[1].islower():
        return pieces[0], stem + pieces[1]
    if len(pieces) == 2 and stem == pieces[0] and stem not in _HYPHENATED:
        digits = _digits(pieces[1])
        if 2 <= len(digits) < len(stem) and digits > stem[-len(digits) :]:
            return stem, stem[: -len(digits)] + pieces[1]
    return number, None


def _item(match: re.Match[str]) -> Item:
    article, last = _ends(match["number"].replace(" ", ""))
    if written := match["last"]:
        written = written.replace(" ", "")
        if written.startswith("-"):
            last = article.partition("-")[0] + written
        elif int(_digits(written)) >= int(_digits(article)):
            last = written
        else:
            last = _ends(f"{article}-{written}")[1]
    return Item(match.start(), match.end(), article + " note" * bool(match["note"]), last, match["part"])


def read_sections(text: str, position: int, *, plural: bool) -> list[Item]:
    """Read the list at `position`. After a singular sign, a further item must look like a section."""
    items: list[Item] = []
    distant = False
    while match := _ITEM.match(text, position):
        if items:
            end = match.end()
            if not match["part"] and _NO_SECTION.match(text, match.end("number")):
                break
            # In plain text, a footnote's mark follows a comma with no space.
            doubtful = not plural or text[position - 1] == ","
            if doubtful and end - position < 3 and _PROSE.match(text, end):
                break
            if distant and (end - position < 3 or _PROSE.match(text, end)):
                break
        items.append(_item(match))
        separator = _SEPARATOR.match(text, match.end())
        if not separator:
            break
        distant = not plural and bool(separator["gloss"] or separator["semicolon"])
        position = separator.end()
    return items


def is_plural(sign: str) -> bool:
    return sign.count("§") > 1 or sign.lower().startswith(("sections", "secs", "sects", "ss"))
