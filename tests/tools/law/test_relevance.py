"""Relevance, the published method, cases and the report."""

from datetime import date

import numpy as np
import pytest

from support.law import ACT, decision, import_rows, provisions
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.law.answers.basis import find_basis
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.relevance import encoder
from vouchgraph.tools.law.relevance.index import index_of
from vouchgraph.tools.law.relevance.signals import SIGNALS, Evidence
from vouchgraph.tools.law.report import render_report
from vouchgraph.tools.law.store import open_store

QUESTION = "임대차가 끝났는데 임대인이 보증금을 반환하지 않습니다"


@pytest.fixture
def filled(tmp_path):
    import_rows(tmp_path, "kr", [*provisions(), decision(1), decision(2), decision(3, "2")])


def test_an_unrelated_article_is_off_topic_and_the_fitting_one_is_suggested(filled):
    fitting, unrelated = check_text(f"{ACT} 제1조, 제3조", "kr", query=QUESTION).citations
    assert (fitting.status, unrelated.status, unrelated.suggestion) == (
        "grounded",
        "off_topic",
        f"{ACT} 제1조",
    )
    assert fitting.cr > 0.5 > unrelated.cr


def test_relevance_that_cannot_be_judged_is_neither_passed_nor_failed(filled):
    for text, query in [("민법 제618조", QUESTION), (f"{ACT} 제1조", "Who returns the deposit?")]:
        [citation] = check_text(text, "kr", query=query).citations
        assert (citation.status, citation.cp, citation.cr) == ("unverifiable", 1, None)


def test_the_published_method_knows_only_the_graph(filled):
    result = check_text(f"{ACT} 제1조, 제2조, 제3조", "kr", query="임대차 보증금", method="graph")
    assert [(c.cp, c.cr, c.ct) for c in result.citations] == [(1, 1, 1), (1, 0, 1), (0, 0, 0)]
    assert result.cq == 0.5


def test_the_published_method_refuses_an_empty_graph():
    with pytest.raises(UsageError, match="needs decisions"):
        check_text("민법 제1조", "kr", method="graph")


def test_the_encoder_picks_the_neighbours_and_embeds_decisions_once(filled, monkeypatch):
    batches = []

    def embed(texts):
        batches.append(len(texts))
        return np.array([[0, 1] if "임대" in text else [1, 0] for text in texts], dtype=np.float32)

    monkeypatch.setattr(encoder, "embed", embed)
    monkeypatch.setattr("vouchgraph.tools.law.published.NEIGHBOURS", 1)
    for _ in range(2):
        result = check_text(
            f"{ACT} 제1조, 제2조", "kr", query="ships", method="graph", similarity="xlm-roberta"
        )
        assert [c.cr for c in result.citations] == [0, 1]
    assert batches == [3, 1, 1]


def test_search_returns_only_what_stood_on_the_day(filled):
    with open_store("kr") as store:
        basis = find_basis(store, QUESTION, None)
        found, similar = basis.provisions, basis.precedents
        assert (found[0].article, similar[0].court) == ("1", "대법원")
        assert "보증금" in found[0].text
        early = find_basis(store, QUESTION, date(1999, 1, 1))
        assert (early.provisions, early.precedents) == ([], [])


@pytest.mark.parametrize(
    ("text", "day", "expected"),
    [
        ("대법원 2010. 5. 6. 선고 2009다1 판결", None, "grounded"),
        ("대법원 2010. 5. 6. 선고 2009다1 판결", date(2010, 1, 1), "not_in_force"),
        ("대법원 2012. 1. 2. 선고 2009다1 판결", None, "unverifiable"),
        ("대법원 2010. 5. 6. 선고 2009다77 판결", None, "unverifiable"),
    ],
)
def test_a_case_is_confirmed_only_as_the_store_holds_it(filled, text, day, expected):
    assert [c.status for c in check_text(text, "kr", date=day).citations] == [expected]


def test_the_report_marks_citations_and_escapes_everything():
    text = "<script>alert(1)</script> 18 U.S.C. §§ 1961-1963 & 42 U.S.C. § 999999"
    result = check_text(text, "us").model_copy(update={"query": '"><img src=x>'})
    page = render_report("<b>.txt", text, result)
    assert not any(raw in page for raw in ("<script", "<img", "<b>.txt"))
    assert "&lt;script&gt;alert(1)" in page
    assert (page.count('<mark class="nonexistent"'), page.count("<li ")) == (1, 4)


def test_an_american_case_must_agree_in_both_parties_and_the_year(tmp_path):
    row = {"id": "1", "date": "1978-06-06", "case_name": "Monell v. Department of Social Services"}
    import_rows(tmp_path, "us", [row | {"case_no": "436 U.S. 658"}])
    expected = {
        "Monell v. Dep't of Soc. Servs., 436 U.S. 658, 690 (1978)": "grounded",
        "Monell v. Delta Air Lines, 436 U.S. 658 (1978)": "unverifiable",
        "United States v. Monell, 436 U.S. 658": "unverifiable",
        "Monell v. Dep't of Soc. Servs., 436 U.S. 658, 690 (2d Cir. 1999)": "unverifiable",
    }
    assert {text: check_text(text, "us").citations[0].status for text in expected} == expected


def test_a_ukrainian_case_must_have_a_decision_of_that_day(tmp_path):
    import_rows(tmp_path, "ua", [{"id": "1", "date": "2020-03-12", "case_no": "757/1/19"}])
    expected = {
        "постанова від 12 березня 2020 року у справі № 757/1/19": "grounded",
        "постанова від 13.03.2020 у справі № 757/1/19": "unverifiable",
        "постанова у справі № 757/1/19 від 12.04.2020": "unverifiable",
    }
    assert {text: check_text(text, "ua").citations[0].status for text in expected} == expected


def test_two_questions_on_one_store_do_not_disturb_each_other(filled):
    with open_store("kr") as store:
        first = Evidence(store, QUESTION, store.as_of)
        before = first.signals(nodes := first.candidates())
        Evidence(store, "선박이 충돌한 경우 선장의 의무", store.as_of)
        index_of(store).preload([QUESTION])
        assert first.signals(nodes) == Evidence(store, QUESTION, store.as_of).signals(nodes) == before
        assert {len(row) for row in before} == {len(SIGNALS)}
