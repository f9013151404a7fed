import gzip
import json
from types import SimpleNamespace

import numpy as np
import pytest

from support.projects import commit, git, run_json
from support.shop import SHOP
from vouchgraph.evals.locate import report, training
from vouchgraph.evals.locate.data import Issue
from vouchgraph.evals.locate.earlier import earlier_issues
from vouchgraph.tools.retrieval import embeddings
from vouchgraph.tools.retrieval.ranker import Network, load_ranker

FIXES = {
    "shop/money.py": "to_cents truncates",
    "shop/mail.py": "send_receipt rejects a good address",
    "shop/stock.py": "reserve oversells",
}


@pytest.fixture
def issues(tmp_path):
    """Three issues, each fixed before the next one's base commit; and one whose patch never landed."""
    clone, rows = commit(tmp_path / "a__shop", SHOP), []
    for number, (path, text) in enumerate(FIXES.items()):
        base = git(clone, "rev-parse", "HEAD").strip()
        commit(clone, {path: f"{SHOP[path]}fixed = {number}\n"}, text)
        fields = {"repo": "a/shop", "base_commit": base, "problem_statement": text, "files": [path]}
        rows.append(Issue(instance_id=str(number), patch=git(clone, "show", "--format="), **fields))
    rows.insert(1, rows[0].model_copy(update={"instance_id": "late", "patch": "+never merged\n"}))
    elsewhere = rows[0].model_copy(update={"instance_id": "x", "repo": "b/absent"})
    for split in ("dev", "verified"):
        lines = "\n".join(one.model_dump_json() for one in [*rows, elsewhere])
        (tmp_path / f"{split}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    return rows


def test_an_issue_sees_only_patches_that_had_landed(tmp_path, issues):
    assert earlier_issues(tmp_path / "a__shop", issues) == {"0": [], "late": [], "1": ["0"], "2": ["0", "1"]}


def test_the_benchmark_end_to_end(tmp_path, issues, monkeypatch):
    model = SimpleNamespace(encode=lambda texts, **_: np.ones((len(texts), 1)))
    monkeypatch.setattr(embeddings, "_model", lambda: model)
    args = ("eval", "locate", "--data", tmp_path, "--repos", tmp_path)
    status, result = run_json(*args)
    rows = {one["method"]: one for one in result["rows"]}
    assert (status, result["skipped"], rows["default"]["issues"]) == (0, 1, 4)
    assert rows["default"]["all_found"]["1"] == 100
    # No issue's file was touched by an earlier one, so history could find it only by seeing the future.
    assert rows["history"]["all_found"]["1"] == result["sweeps"]["commits"][-1]["all_found"]["1"] == 0
    assert {one["issues"] for one in rows.values()} == {4}
    assert {"bm25", "tf-idf", "embeddings", "patchrecall"} < rows.keys()
    assert run_json(*args) == (0, result)


def test_training_writes_weights_that_load(tmp_path, issues):
    out = tmp_path / "weights.npz"
    status, result = run_json("eval", "locate-train", "--data", tmp_path, "--repos", tmp_path, "--out", out)
    assert (status, result["issues"]) == (0, 4)
    assert load_ranker(out).signals == load_ranker().signals


def test_the_chart_and_a_ranker_that_never_saw_the_repository(tmp_path, issues):
    pytest.importorskip("matplotlib")
    git(tmp_path, "clone", "-q", "--bare", "a__shop", "b__absent")
    chart = tmp_path / "chart.svg"
    folders = ("--data", tmp_path, "--repos", tmp_path)
    status, result = run_json("eval", "locate", *folders, "--no-embed", "--leave-out", "--chart", chart)
    rows = {one["method"]: one["issues"] for one in result["rows"]}
    assert (status, rows["default, repository left out"]) == (0, 5)
    assert "Recall at k" in chart.read_text()


def test_speed_is_compared_with_the_baseline_and_a_larger_copy(tmp_path):
    options = ("--repo", commit(tmp_path, SHOP), "--repeats", 1, "--scale", 2)
    status, result = run_json("eval", "locate-speed", "-m", "cart", *options)
    assert (status, len(result["timings"]), len(result["ratios"])) == (0, 8, 9)


def test_missing_clones_are_named(tmp_path, issues):
    status, result = run_json("eval", "locate", "--data", tmp_path, "--repos", tmp_path / "none")
    assert status == 2
    assert "OWNER__NAME" in json.dumps(result)


def test_gradients_match_the_loss():
    random = np.random.default_rng(0)
    network = Network(*(random.normal(size=shape) for shape in (4, (4, 3), 3, 3)))
    rows, labels = random.normal(size=(7, 4)), [np.array([1, 0, 0], bool), np.array([0, 1, 1, 0], bool)]

    def loss():
        powers = np.split(np.exp(network.score(rows)), [3])
        return np.mean(
            [np.log1p(one[~good].sum() / one[good]).mean() for one, good in zip(powers, labels, strict=True)]
        )

    for values, slopes in zip(network, training.gradients(network, rows, labels), strict=True):
        for at in np.ndindex(values.shape):
            before = loss()
            values[at] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slopes[at], abs=1e-4)


def test_rows_and_the_sign_test():
    row = report.row("m", {"a": [1], "b": [2, 7]})
    assert (row.all_found, row.recall[5]) == ({1: 50, 3: 50, 5: 50, 10: 100}, 75)
    places = {"x": {str(at): [1] for at in range(6)}, "y": {str(at): [9] for at in range(6)}}
    assert report.contest("x", "y", places).p == 2 / 64
