"""Each way in which a wrong answer could be `verified`, and the sound answers that look like them."""

import pytest

from vouchgraph.tools.voting.verdict import decide

SOUND = {
    "us": "Yes, the deposit is due back under 42 U.S.C. § 1981.",
    "ua": "Так, заставу слід повернути за ст. 759 Цивільного кодексу України.",
    "kr": "민법 제618조에 따라 보증금을 돌려주어야 합니다.",
}
TRUE = {
    "us": "shall return the tenant’s deposit within 15 days",
    "ua": "зобов’язаний повернути наймачеві заставу після закінчення",
    "kr": "임대차가 끝나면 임차인에게 보증금을 반환하여야 한다",
}
FALSE = {
    "us": "shall return the tenant’s deposit with interest",
    "ua": "зобов’язаний повернути наймачеві заставу з відсотками",
    "kr": "임대차가 끝나면 임차인에게 이자를 반환하여야 한다",
}
SAYS = {
    "us": "42 U.S.C. § 1981 says:",
    "ua": "Стаття 759 ЦК України каже:",
    "kr": "민법 제618조는 이렇게 정합니다:",
}
MARKS = [
    *(
        f" {pair[0]}%s{pair[1]}"
        for pair in ('""', "“”", "„“", "„”", "«»", "»«", "‹›", "‘’", "''", "‚‘", "「」", "『』")
    ),
    *(f" {pair[0]}%s{pair[1]}" for pair in ("｢｣", "《》", "〈〉", "＂＂", "〝〞", "❝❞", "``", "””", '“"')),
    *(
        " ``%s''",
        " <<%s>>",
        " &quot;%s&quot;",
        " &laquo;%s&raquo;",
        " <q>%s</q>",
        ' **"%s"**',
        ' "*%s*"',
        '"%s"',
        ' "%s',
        " «%s",
    ),
    *(
        "\n\n> %s",
        "\n- > %s",
        "\n1. > %s",
        "\n>\n%s",
        "\n\n    %s",
        " *%s*",
        "\n> “%s”\n",
        "\n```\n%s\n```",
        "\n<blockquote>%s</blockquote>",
    ),
]


def verdict(found):
    return decide(found.evidence)[0]


@pytest.mark.parametrize("law", SOUND)
def test_a_quotation_is_checked_in_every_kind_of_marks(check, law):
    for words, expected in ((TRUE, "grounded"), (FALSE, "misquoted")):
        found = {
            marks: [q.status for q in check(law, SAYS[law] + marks % words[law]).quotations]
            for marks in MARKS
        }
        assert found == {marks: [expected] for marks in MARKS}


