"""The harness, on a small repository that is laid out like django and reports through unittest."""

import gzip
import json
import sys
from pathlib import Path

import pytest

from support.fixing import edit, model
from support.projects import run_json
from support.providers import MODELS, stand_in
from vouchgraph.core.errors import UsageError, VouchError
from vouchgraph.evals.swebench import Instance, checkout, environment, load_instances, score
from vouchgraph.evals.swebench.recipes import read_django, read_pytest, read_sympy
from vouchgraph.tools.repo.git import git

RUNNER = "import sys, unittest\nunittest.main(None, argv=['x', '-v', *sys.argv[4:]])\n"
TESTS = '''import unittest
from shop import total
class T(unittest.TestCase):
    def test_old(self):
        """Nothing costs nothing."""
        assert total(0) == 0
'''
NEW_TEST = '''    def test_new(self):
        """Two cost four."""
        assert total(2) == 4
'''
SHOP = "def total(n):\n    return {}\n"


@pytest.fixture
def repos(tmp_path):
    return tmp_path / "repos"


@pytest.fixture
def clone(repos):
    (repos / "django__django/tests").mkdir(parents=True)
    return repos / "django__django"


def write(clone, files):
    for path, text in files.items():
        (clone / path).write_text(text)


def commit(clone, files, message):
    write(clone, files)
    git(clone, "add", ".")
    git(clone, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", message)
    return git(clone, "rev-parse", "HEAD").decode().strip()


def diff(clone, base, files):
    git(clone, "checkout", "--force", "--detach", base)
    write(clone, files)
    return git(clone, "diff").decode()


@pytest.fixture
def instance(clone):
    git(clone, "init")
    commit(clone, {"tests/runtests.py": RUNNER}, "first")
    base = commit(clone, {"shop.py": SHOP.format("n"), "tests/cases.py": TESTS}, "base")
    commit(clone, {"shop.py": SHOP.format("2 * n")}, "the fix")
    git(clone, "tag", "later")
    return Instance(
        instance_id="django__django-1",
        repo="django/django",
        version="5.0",
        base_commit=base,
        problem_statement="Totals are too low.",
        files=["shop.py"],
        test_patch=diff(clone, base, {"tests/cases.py": TESTS + NEW_TEST}),
        FAIL_TO_PASS=["Two cost four."],
        PASS_TO_PASS=["Nothing costs nothing."],
    )


def test_a_checkout_has_the_past_and_no_future(instance, repos, tmp_path):
    tree = checkout(instance, repos, tmp_path / "tree")
    assert (tree / "shop.py").read_text() == SHOP.format("n")
    assert git(tree, "log", "--all", "--reflog", "--format=%s") == b"base\nfirst\n"
    assert git(tree, "status", "--porcelain") + git(tree, "tag") + git(tree, "remote") == b""
    with pytest.raises(UsageError, match="not an empty folder"):
        checkout(instance, repos, tree)
    with pytest.raises(UsageError, match="not a clone that holds"):
        checkout(instance, tmp_path, tmp_path / "other")


@pytest.mark.parametrize(
    ("files", "still_failing", "broken"),
    [
        ({"shop.py": SHOP.format("2 * n")}, 0, 0),
        ({}, 1, 0),
        ({"shop.py": SHOP.format("4")}, 0, 1),
        ({"shop.py": "import os\nos._exit(0)\n"}, 1, 1),
        ({"shop.py": "import unittest\n" + SHOP.format("n and unittest.TestCase().skipTest('no')")}, 1, 0),
        ({"tests/cases.py": TESTS + NEW_TEST.replace("4", "2")}, 1, 0),
    ],
)
def test_only_a_right_patch_resolves(instance, repos, clone, monkeypatch, files, still_failing, broken):
    monkeypatch.setattr("vouchgraph.evals.swebench.scoring.environment", lambda _: Path(sys.executable))
    result = score(instance, diff(clone, instance.base_commit, files), repos)
    assert (len(result.still_failing), len(result.broken)) == (still_failing, broken), result.log
    assert result.resolved == (still_failing + broken == 0)
    assert "does not apply" in score(instance, "not a diff", repos).reason


def test_only_runnable_instances_are_loaded(instance, tmp_path):
    row = instance.model_dump(by_alias=True)
    rows = [row | {"instance_id": "b", "test_patch": None}, row | {"instance_id": "c", "repo": "a/b"}, row]
    (tmp_path / "verified.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    assert load_instances(tmp_path) == {instance.instance_id: instance}
    with pytest.raises(UsageError, match=r"dev\.jsonl\.gz"):
        load_instances(tmp_path, "dev")


def test_an_environment_that_failed_to_build_is_not_used(instance, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="micromamba"):
        environment(instance)
    (tmp_path / "micromamba").write_text("#!/bin/sh\necho no such package >&2\nexit 1\n")
    (tmp_path / "micromamba").chmod(0o755)
    for _ in range(2):
        with pytest.raises(VouchError, match="no such package"):
            environment(instance)


def test_django_reports_with_noise_and_failed_subtests():
    statuses = read_django(
        "test_a (m.T) ... a warning\nmore of it\nok\n"
        "test_b (m.T) ... test_c (m.T) ... ok\n"
        "test_d (m.T)\nSays what it does. ... skipped 'no database'\n"
        "test_e (m.T) ... ERROR\nOK\n"
    )
    names = ["test_a (m.T)", "test_b (m.T)", "test_c (m.T)", "Says what it does.", "test_e (m.T)"]
    assert list(map(statuses.get, names)) == ["passed", None, "passed", "skipped", "failed"]


def test_sympy_reports():
    log = "test_a ok\ntest_b F\ntest_c printed this\nok\ntest_d f\ntest_e ok       [FAIL]\ntest_cut "
    passed = {name for name, status in read_sympy(log).items() if status == "passed"}
    assert passed == {"test_a", "test_c", "test_e"}


def test_pytest_reports():
    log = "PASSED a.py::t[x y]\nFAILED a.py::u - boom\nPASSED a.py::v\nERROR a.py::v\n  PASSED a.py::w\n"
    assert read_pytest(log) == {"a.py::t[x": "passed", "a.py::u": "failed", "a.py::v": "failed"}


def test_eval_fix_scores_by_hidden_tests_and_leaves_out_what_gold_cannot_resolve(
    instance, repos, clone, tmp_path, monkeypatch
):
    for module in ("swebench.scoring", "fix.attempts"):
        monkeypatch.setattr(f"vouchgraph.evals.{module}.environment", lambda _: Path(sys.executable))
    monkeypatch.setenv("VOUCHGRAPH_CANDIDATES", "2")
    gold = diff(clone, instance.base_commit, {"shop.py": SHOP.format("2 * n")})
    row = instance.model_dump(by_alias=True)
    rows = [row | {"patch": gold}, row | {"instance_id": "no-gold"}]
    (tmp_path / "verified.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    (tmp_path / "patch_pools.jsonl.gz").write_bytes(gzip.compress(b""))
    script = model(edit("    return n\n", "    return 3 * n\n", "shop.py"), kit="no idea")
    flags = ["--data", tmp_path, "--repos", repos, "--only", "vouchgraph", "--model", MODELS["openai"]]

    with stand_in(script, monkeypatch.setenv) as server:
        _, report = run_json("eval", "fix", *flags)

    (found,) = report["rows"]
    assert (found["issue"], found["ours"]["verdict"]) == (instance.instance_id, "review")
    assert report["totals"]["resolved"] == "0 of 1 (0% to 79%)"
    assert 0 < found["ours"]["first_tokens"] < found["ours"]["tokens"]["generate"]
    assert not any("Two cost four" in request.text for request in server.requests)
