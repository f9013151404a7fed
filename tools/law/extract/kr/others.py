"""Korean case law and notices, and acts that are cited without an article."""

import re

from ..page import Page, Source
from .acts import Acts
from .articles import COMMON_NOUN

_CASE_TYPE = (
    r"재?(?:헌[가나다라마바사아]|(?:가|고|구|드|느|회|하|개)[합단소정약회]|[다마타]카|카[가-힣]{1,2}"
    r"|타[경채기]|[감전치보][도노고]|초[기재적보]"
    r"|항[원당]|[민형행]상|[민형]공|[다도두누나노구후허마모므르스브그라로루무부수우오추카초즈으흐아머차트러크푸])"
)
_CASE = re.compile(
    rf"(?<![0-9.,])(?P<year>(?:19|20|42)[0-9]{{2}}|[4-9][0-9])(?P<space> ?)(?P<type>{_CASE_TYPE}) ?"
    r"(?P<serial>[0-9]{1,7}+)"
    r"(?P<joined>(?: ?[,·] ?[0-9]{1,7}+(?![.가-힣])){0,10})(?P<noun> ?(?:전원합의체 )?(?:판결|결정))?"
)
_UNNUMBERED = re.compile(
    r"(?:대법원|헌법재판소|헌재|(?<![가-힣])[가-힣]{2,6}"
    r"(?:법원|고법|지법)) ?[0-9]{4}[.년] ?[0-9]{1,2}[.월] ?[0-9]{1,2}[.일]?"
    r" ?(?:전원합의체 )?(?:선고|자|판결|결정)"
    r"(?P<rest> ?[0-9]{2,4} ?[가-힣]{1,4} ?[0-9]{1,7})?"
)
_NOTICE = re.compile(
    r"(?<![가-힣])[가-힣]{0,12} ?(?:고시|훈령|예규|대통령령|총리령|부령) ?제 ?[0-9]{1,5}(?:-[0-9]{1,4})?호"
    r"|법률 ?제 ?[0-9]{1,5}호(?![로에),]| ?부칙)"
)
_NAME_END = re.compile(
    r"(?:법|법률|령|규칙)[」』]|관한 ?(?:법률|특별법|특례법)(?![」』]|[가-힣]{3})|특별법(?![」』])"
    r"|(?<=[가-힣]{4})(?P<bare>법)(?=에 ?(?:따|의[하해한거])|상[ 의]|[은이] |을 위반| 위반)"
    r"|(?<=[법률] )(?:부칙|별표|제[0-9]{1,2}[편장절])"
)
# Articles that are spelt out or lack their "조", and so cannot be read with certainty.
_LOOSE = re.compile(
    r"제(?<![가-힣]제) ?[일이삼사오육칠팔구십백천一二三四五六七八九十百千]{1,8} ?조(?![직합정사])"
    r"|(?:[민형행]소|민집) ?[0-9]{1,9} ?조"
    r"|(?:(?<=[0-9]조, )|(?P<named>(?<=법 )))(?:제 ?)?[0-9]{1,9}+"
    r"(?![가-힣%]|[.,-] ?[0-9]| [0-9조항호가나다도두누])"
)


def find_others(page: Page, acts: Acts, cited: set[str | None]) -> None:
    """`cited` holds the acts of which an article was cited."""
    for match in page.unclaimed(_CASE):
        if not match["space"] or match["noun"] or len(match["year"]) == 4:
            key = match["year"] + match["type"] + match["serial"]
            page.add(match.start(), match.end("serial"), Source("case", key=key))
    for match in page.unclaimed(_UNNUMBERED):
        numbered = not page.is_free(match.end(), match.end() + 3) and match[0].endswith(("선고", "자"))
        if match["rest"] or not numbered:
            page.add(*match.span(), Source("case", key=(match["rest"] or "").replace(" ", "") or None))
    for match in page.unclaimed(_NOTICE):
        page.add(
            match.start() + match[0].startswith(" "), match.end(), Source("regulation", key=match[0].strip())
        )
    for match in page.unclaimed(_NAME_END):
        division = match[0][0] in "부별제"
        name = acts.before(match.start() if division else match.end(), 0)
        if not name or not (act := name.source.act) or not page.is_free(name.start, match.end()):
            continue
        if match["bare"] and COMMON_NOUN.search(act):
            continue
        if division or not (act in cited or name.source.inferred or acts.knows(act)):
            cited.add(act)
            kind = "regulation" if name.source.kind == "regulation" else "unresolved"
            page.add(name.start, match.end(), Source(kind, key=act))
    for match in page.unclaimed(_LOOSE):
        name = None if match["named"] is None else acts.before(match.start(), 0)
        if match["named"] is None or (name and acts.knows(name.source.act or "")):
            start = name.start if name and page.is_free(name.start, match.start()) else match.start()
            page.add(start, match.end(), Source("unresolved"))