VERIFIED = {
    "us": [
        'Under 42 U.S.C. § 1981 a landlord may not "keep the deposit for ordinary wear". Subsection (a) gives 15 days.',
        'Yes, by 42 U.S.C. § 1981, as in the \'90s. It is called a "security deposit". I cannot give legal advice.',
        'A landlord must "return the tenant\'s deposit" (42 U.S.C. § 1981), and it is "unlawful for a landlord to demand" more (42 U.S.C. § 1982).',
        '42 U.S.C. § 1981 says "shall return the tenant\'s deposit", and 42 U.S.C. § 1982 says "It is unlawful for a landlord".',
        '"[a] landlord shall return . . . within 15 days." 42 U.S.C. § 1981(a).',
        '42 U.S.C. § 1981(b) bars keeping it "except as section 99999 of this title allows".',
        '42 U.S.C. § 1983 says a tenant "whose deposit the landlord does not return" has a claim.',
        "The tenants' money isn't the landlord's: see `42 U.S.C. § 1981`. It is due in 15 days, or 2 weeks and a day.",
        'Yes, by 42 U.S.C. § 1981.\n\nYour "lease ends" when its term does.',
        "> A landlord shall return the tenant's deposit\n> — 42 U.S.C. § 1981\n\nSo yes.",
        "Yes, by 42 U.S.C. § 1981. See *Roe v. Poe*, 1 F.3d 2 (1st Cir. 2010).",
        "Yes: 42 U.S.C. § 1983(c) gives a claim.",
    ],
    "ua": [
        "Так (ст. 759 ЦК України). Частина друга цієї статті діє і для ТОВ «Ромашка», якщо поліція не знайшла його.",
        "Частина друга статті 759 ЦК України: наймодавець «не може утримати заставу за звичайне зношення».",
        "Застава «не може перевищувати плати наймача за два місяці» (ч. 1 ст. 760 Цивільного кодексу України).",
        "Так, за ст. 759 ЦК України, 15 днів. Закон України «Про захист прав споживачів» тут ні до чого.",
        "Наймодавці не можуть її утримати (ст. 759 ЦК України), хоч і не знають цього.",
        "Громадянин Польщі теж має це право за ст. 759 Цивільного кодексу України.",
    ],
    "kr": [
        "민법 제619조(보증금의 한도)가 적용됩니다.\n\n## 해결 방법\n\n1. **내용증명**을 보냅니다. 주소를 모르겠다면 중국집에 물어보세요.",
        "민법 제618조 제1항은 반환을, 제2항은 이른바 '원상회복'을 정합니다.",
        "「민법」 제618조 제2항은 '통상의 마모를 이유로 보증금을 공제할 수 없다'고 정합니다.",
        '임대인은 "보증금을 반환 하여야 한다"(민법 제618조 제1항). 대법원 2010. 5. 6. 선고 2009다1 판결도 같습니다.',
        '민법 제618조는 "반환하여야 한다. 임대인은 통상의 마모"라고 합니다. 보증금이 1조 원이어도 같습니다.',
        "미국 국적의 임차인에게도 대한민국 민법 제618조가 적용됩니다.",
    ],
}
FAILED = {
    "us": [
        "See also 42 U.S.C. § 99999.",
        "See also 42 U.S.C. § 1973.",
        '42 U.S.C. § 1981 says "a deposit of more than two months\' rent".',
        '42 U.S.C. § 1982 says "shall return the tenant\'s deposit", and 42 U.S.C. § 1981 says "It is unlawful for a landlord".',
        '42 U.S.C. § 1981 says "5 days after the lease ends".',
        '42 U.S.C. § 1981 says "deposit within 1.5 days after the lease".',
        '42 U.S.C. § 1982 says it is "lawful for a landlord to demand".',
        '42 U.S.C. § 1981 says "after the lease ends … shall return the tenant\'s deposit".',
        '42 U.S.C. § 1981 says "A landlord shall "never" return the tenant\'s deposit".',
        "42 U.S.C. § 1982 says 'more than two months' wages may be demanded'.",
        '42 U.S.C. § 1981 says "A landlord shall return the tenant\'s deposit.\n\nHe shall also pay interest."',
        '42 U.S.C. § 1981 says "as 42 U.S.C. § 1982 provides, all is forfeit".',
    ],
    "ua": [
        "Стаття 760 ЦК України каже: «не може утримати заставу за звичайне зношення».",
        "Див. ст. 759 «Право наймача на потрійну заставу» ЦК України.",
        "Див. ст. 283 Господарського кодексу України.",
    ],
    "kr": [
        '민법 제619조는 "임차인에게 보증금을 반환하여야 한다"고 합니다.',
        "민법 제618조의9도 같습니다.",
    ],
}
REVIEW = {
    "us": [
        '42 U.S.C. § 1981 says "A landlord shall … keep the deposit for ordinary wear".',
        '42 U.S.C. § 1981 says a landlord may "keep the deposit for ordinary wear".',
        "Subsection (z) triples it.",
        "See 42 U.S.C. § 1981(b)(a).",
        "The Supreme Court held so in *Henderson* (2019).",
        "HUD Notice PIH 2019-99 agrees.",
        "See Restatement (Third) of Deposits.",
        "See [42 U.S.C. § 1981](https://example.org/42/99999).",
        "So held Smith v. Jones, 999 F.3d 1 (1st Cir. 2020).",
        "So held Smith vs Jones.",
        "So held the Smith decision.",
        "See also 24 C.F.R. § 5.1.",
        "See also Cal. Civ. Code § 1950.5.",
        "See also s. 99999.",
        "See also Title XIX.",
        "See 42 U.S.C. § 1981(z).",
        "The former 42 U.S.C. § 1973 agrees.",
        '42 U.S.C. § 1983 says a tenant "may recover three times the deposit".',
        '42 U.S.C. § 1986 says "a landlord must pay interest".',
        '42 U.S.C. § 1982, unlike 42 U.S.C. § 1981, says "shall return the tenant\'s deposit".',
        '42 U.S.C. § 1982 says "shall return the tenant\'s deposit" (42 U.S.C. § 1981).',
        'It says "a landlord must pay interest".',
        'Under 42 U.S.C. § 1981 it is "ten days".',
        "42 U.S.C. § 1981 says the landlord may keep it all”.",
        "However, I cannot answer your question.",
        "None of these provisions applies to you.",
    ],
    "ua": [
        "Стаття 759 ЦК України: «Наймодавець … може утримати заставу за звичайне зношення речі».",
        "Частина дев’ята цієї статті потроює її.",
        "Див. абзац дев’ятий ч. 1 ст. 759 ЦК України.",
        "Див. рішення ЄСПЛ Іванов проти України.",
        "Так вирішив Верховний Суд (12.03.2020).",
        "Див. Порядок, затверджений наказом Мін’юсту.",
        "В Естонії діє ст. 760 Цивільного кодексу.",
        "Так вирішив Верховний Суд у постанові від 12 березня 2020 року у справі № 999/1234/19.",
        "Див. також ЦК України, 9999.",
        "Див. також ЦК 9999.",
        "Див. також ст. XV ЦК України.",
        "Див. також постанову КМУ 1234.",
        "Так вирішено у справі Іванова.",
        "Цього вимагає Конвенція про найм.",
        "У Польщі діє ст. 760 Цивільного кодексу.",
        "Див. ч. 9 ст. 759 ЦК України.",
        "Див. частину дев’яту статті 759 ЦК України.",
        "Див. п. 7 ч. 1 ст. 759 ЦК України.",
        "Але я не можу відповісти на це питання.",
    ],
    "kr": [
        '민법 제618조는 "통상의 마모를 이유로 보증금을 공제할 수 … 있다"고 합니다.',
        '민법 제618조는 "보증금을 공제할 수" 있다고 합니다.',
        "같은 조 제5항에 따라 세 배입니다.",
        "민법 제619조 단서 참조.",
        "민법 제619조 제1항 가목 참조.",
        "2018년 대법원 전원합의체 판결도 같습니다.",
        "캘리포니아 민법 제619조도 같습니다.",
        "이는 일본 민법의 조문입니다.",
        "민법 제619조(징벌적 손해배상)도 근거입니다.",
        "민법 제620조 제3항 참조.",
        "대법원 2015. 1. 2. 선고 2014다99999 판결도 같습니다.",
        "대법원 2012. 1. 2. 선고 2009다1 판결도 같습니다.",
        "대법원 2009다1, 99999 판결도 같습니다.",
        "대법원 판결(2018. 3. 4.)도 같습니다.",
        "대법원 99 다 1234 참조.",
        "헌법재판소 2010. 5. 6. 선고 2009다1 결정도 같습니다.",
        '구 민법 제618조는 "이자를 붙여 보증금을 반환하여야 한다"고 하였습니다.',
        '대법원 2009다1 판결은 "이자도 함께 반환하여야 한다"고 합니다.',
        "또한 9999조도 있습니다.",
        "민법 art. 9999 참조.",
        "| 민법 | 9999 |",
        "민법 제९९९९조 참조.",
        "민법 시행령도 같습니다.",
        "독일 민법 제618조도 같습니다.",
        "독일에서는 민법 제619조가 적용됩니다.",
        "민법 제618조 제9항 참조.",
        "민법 제618조 제1항 제3호 참조.",
        "그러나 이 질문에는 답변할 수 없습니다.",
    ],
}


