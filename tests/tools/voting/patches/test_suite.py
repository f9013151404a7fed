"""Which of a project's tests run on a patch, and what their outcome is taken for."""

import pytest

from support.fixing import BUGGY, PROBES, WRONG_LINES, check, make_project
from vouchgraph.core.settings import Settings
from vouchgraph.tools.repo.project import open_project
from vouchgraph.tools.repo.snapshot import take_snapshot
from vouchgraph.tools.repo.workspace import workspace
from vouchgraph.tools.voting.patches import reach, recording

RIGHT = BUGGY.replace(WRONG_LINES, WRONG_LINES.replace("low", "high"))
BREAKS = RIGHT.replace("return low", "return value")
CASE = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_low(self):\n        {}\n"
LOW = "assert calc.clamp(-1, 0, 9) == 0"
LARGE = {f"far/test_{number}.py": f"def test_{number}(): pass\n" for number in range(reach.SMALL_SUITE)}


@pytest.fixture(autouse=True)
def without_types(monkeypatch):
    monkeypatch.setattr("vouchgraph.tools.voting.patches.trial.checker_for", lambda *_: None)


def test_a_test_that_lacks_what_the_sandbox_withholds_is_no_old_failure(vote):
    files = {
        "test_data.py": "import calc, os\ndef test_file():\n    open('data/cases.txt')\n"
        "def test_variable():\n    os.environ['LIMIT']\n",
        "test_extra.py": "import calc, pytest\npytest.importorskip('absent_package')\n",
        "test_old.py": "import calc\ndef test_own():\n    calc.clamp(None, 1, 2)\n",
    }

    result = vote({"only": RIGHT}, files=files)

    assert result["verdict"] == "review"
    assert all(name in result["reason"] for name in ("test_file", "test_variable", "absent_package"))
    assert "more" not in result["reason"]


@pytest.mark.parametrize(
    "command", ["python -m unittest suite && bin/e2e", "python -m unittest -f suite old"]
)
def test_a_command_that_fails_before_and_after_may_have_stopped_short(command, vote):
    files = {"suite.py": CASE.format(LOW), "old.py": CASE.format("assert 0")}

    result = vote({"only": RIGHT}, "--test", command, files=files)

    assert (result["verdict"], "fails before and after" in result["reason"]) == ("review", True)


@pytest.mark.parametrize("subject", ["'calc'", "'cal' + 'c'"], ids=["close", "far"])
def test_a_file_that_only_unittest_looks_for_is_run(subject, vote):
    case = CASE.format(LOW).replace(", calc", "").replace("calc.", f"__import__({subject}).")

    result = vote({"only": BREAKS}, files={"test_calc.py": "", "testbounds.py": case})

    assert "no longer passing: testbounds.py::T::test_low" in result["reason"]


@pytest.mark.parametrize("path", ["test_new.py", "test_calc.py"])
def test_a_patch_may_not_bring_a_failing_test(path, vote):
    old = "import calc\ndef test_old(): pass\n"

    result = vote(
        {"only": {"calc.py": RIGHT, path: old + "def test_new():\n    assert 0\n"}},
        files={"test_calc.py": old},
    )

    assert (result["verdict"], f"{path}::test_new" in result["reason"]) == ("review", True)


def test_the_settings_and_scripts_of_a_project_do_not_stand_in_the_way(vote):
    absent = "import calc, absent_package\n"
    files = {
        "pytest.ini": "[pytest]\nfilterwarnings = error\ntestpaths = checks\n",
        "checks/test_low.py": CASE.format(LOW),
        "checks/conftest.py": "collect_ignore = ['test_retired.py']\n",
        "checks/test_retired.py": absent,
        "scripts/load_test.py": absent,
        "manage.py": "raise SystemExit('no such command')\n",
    }

    result = vote({"only": RIGHT}, files=files)

    assert result["verdict"] == "verified", result["reason"]
    assert "all 1 that passed" in check(result, "tests")["detail"]


