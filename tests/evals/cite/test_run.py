"""The benchmark's plumbing, on a small made-up corpus."""

import gzip
import json

import numpy as np
import pytest

from support.law import ACT, ARTICLES, decision, provisions
from vouchgraph.core.errors import UsageError
from vouchgraph.evals.cite import existence, relevance
from vouchgraph.evals.cite.corpus import Corpus
from vouchgraph.evals.cite.fit import Examples, calibrated
from vouchgraph.evals.cite.run import run
from vouchgraph.tools.law.store import open_store


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr("vouchgraph.evals.cite.corpus._HELD_OUT", {"kr": (6, 3)})
    cited = [str(n % len(ARTICLES) + 1) for n in range(30)]
    files = {
        "provisions": [*provisions(), {"act": ACT, "article": "4", "valid_from": "2020-01-01"}],
        "decisions": [
            decision(n, a, gold_raw=f"{ACT} 제{a}조", gold=[{"act": ACT, "article": a}])
            for n, a in enumerate(cited)
        ],
    }
    files["gold_index"] = [{k: v for k, v in row.items() if k != "text"} for row in files["decisions"]]
    (tmp_path / "kr").mkdir()
    for name, rows in files.items():
        lines = "\n".join(map(json.dumps, rows))
        (tmp_path / "kr" / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    return Corpus(tmp_path, "kr", print)


def test_held_out_decisions_are_in_no_graph_and_their_questions_are_answered(corpus):
    held = {row["id"] for half in ("test", "development") for row in corpus.held_out(half)}
    with open_store("kr", corpus.store(index=True)) as store:
        graph = {id for (id,) in store.rows(f"SELECT id FROM {store.table('decisions')}")}
    assert (len(held), len(graph), held & graph) == (9, 21, set())
    figures = relevance.measure(relevance.trials(corpus, corpus.store(index=True), "test", slice(None)))
    assert [figures[method]["top10"] for method in ("default", "graph")] == [1, 1]


def test_spoiled_citations_are_read_anew_and_caught(corpus):
    with open_store("kr", corpus.store(0)) as store:
        assert existence.own_citations(corpus, store, "test") == {"grounded": 6}
        assert existence.spoiled_citations(corpus, store, "test") == {
            "invented": {"nonexistent": 6},
            "anachronism": {"not_in_force": 6},
        }


def test_auc_counts_a_tie_as_half():
    scores = relevance.Scores(real=[1, 0], rivals={"same_act": [0, 0]}, tops=[(1, 1, 0, 0), (0, 3, 0, 0)])
    figures = scores.figures(0.5)
    assert [figures[name] for name in ("auc_same_act", "top10", "top10_by_question")] == [0.75, 0.25, 0.5]


def test_the_threshold_leaves_few_real_citations_below_it():
    pytest.importorskip("sklearn")
    chance, cited = np.random.default_rng(0), np.arange(40) < 20
    examples = [Examples((chance.normal(size=(40, 1)) + 2 * cited[:, None]), cited) for _ in range(3)]
    assert calibrated(examples).logits([[2], [-3]]).clip(-0.01, 0.01).tolist() == [0.01, -0.01]


def test_missing_data_and_unknown_parts_are_named(tmp_path):
    with pytest.raises(UsageError, match="unknown --part"):
        run(tmp_path, ["colour"], "test", print)
    with pytest.raises(UsageError, match=r"decisions\.jsonl\.gz is missing"):
        run(tmp_path, [], "test", print)