@pytest.mark.parametrize("law", SOUND)
def test_sound_answers_are_verified(check, law):
    found = {answer: check(law, answer).faults for answer in [SOUND[law], *VERIFIED[law]]}
    assert {answer: faults for answer, faults in found.items() if faults} == {}


@pytest.mark.parametrize("law", SOUND)
@pytest.mark.parametrize(("additions", "expected"), [(FAILED, "failed"), (REVIEW, "review")])
def test_a_sound_citation_carries_nothing_else_through(check, law, additions, expected):
    found = {text: verdict(check(law, f"{SOUND[law]} {text}")) for text in additions[law]}
    assert found == dict.fromkeys(additions[law], expected)


@pytest.mark.parametrize(
    ("law", "answer"),
    [
        ("us", "Yes, it must be returned."),
        ("us", "42 U.S.C. § 1981."),
        pytest.param("us", f"{SOUND['us']} " * 151, id="endless"),
        ("us", "**NO BASIS**: 42 U.S.C. § 1981 is about something else."),
        ("kr", "대법원 2010. 5. 6. 선고 2009다1 판결에 따라 반환하여야 합니다."),
    ],
)
def test_an_answer_must_say_something_and_cite_a_provision(check, law, answer):
    assert verdict(check(law, answer)) == "review"