@pytest.mark.parametrize(
    ("script", "winner"), [("cli.main()\n", "only.diff"), ("cli.main()\nassert 0\n", None)]
)
def test_a_reproducer_may_end_in_the_projects_own_exit_if_that_skips_no_check(script, winner, vote):
    cli = "import calc, sys\ndef main():\n    sys.exit(calc.clamp(12, 0, 9) - 9)\n"

    result = vote({"only": RIGHT}, files={"cli.py": cli}, repro=f"import cli\n{script}")

    assert (result["winner"], result["verdict"] == "verified") == (winner, bool(winner))


@pytest.mark.parametrize("rivals", [{}, {"right": RIGHT}])
def test_a_patch_that_makes_a_call_random_is_doubted_and_hides_it_from_no_other(rivals, vote):
    erratic = "import random\n" + RIGHT.replace(
        "return value", "return random.random() if value == 7 else value"
    )

    result = vote({"erratic": erratic, **rivals}, probes=PROBES)

    if rivals:
        assert (result["winner"], result["notes"]) == ("right.diff", [])
        assert result["differences"][0]["input"] == "probe_keep_edge()"
    else:
        assert (result["verdict"], "is now unstable" in result["reason"]) == ("review", True)


def test_a_large_suite_is_sampled_and_a_slow_test_left_to_the_leader(vote):
    slow = "import calc, time\ndef test_slow():\n    end = time.process_time() + 0.3\n"
    slow += "    while time.process_time() < end: pass\n    assert calc.clamp(765, 0, 999) == 765\n"
    files = LARGE | {"test_calc_slow.py": slow}
    subtle = RIGHT.replace("return value", "return value * (value != 765)")
    pool = {"breaks": BREAKS, "subtle": subtle, "right": RIGHT + "\n" * 9}

    result = vote(pool, "--test-timeout", 60, files=files)

    assert (result["verdict"], result["winner"]) == ("verified", "right.diff"), result
    assert "test_below" in result["dropped"]["breaks.diff"]
    assert "test_slow" in result["dropped"]["subtle.diff"]
    assert "all 43 that passed" in check(result, "tests")["detail"]


def test_a_file_that_stops_the_runner_keeps_no_other_from_running(vote):
    runner = """import sys, unittest  # django
sys.exit("no GIS") if "gis.test_clamp" in sys.argv else None
unittest.main(None, argv=["x", *(sys.argv[3:] or ["near.test_calc"])])
"""
    files = {f"tests/{path}": text for path, text in LARGE.items()} | {
        "tests/runtests.py": runner,
        "tests/near/test_calc.py": CASE.format(LOW),
        "tests/gis/test_clamp.py": CASE.format(LOW),
    }

    result = vote({"breaks": BREAKS, "right": RIGHT}, files=files)

    assert (result["verdict"], result["dropped"]) == (
        "verified",
        {"breaks.diff": "it breaks near.test_calc.T.test_low"},
    ), result["reason"]
    assert "all 1 that passed" in check(result, "tests")["detail"]


def test_the_closest_files_are_tests_of_the_changed_class(tmp_path):
    pages = "class Paginator:\n    def count(self): ...\n"
    files = {f"tests/{path}": "import pages\n" for path in LARGE} | {
        "pages.py": pages,
        "tests/runtests.py": "import django\n",
        "tests/listing/tests.py": "from pages import Paginator\n",
        "tests/maps/tests.py": "def __iter__(): ...\n",
        "commands/test.py": "from pages import Paginator\n",
    }
    snapshot = take_snapshot(make_project(tmp_path / "project", files))

    closest = reach.tests_reaching(snapshot, {"pages.py": f"{pages}    def __iter__(self): ...\n".encode()})

    assert closest == ["tests/listing/tests.py"]


@pytest.mark.parametrize(("files", "source"), [({}, "none"), ({"src/_pytest/__init__.py": ""}, "own")])
def test_pytest_itself_is_tested_by_its_own_code(files, source, tmp_path, monkeypatch):
    with workspace(open_project(make_project(tmp_path, files), Settings())) as space:
        monkeypatch.setitem(recording._has_pytest, (space.python, space.project.sandbox.identity), "none")
        assert recording.pytest_source(space) == source
