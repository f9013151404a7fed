import gzip
import json
from collections import Counter
from datetime import date
from types import SimpleNamespace

from support.law import ACT, decision, provisions
from support.projects import run_json
from support.providers import MODELS, stand_in
from vouchgraph.core.results.cite import Citation
from vouchgraph.evals.ask.audit import Audit
from vouchgraph.evals.ask.questions import questions_of


def script(request):
    """Invents an article alone, adds a real one with retrieval, and mends that when told."""
    if "The check found" in request.text:
        return f"{ACT} 제1조에 따릅니다."
    return (
        f"{ACT} 제1조, 제9조에 따릅니다." if "a search found" in request.text else f"{ACT} 제9조에 따릅니다."
    )


def test_the_three_systems_are_scored_and_no_reply_is_asked_for_twice(tmp_path, monkeypatch):
    monkeypatch.setattr("vouchgraph.evals.cite.corpus._HELD_OUT", {"kr": (2, 1)})
    decisions = [decision(n, gold=[{"act": ACT, "article": "1"}], domain="민사") for n in range(6)]
    (tmp_path / "kr").mkdir()
    book = [row | {"text_as_of": "2020-01-01"} for row in provisions()]
    for name, rows in {"provisions": book, "decisions": decisions, "gold_index": []}.items():
        (tmp_path / "kr" / f"{name}.jsonl.gz").write_bytes(
            gzip.compress("\n".join(map(json.dumps, rows)).encode())
        )

    with stand_in(script, monkeypatch.setenv) as server:
        _, report = run_json("eval", "ask", "--data", tmp_path, "--law", "kr", "--model", MODELS["openai"])

    table = report["tables"]["systems"]
    shown = ("System", "Citations per answer", "CP", "Verified %", "Cites the court's %", "Calls")
    assert [[row[table["columns"].index(name)] for name in shown] for row in table["rows"]] == [
        ["alone", 1, 0, 0, 0, 1],
        ["retrieval", 2, 0.5, 0, 100, 1],
        ["loop", 1, 1, 100, 100, 2],
    ]
    assert len(server.requests) == 3


def test_the_audit_counts_invented_and_repealed_articles():
    rows = [{"act": ACT, "article": "1"}, {"act": ACT, "article": "2", "valid_to": "2005-01-01"}]
    cited = [
        Citation(
            text="",
            start=0,
            end=0,
            act=ACT,
            article=article,
            status="grounded",
            reason="",
            date=date(2010, 1, 1),
        )
        for article in "123"
    ]
    assert Audit(SimpleNamespace(rows=lambda _: rows)).unsound(cited) == 2


def test_the_ukrainian_questions_follow_the_protocol():
    questions = questions_of(SimpleNamespace(law="ua"), "test", None)
    assert len({one.text for one in questions}) == 100
    assert list(Counter(one.domain for one in questions[:42]).values()) == [6] * 7