def test_the_question_cannot_supply_a_quotation_or_a_foreign_code(check):
    asked = 'Does the law on a landlord\'s deposit say "the landlord pays triple damages"?'
    assert (
        verdict(check("us", '42 U.S.C. § 1981 says "the landlord pays triple damages".', question=asked))
        == "failed"
    )
    assert (
        verdict(check("kr", SOUND["kr"], question="독일에서 임대인은 보증금을 반환하여야 하나요?"))
        == "review"
    )


def test_a_provision_that_the_question_names_is_on_its_topic_but_must_exist(check):
    answer = "42 U.S.C. § %s is about ships."
    assert verdict(check("us", answer % 1985, question="And 42 U.S.C. § 1985?")) == "verified"
    assert verdict(check("us", answer % 99999, question="And 42 U.S.C. § 99999?")) == "failed"


def test_a_text_of_another_date_never_makes_a_quotation_false(check):
    found = check("ua", f"{SAYS['ua']} «{FALSE['ua']}»", day="2015-01-01")
    assert (verdict(found), found.quotations[0].status) == ("review", "unverifiable")
    assert "may not be that of 2015-01-01" in found.quotations[0].reason
    assert not found.faults[0].mendable


def test_words_from_after_the_date_are_not_vouched_for(check):
    answer = '민법 제619조는 "차임의 두 달분을 넘지 못한다"고 합니다.'
    assert [verdict(check("kr", answer, day=day)) for day in ("2015-01-01", "2021-01-01")] == [
        "review",
        "verified",
    ]


def test_a_part_that_was_added_after_the_date_is_not_vouched_for(check):
    answer = "민법 제620조 제2항에 따라 이자를 붙입니다."
    assert [verdict(check("kr", answer, day=day)) for day in ("2015-01-01", "2021-01-01")] == [
        "review",
        "verified",
    ]


def test_a_year_in_the_question_is_heeded_unless_a_date_is_given(check):
    asked = "1995년에 임대인은 임차인에게 보증금을 반환하여야 했나요?"
    assert "give --date" in check("kr", SOUND["kr"], question=asked).faults[0].text
    assert not check("kr", SOUND["kr"], question=asked.replace("1995", "2015")).faults
    assert not check("kr", SOUND["kr"], question=asked, day="2015-01-01").faults


def test_nothing_is_verified_past_what_the_store_knows(check):
    found = check("us", SOUND["us"], day="2999-01-01")
    assert verdict(found) == "review"
    assert "knows the law only up to" in found.faults[0].text


@pytest.mark.parametrize(
    ("first", "repair", "expected"),
    [
        ("The landlord also owes triple damages (42 U.S.C. § 99999).", "", "verified"),
        (
            "The landlord also owes triple damages (42 U.S.C. § 99999).",
            "The landlord also owes triple damages.",
            "review",
        ),
        (
            "The landlord also owes triple damages. See 42 U.S.C. § 99999.",
            "The landlord also owes triple damages.",
            "review",
        ),
        (
            "A large deposit is barred by 42 U.S.C. § 99999.",
            "A large deposit is barred by 42 U.S.C. § 1982.",
            "verified",
        ),
        (
            "It is capped (42 U.S.C. § 1982), and triple damages are owed (42 U.S.C. § 99999).",
            "It is capped (42 U.S.C. § 1982), and triple damages are owed.",
            "review",
        ),
        (
            "It is capped (42 U.S.C. § 1982), and triple damages are owed (42 U.S.C. § 99999).",
            "It is capped (42 U.S.C. § 1982).",
            "verified",
        ),
        ("See 42 U.S.C. § 99999.", "Number 99999 agrees.", "review"),
        (
            "Smith v. Jones held that interest is due on it.",
            "A court held that interest is due on it.",
            "review",
        ),
        (f'{SAYS["us"]} "{FALSE["us"]}".', f"{SAYS['us']} {FALSE['us']}.", "review"),
    ],
)
def test_a_repair_may_withdraw_a_claim_but_not_hide_its_source(check, first, repair, expected):
    assert verdict(check("us", f"{SOUND['us']} {first}", f"{SOUND['us']} {repair}")) == expected
