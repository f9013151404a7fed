"""`eval patches`, on a small repository that is laid out like django."""

import gzip
import json
import sys
from pathlib import Path

import pytest

from support.projects import commit, git, run_json, write
from vouchgraph.evals.patches.pools import load_pools

RUNNER = "import sys, unittest  # django\nunittest.main(None, argv=['x', *(sys.argv[3:] or ['test_shop'])])\n"
TESTS = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_none(self):\n        assert shop.total(0) == 0\n"
SHOP = "def total(n):\n    return {}\n"


def save(data, base, pools):
    issues = [
        {"instance_id": name, "repo": "django/django", "base_commit": base, "version": "5.0"}
        for name in pools
    ]
    rows = [{"instance_id": name, **pool} for name, pool in pools.items()]
    for name, records in (("verified", issues), ("patch_pools", rows)):
        write(data, {f"{name}.jsonl.gz": gzip.compress("\n".join(map(json.dumps, records)).encode())})
    return data


def candidates(*pairs):
    return [{"system": "secret", "patch": patch, "resolved": right} for patch, right in pairs]


def test_the_gap_is_measured_once_and_then_read_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("vouchgraph.evals.patches.observing.environment", lambda _: Path(sys.executable))
    monkeypatch.setattr("vouchgraph.tools.voting.patches.trial.checker_for", lambda *_: None)
    files = {"shop.py": SHOP.format("n"), "tests/runtests.py": RUNNER, "tests/test_shop.py": TESTS}
    clone = commit(tmp_path / "repos/django__django", files)

    def diff(path, text):
        patch = git(write(clone, {path: text}), "diff")
        write(clone, files)
        return patch

    fixes = [(diff("shop.py", SHOP.format(value)), value == "n + n") for value in ("4", "n + n", "3 * n")]
    test = diff("tests/test_shop.py", TESTS + "    def test_two(self):\n        assert shop.total(2) == 4\n")
    pool = {"candidates": candidates(*fixes, ("# no patch", False)), "repros": [{"patch": test}]}
    data = save(tmp_path / "data", git(clone, "rev-parse", "HEAD").strip(), {"django__django-1": pool})

    code, report = run_json("eval", "patches", "--data", data, "--repos", clone.parent)

    rules = {name: cells for name, *cells in report["tables"]["rules"]["rows"]}
    assert (code, rules["Random"][:2], rules["`vote`"][:2]) == (0, [25, 0], [100, 100])
    assert rules["SemanticVote, as published"][:2] == [0, -33.3]
    assert rules["Claims alone"][:4] == [50, 33.3, "33 to 33", 25]
    assert [row[1:] for row in report["tables"]["verdicts"]["rows"]] == [[0, 0], [1, 0], [0, 0], [1, 0]]
    assert run_json("eval", "patches", "--data", data, "--repos", tmp_path / "gone") == (0, report)


def test_the_splits_share_no_issue_and_a_task_holds_no_label(tmp_path):
    pools = {
        f"django__django-{n}": {"candidates": candidates(("a", True), ("b", n >= 70)), "repros": []}
        for n in range(80)
    }
    report, dev = (load_pools(save(tmp_path, "0", pools), split) for split in ("report", "dev"))

    assert (len(report), len({pool.task.base.instance_id for pool in report + dev}), len(dev)) == (60, 70, 10)
    assert not any(word in report[0].task.model_dump_json() for word in ("secret", "true", "false"))


@pytest.mark.parametrize(("pools", "cause"), [({}, "no django or sympy issue"), ({"x": {}}, "cannot read")])
def test_bad_data_is_named(pools, cause, tmp_path):
    code, result = run_json("eval", "patches", "--data", save(tmp_path, "0", pools), "--repos", tmp_path)

    assert (code, cause in result["error"]) == (2, True)
