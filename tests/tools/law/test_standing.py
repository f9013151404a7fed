"""Existence and dates, against the bundled facts."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.law import import_rows, look_up, status
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.jurisdictions import order
from vouchgraph.tools.law.records import Life
from vouchgraph.tools.law.store import open_store

CRIMINAL = "Кримінальний кодекс України"
PROCEDURE = "Цивільний процесуальний кодекс України"


@pytest.mark.parametrize(
    ("law", "act", "article", "day", "expected"),
    [
        ("ua", CRIMINAL, "126-1", "2019-01-10", "not_in_force"),  # adopted, not yet in effect
        ("ua", CRIMINAL, "126-1", "2019-01-11", "grounded"),
        ("ua", CRIMINAL, "115", "1995-01-01", "unverifiable"),  # the code of 1960 had the same name
        ("ua", CRIMINAL, "999", "1995-01-01", "unverifiable"),
        ("ua", CRIMINAL, "999", None, "nonexistent"),
        ("ua", CRIMINAL, "115", "2090-01-01", "unverifiable"),
        ("ua", "Господарський кодекс України", "193", "2025-08-27", "grounded"),
        ("ua", "Господарський кодекс України", "193", "2025-08-28", "not_in_force"),
        ("ua", PROCEDURE, "175", None, "grounded"),
        ("ua", PROCEDURE, "175", "2010-01-01", "unverifiable"),
        ("ua", PROCEDURE, "175-9", "2010-01-01", "unverifiable"),
        ("ua", PROCEDURE, "175-9", "2020-01-01", "nonexistent"),
        ("us", "11 U.S.C.", "1125g", "1993-01-01", "nonexistent"),
        (
            "ua",
            "Кримінальний процесуальний кодекс України",
            "450",
            None,
            "unverifiable",
        ),  # a gap in the source
        ("ua", "Податковий кодекс України", "14", None, "unverifiable"),
        ("kr", "형법", "241", "2010-01-01", "grounded"),
        ("kr", "형법", "241", None, "not_in_force"),
        ("kr", "형법", "251", "2024-02-08", "grounded"),  # the addenda delayed its repeal
        ("kr", "형법", "251", "2024-02-09", "not_in_force"),
        ("kr", "민법", "750의9", None, "nonexistent"),
        ("kr", "근로기준법", "23", "1990-01-01", "grounded"),  # under the act of 1953
        ("us", "42 U.S.C.", "1983", None, "grounded"),
        ("us", "42 U.S.C.", "1983", "1990-01-01", "grounded"),  # from the Revised Statutes
        ("us", "18 U.S.C.", "1030", "1970-01-01", "not_in_force"),
        ("us", "16 U.S.C.", "19b", None, "not_in_force"),  # repealed as one of a range
        ("us", "28 U.S.C.", "347", "1935-01-01", "unverifiable"),  # before the title was enacted anew
    ],
)
def test_bundled_facts(law, act, article, day, expected):
    assert status(law, act, article, day) == expected


@pytest.mark.parametrize(
    ("law", "act", "article", "meant"),
    [
        ("ua", CRIMINAL, "1261", f"ст. 126-1, {CRIMINAL}"),
        ("us", "42 U.S.C.", "1973", "52 U.S.C. § 10301"),
        ("kr", "민법", "750의9", "민법 제750조"),
        ("kr", "민법", "98765", None),
    ],
)
def test_a_bad_citation_comes_with_what_it_likely_meant(law, act, article, meant):
    assert look_up(law, act, article).suggestion == meant


def test_a_renumbered_article_is_followed_by_its_title(tmp_path):
    rows = [
        {
            "act": "시험법",
            "article": "2",
            "title": "심증",
            "valid_from": "1960-07-01",
            "valid_to": "2002-07-01",
        },
        {"act": "시험법", "article": "1", "title": "심증", "valid_from": "2002-07-01"},
    ]
    import_rows(tmp_path, "kr", rows)
    assert look_up("kr", "시험법", "2").suggestion == "시험법 제1조"


def test_a_former_version_is_no_anachronism_but_must_have_existed():
    assert status("kr", "형법", "241", former=True) == "grounded"
    assert status("kr", "형법", "241", former=True, former_date=date(2020, 1, 1)) == "not_in_force"
    assert status("kr", "형법", "999", former=True) == "nonexistent"


def test_no_citation_means_no_score():
    result = check_text("Nothing is cited here.", "us")
    assert (result.citations, result.cp, result.cr, result.ct, result.cq) == ([], None, None, None, None)


def test_scores_leave_out_what_is_unverifiable_and_the_result_does_not_pass():
    result = check_text("42 U.S.C. § 1983; 42 U.S.C. § 999999; 29 C.F.R. § 1604.11", "us")
    assert [c.cp for c in result.citations] == [1, 0, None]
    assert (result.cp, result.cr, result.cq, result.ok) == (0.5, None, 0.5, False)


def test_a_range_may_have_gaps_but_its_ends_must_exist():
    assert check_text("18 U.S.C. §§ 2-21", "us").ok
    assert not check_text("18 U.S.C. §§ 6001-6999", "us").ok


@pytest.mark.parametrize("law", ["ua", "kr", "us"])
def test_the_bundle_holds_no_words_of_any_article(law):
    with open_store(law) as store:
        lives = store.read_lives(set(list(store.acts)[:5]), texts=True)
    assert lives
    assert not any(life.title or life.text for life in lives)


def test_articles_sort_as_in_a_statute_book():
    articles = ["9", "9-1", "9-2", "9-10", "9a", "9z", "9aa", "10"]
    assert sorted(set(articles), key=order) == articles


@given(st.lists(st.integers(0, 40), min_size=4, max_size=4), st.integers(0, 40))
def test_what_certainly_stood_may_have_stood(bounds, offset):
    def day(n):
        return date(2000, 1, 1) + timedelta(days=n)

    life = Life("act", "1", day(40), "source", *map(day, sorted(bounds)))
    assert life.may_stand(day(offset)) or not life.stands(day(offset))


def test_a_wrongly_inferred_act_is_not_held_against_the_text():
    text = "ст. 392 ЦПК України, ст. 180 СК України. Скаргу подано за статтею {} цього Кодексу."
    statuses = [check_text(text.format(n), "ua").citations[-1].status for n in (392, 393)]
    assert statuses == ["unverifiable", "nonexistent"]
