"""What the check of a document lets pass, and an answer that is to be vouched for may not contain."""

import re

from .prose import BLANK, Span

# A model is told to open with these words when it cannot answer.
DECLINED = "NO BASIS"

_REFUSALS = (
    rf"\A\W*{DECLINED.replace(' ', '[ _-]?')}\b",
    r"\b(?:I|we)(?: am| are|['’]m|['’]re)? (?:can ?not|can['’]t|unable to|not able to|could(?: not|n['’]t)"
    r"|(?:do not|don['’]t) (?:know|have)|won['’]t|must decline)(?! \w+ (?:you )?(?:\w+ )?legal advice)",
    r"\b(?:cannot|can['’]t) be answered|\bno basis (?:for an answer|to answer)",
    r"\b(?:do|does)(?: not|n['’]t) (?:answer|address|bear on) (?:th\w+|your) question",
    r"\bnone of the(?:se)? (?:\w+ )?(?:provisions|sections|articles)",
    r"\bне (?:(?:з?можу|можемо|знаю|могу)\b|маю (?:змоги|достат|інформ))|\bя не знайш",
    r"неможливо (?:відповісти|(?:на)?дати відповід)|не (?:да[єю]т?ь?|міст[ия]ть) відповіді",
    r"немає? (?:\w+ )?(?:підстав|даних|інформації) для відповіді",
    r"(?:답변?|대답)[을를]? ?(?:해 ?)?(?:드릴|할|드리기|하기|제공할)"
    r"(?:가| 수[가는]?)? ?(?:없습|없어요|어렵습|곤란합)",
    r"(?:근거|조문|규정)[을를] 찾(?:을 수 없습|지 못[했하]였?습)|모르겠(?:습니다|어요)",
    r"질문[과에]는? (?:무관|관련이 없|관계가 없)",
)
_REFUSAL = re.compile("|".join(_REFUSALS), re.IGNORECASE)

_NUMBER = r"(?<![\w.,])(?<![\w.,]-)\d++(?:[/-]\d++)*+"
_YEAR = r"(?:19|20)\d\d"
_UNITS = """
    рок рік р\\. дн ден доб діб міс тиж год гр[ни] відс неопод прожит розмір мінім
    кален робоч осіб тис млн
    січ лют бер кві тра чер лип сер вер жов лис гру
    year month week day hour percent dollar or [년월일세원명]"""
_NO_QUANTITY = rf"(?![.,:]\d| ?%|\) \w|-?[^\W\d]| (?:{'|'.join(_UNITS.split())}))"
_AUTHORITY = (
    r"(?i:(?<![방불위적])법|법률|조문|조항|판결|판례|결정|\b(?:кодекс\w*|закон\w*|статт\w+|постанов\w+|КМУ|[ЦКГСЗ]П?К"
    r"|КАС|КЗпП|КУпАП|code|act|statute|provision|paragraph|art|article|(?<!['’])ss?))(?: України)?"
)
_COURT = r"(?:헌법재판소|헌재|[가-힣]{1,4}법원|(?:Верховн|Конституційн)\w+ Суд\w*|ЄСПЛ|Supreme Court|Circuit)"
_NO_CITATION = rf"(?![^\n{BLANK}]{{0,40}}{BLANK})"
_REFERENCES = (
    # A number beside an authority's name, or at the end of a list of citations
    rf"{_AUTHORITY}(?:[ ,:|(#№]|\.(?! \d+\. )){{1,4}}"
    rf"(?:No\.? ?|art\.? ?)?(?!{_YEAR}\b){_NUMBER}{_NO_QUANTITY}",
    rf"{BLANK} ?(?:[,;/&]|and|or|та|і|및) ?{_NUMBER}(?=\s*(?:[,;)]|\.(?!\s?\d)|\Z|판결))",
    r"(?<![\d,.제])(?<!제 )\d+ ?조(?! ?(?:원|달러|[\d,]+ ?[천백]?억)|[각건정사치합])|제 ?[^\D0-9]+ ?조",
    r"\b(?i:ст\.|статт\w+) ?[IVXLCІХ]+\b|\bTitle [IVX]+\b",
    # A decision that is known only by its court and date, or by a party
    rf"{_COURT}[^\n.{BLANK}\d]{{0,24}}(?:\d\d?\.\d\d\.)?{_YEAR}(?!\d){_NO_CITATION}",
    rf"{_YEAR}(?:년| року)?[^\n.{BLANK}]{{0,8}}{_COURT}{_NO_CITATION}",
    r"법원 ?\d{2,4} [가-힣]{1,2} \d{2,}(?![\d가-힣])",
    r"\b[A-Z]\w+ (?:vs?\.?|versus) [A-Z]\w+|\b[Tt]he [A-Z]\w+ (?:case|decision|ruling)\b",
    rf"\b[A-Z][a-z]+[*_]* \({_YEAR}\)|\bсправ[аіи] [А-ЯІЇЄ][а-яіїєґ]+",
    r"(?<=\w )[А-ЯІЇЄ]\w+ проти [А-ЯІЇЄ]\w+",
    # Instruments that are not statutes, and links
    r"\b(?:Конвенці|Директив|Регламент)\w+|\bзатверджен\w+ (?:наказом|постановою|указом)|시행(?:령|규칙)",
    r"\bRestatement\b|\b(?:Notice|Circular|Bulletin|Ruling|Memorandum) (?:[A-Z]+ )?\d[\w-]*",
    r"https?://[^\s)]+",
)
_LOOSE = re.compile("|".join(_REFERENCES))


def refusal(prose: str) -> str | None:
    """Return the words by which an answer declines to answer."""
    found = _REFUSAL.search(prose)
    return found[0].strip() if found else None


def loose_references(prose: str) -> list[Span]:
    """What looks like a reference to an authority, in an answer whose citations are blanked."""
    return [(match.start() + match[0].startswith(BLANK), match.end()) for match in _LOOSE.finditer(prose)]
