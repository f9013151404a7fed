"""Many countries have a Civil Code. Telling when an answer may mean another country's."""

import re

from ....core.results.cite import Citation
from .prose import Prose

_IN_KOREAN = """
    독일 일본 프랑스 미국 영국 중국 스위스 오스트리아 대만 북한 베트남 러시아 이탈리아 스페인
    네덜란드 캐나다 호주에서 오스트레일리아 뉴질랜드 태국 필리핀 몽골 인도네시아 말레이시아
    싱가포르 캄보디아 미얀마 홍콩 마카오 우즈베키스탄 카자흐스탄 우크라이나 폴란드 체코 헝가리
    벨기에 포르투갈 그리스 스웨덴 노르웨이 덴마크 핀란드 튀르키예 터키 이스라엘 이집트 브라질
    멕시코 아르헨티나 칠레 유럽 캘리포니아 뉴욕 루이지애나 퀘벡 외국의"""
_IN_UKRAINIAN = r"""
    польщ польськ німеч німецьк ФРН франц росі[їяєй] РФ\b білорус молдов казахст грузі литв литов латві
    естон чехі чеськ словач словац італі іспан румун угор болгар австрі швейцар нідерланд бельгі туреч
    турец вірмен азербайдж узбек ізраїл канад кита[їйє] япон США британ [СУ]РСР"""
_IN_ENGLISH = r"German|Japan|French|France|Chin[ae]|Swiss|Taiwan|North Korea|Pol(?:and|ish)|Russia"
_ABROAD = {
    # A nationality, a language or a restaurant brings no law with it.
    "kr": re.compile(
        rf"(?:{'|'.join(_IN_KOREAN.split())})"
        rf"(?![집인어산계식행]| ?(?:국적|시민|달러|여행|회사|법인))|{_IN_ENGLISH}"
    ),
    "ua": re.compile(rf"\b(?i:{'|'.join(_IN_UKRAINIAN.split())})|{_IN_ENGLISH}"),
}
_AT_HOME = re.compile(r"Україн|КУпАП|КЗпП|대한민국|한국|우리(?:나라)? ")


def perhaps_foreign(law: str, question: str, answer: str, citations: list[Citation]) -> dict[int, str]:
    """Return, by each citation's start, a country that is named before it or in the next sentence.

    A citation is at home if its act is given the home country's name, there or since the other was named.
    """
    if law not in _ABROAD:
        return {}
    asked, countries = _ABROAD[law].search(question), list(_ABROAD[law].finditer(answer))
    prose = Prose(answer, [(one.start, one.end) for one in citations])
    at_home = [one for one in citations if _AT_HOME.search(answer, max(0, one.start - 6), one.end)]
    doubted: dict[int, str] = {}
    for one in citations:
        end = prose.sentence(prose.sentence(one.start)[1])[1]
        country = next((match for match in reversed(countries) if match.start() < end), asked)
        if not country or one.kind != "statute" or one in at_home:
            continue
        since = 0 if country is asked else min(country.start(), one.start)
        if not any(other.act == one.act and since <= other.start < one.start for other in at_home):
            doubted[one.start] = country[0]
    return doubted
