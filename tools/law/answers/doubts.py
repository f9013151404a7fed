"""What the check of a document lets pass, and an answer that is to be vouched for may not contain."""

import re

from ....core.results.cite import Citation
from .prose import BLANK, Prose, Span

# A model is told to open with these words when it cannot answer.
DECLINED = "NO BASIS"

_REFUSAL = re.compile(
    rf"\A\W*{DECLINED.replace(' ', '[ _-]?')}\b"
    r"|\b(?:I|we)(?: am| are|['’]m|['’]re)? (?:can ?not|can['’]t|unable to|not able to"
    r"|(?:do not|don['’]t) (?:know|have)"
    r"|could(?: not|n['’]t)|won['’]t|must decline)"
    r"|\b(?:cannot|can['’]t) be answered|\bno basis (?:for an answer|to answer|in the)"
    r"|\b(?:do|does)(?: not|n['’]t) (?:answer|address|bear on) (?:th\w+|your) question"
    r"|\bnone of the(?:se)? (?:\w+ )?(?:provisions|sections|articles)"
    r"|\bне (?:(?:з?можу|можемо|знаю)\b|маю (?:змоги|достат|інформ))|\bя не знайш"
    r"|неможливо (?:відповісти|(?:на)?дати відповід)"
    r"|немає? (?:\w+ )?(?:підстав|даних|інформації) для відповіді|не (?:да[єю]т?ь?|міст[ия]ть) відповіді"
    r"|\bне могу\b"
    r"|(?:답변?|대답)[을를]? ?(?:해 ?)?(?:드릴|할|드리기|하기|제공할)(?:가| 수[가는]?)? ?(?:없|어렵|곤란)"
    r"|(?:근거|조문|규정)[을를] 찾(?:을 수 없|지 못)|모르겠|질문[과에](?:는)? (?:무관|관련이 없|관계가 없)",
    re.IGNORECASE,
)

_NUMBER = r"(?<![\w.,])(?<![\w.,]-)\d++(?:[/-]\d++)*+"
_NO_QUANTITY = (
    r"(?![.,]\d| ?%|[.)] \w|[가-힣]|-?[^\W\d]"
    r"| (?:рок|рік|р\.|дн|ден|доб|діб|міс|тиж|год|гр[ни]|відс|неопод|прожит|розмір"
    r"|мінім|кален|робоч|осіб|тис|млн"
    r"|січ|лют|бер|кві|тра|чер|лип|сер|вер|жов|лис|гру"
    r"|year|month|week|day|hour|percent|dollar|or more|[년월일세원명]))"
)
_AUTHORITY = (
    r"(?:법|법률|조문|조항|판결|판례|결정|\b(?:кодекс\w*|закон\w*|статт\w+|постанов\w+|КМУ|[ЦКГСЗ]П?К|КАС|КЗпП|КУпАП"
    r"|code|act|statute|provision|paragraph|art|article|s|ss))(?: України)?"
)
_LOOSE = re.compile(
    rf"{_AUTHORITY}[\s.,:|(#№]{{1,4}}(?:No\.? ?|art\.? ?)?(?!(?:19|20)\d\d\b){_NUMBER}{_NO_QUANTITY}"
    rf"|{BLANK}\s*(?:[,;/&]|and|or|та|і|및)\s*{_NUMBER}(?=\s*(?:[,;)]|\.(?!\s?\d)|\Z|판결))"
    r"|(?<![\d,.제])(?<!제 )\d+ ?조(?! ?(?:원|달러|[\d,]+ ?[천백]?억)|[각건정사치합])|제 ?[^\D0-9]+ ?조"
    r"|(?:대법원|헌법재판소|법원) ?(?:판결|결정)? ?\(? ?\d{2,4} ?"
    r"(?:\. ?\d\d?\. ?\d\d?(?![\d. ]*(?:선고|자)? ?\x00)|[가-힣]{1,2} \d{2,}(?![\d가-힣]))"
    r"|\b(?:ст\.|статт\w+) ?(?-i:[IVXLCІХ]+)\b"
    r"|(?-i:\b[A-Z]\w+ (?:vs?\.?|versus) [A-Z]\w+|\bTitle [IVX]+\b"
    r"|\b[Tt]he [A-Z]\w+ (?:case|decision|ruling)\b"
    r"|\bсправ[аіи] [А-ЯІЇЄ][а-яіїєґ]+|\b(?:Конвенці|Директив|Регламент)\w+)|\S*시행(?:령|규칙)",
    re.IGNORECASE,
)

_ABROAD = {
    "kr": re.compile(
        r"독일|일본|프랑스|미국|영국|중국|스위스|오스트리아|대만|북한|베트남|러시아"
        r"|이탈리아|스페인|네덜란드|캐나다|호주에서"
        r"|태국|필리핀|몽골|외국의|\b(?:German|Japan|French|France|Chin[ae]|Swiss|Taiwan|North Korea)"
    ),
    "ua": re.compile(
        r"(?i)\b(?:польщ|польськ|німеч|німецьк|франц|росі[їяєй]|РФ\b|білорус|молдов|казахст"
        r"|грузі|литв|литов|латві|чехі|чеськ"
        r"|італі|іспан|румун|угор|США|британ|[СУ]РСР|Pol(?:and|ish)|German|Russia|French|France)"
    ),
}
_AT_HOME = re.compile(r"Україн|КУпАП|КЗпП|대한민국|한국|우리(?:나라)? ")


def refusal(prose: str) -> str | None:
    """Return the words by which an answer declines to answer."""
    found = _REFUSAL.search(prose)
    return found[0].strip() if found else None


def loose_references(prose: str) -> list[Span]:
    """What looks like a reference to an authority, in an answer whose citations are blanked."""
    return [(match.start() + match[0].startswith(BLANK), match.end()) for match in _LOOSE.finditer(prose)]


def perhaps_foreign(law: str, question: str, answer: str, citations: list[Citation]) -> dict[int, str]:
    """Return, by each citation's start, a country that is spoken of and whose code it could mean.

    A citation is at home if its act is given the home country's name, there or since the other was named.
    """
    if law not in _ABROAD:
        return {}
    asked, countries = _ABROAD[law].search(question), list(_ABROAD[law].finditer(answer))
    prose = Prose(answer, [(one.start, one.end) for one in citations])
    at_home = [one for one in citations if _AT_HOME.search(answer, max(0, one.start - 6), one.end)]
    doubted: dict[int, str] = {}
    for one in citations:
        end = prose.sentence(one.start)[1]
        country = next((match for match in reversed(countries) if match.start() < end), asked)
        if not country or one.kind != "statute" or one in at_home:
            continue
        since = 0 if country is asked else country.start()
        if not any(other.act == one.act and since <= other.start < end for other in at_home):
            doubted[one.start] = country[0]
    return doubted
