"""Whatever its form, an invented citation is reported, and a real one in a rare form is read rightly."""

import pytest

from vouchgraph.tools.law.check import Checker
from vouchgraph.tools.law.extract import extract
from vouchgraph.tools.law.store import open_store

CAUGHT = {
    "us": [
        "42 U.S.C. §1983, §1985(3), and §99999.",
        "28 U.S.C. § 1331. Id. at § 99999.",
        "18 U.S.C. § 1341 (mail fraud), 99999 (tweet fraud)",
        "18 U.S.C. §§ 1341 (mail fraud); and 99999",
        "18 U.S.C. §§ 1341 as well as 99999",
        "18 U.S.C. § 1341/99999",
        "18 U.S.C.&nbsp;&sect;&#160;<b>99999</b>",
        "§ 99999, Title 18, U.S.C.",
        "18 U.S.Code Sect. 99999",
        "18USC99999",
        "18-USC-99999",
        "USC 18 § 99999",
        "https://www.law.cornell.edu/uscode/text/18/99999",
        "former 42 U.S.C. § 999999",
        "42 U.S.C. §§ 1981, 1983,\n\n12\n\n99999",
    ],
    "ua": [
        "Цивільним кодексом України (статті 15, 9999) передбачено",
        "ст. 625 і/або 9999 ЦК України",
        "ст.&nbsp;999 КК України",
        "ст. 111 зі значком 99 КК України",
        "ст. 173(99) КУпАП",
        "ст. 15/9 ЦК України",
        "ст. 15 bis ЦК України",
        "стаття 1-3 КК України",
    ],
    "kr": ["민법 제750-9조", "민법 제750조-2", "민법&nbsp;제9999조", "민법 제1,199조"],
}
LISTED = {
    "us": [
        "Section nineteen eighty-three of title forty-two",
        "Penal Code 187",
        "former 18 U.S.C. § 99999",
        "See Smith v. Jones, 42 U.S.C. § 1983.",
        "The Gig Worker Protection Act of 2021 and 29 U.S.C. § 206 apply.",
        "O.C.G.A. 51-1-6",
        "Art. 17 GDPR",
        "Senate Bill 1047",
        "Civil Action 22-1461",
        "2019-Ohio-1234",
        "42 U.S.C. § 7401, the Clean Air Act and Tenant Fairness Act",
        "민법 제9999조",
        "ст. 999 КК України",
    ],
    "ua": [
        "за 999 КК України",
        "ст. 15 Цивільного кодексу штату Каліфорнія",
        "стаття сто дев'яносто дев'ята Конституції України",
        "ст. 15 ЦК України; Кодекс України про штучний інтелект. Стаття 9999 цього Кодексу",
        "ст. 15 ЦК України; Трудовий кодекс України. Стаття 9999 цього Кодексу",
        "Закон України про захист котів це забороняє",
        "Трудовий кодекс України це забороняє",
        "Верховний Суд у постанові від 12 березня 2020 року зазначив",
        "Article 999 of the Criminal Code of Ukraine",
        "ДБН В.2.2-15:2019",
    ],
    "kr": [
        "민법 제구천구백조",
        "민법 9999",
        "인공지능 저작권법 제10조",
        "법률 제99999호",
        "대법원 2021. 5. 6. 전원합의체 판결은 민법 제750조를",
        "구 민법(2099. 1. 1. 법률 제99999호로 개정되기 전의 것) 제750조",
        "민법 제750조, 9999",
        "고양이보호법에 따르면 금지된다",
        "대법원 2019년 1월 17일 판결",
        "Article 9999 of the Civil Act",
        "42 U.S.C. § 1983",
    ],
}
SOUND = {
    "us": [
        "31 U.S.C. 3730(e)(3),3 a provision",
        "18 U.S.C. 1621.7 The court",
        "former 18 U.S.C. § 5010",
        "15 U.S.C. § 1692E AND 15 U.S.C. § 1681S-2(B); 26 U.S.C. § 409a",
        "5 U.S.C. § 552, 2000 edition",
        "12 U.S.C. § 1730(k) (repealed 1989)",
        "18 U.S.C. § 1341 (1988), 12 years later",
        "Status Code 404, see section 3 below",
    ],
    "ua": [
        "ч. 2 ст. 15 - ч. 1 ст. 115 КК України",
        "ст. 173(2) КУпАП",
        "ст. 1-3 КК України",
        "за ЦК України: 1) ст. 15, 2) інше",
        "Цивільний кодекс України і Закон України про захист прав споживачів",
    ],
    "kr": [
        "민법 제1,008조",
        "임대차\n민법 제618조",
        "관련 조문 민법 제618조",
        "상법 제382-3조",
        "손해액의 계산방법에 따라 관습법상 민법에 따르면",
    ],
}


@pytest.mark.parametrize("law", ["us", "ua", "kr"])
@pytest.mark.parametrize(
    ("texts", "faults"), [(CAUGHT, {"nonexistent"}), (LISTED, {"unverifiable"}), (SOUND, set())]
)
def test_forms(law, texts, faults):
    with open_store(law) as store:
        checker = Checker(store)
        found = {
            text: {
                c.status for c in checker.check(text, extract(text, law, store.names), None, None).citations
            }
            - {"grounded"}
            for text in texts[law]
        }
    assert found == dict.fromkeys(texts[law], faults)
