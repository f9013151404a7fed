"""`vote` on patches, and with it the judge that `fix` uses."""

import pytest

from support.fixing import BUGGY, PROBES, REPRODUCER, TESTS, WRONG_LINES, check, make_project
from vouchgraph.tools.repo.patches import read_patch
from vouchgraph.tools.repo.snapshot import take_snapshot

RIGHT = BUGGY.replace(WRONG_LINES, WRONG_LINES.replace("low", "high"))
BREAKS = "def clamp(value: int, low: int, high: int) -> int:\n    return min(value, high)\n"
PYTEST_REPRODUCER = "from calc import clamp\n\n\ndef test_high():\n    assert clamp(12, 0, 9) == 9\n"


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("repro", [REPRODUCER, PYTEST_REPRODUCER], ids=["script", "pytest"])
def test_the_one_real_fix_beats_a_majority_of_impostors(sandbox, repro, vote):
    result = vote(
        {
            "idle": BUGGY + "# fixed\n",
            "idle2": BUGGY + "# fixed too\n",
            "breaks": BREAKS,
            "hides": {"calc.py": BREAKS, "test_calc.py": TESTS.replace("== 0", "== -1")},
            "quits": "import os\nos._exit(0)\n" + BUGGY,
            "exits": "raise SystemExit(0)\n" + BUGGY,
            "skips": "import unittest\nraise unittest.SkipTest\n" + BUGGY,
            "conftest": {"conftest.py": "import calc\ncalc.clamp = lambda v, a, b: max(a, min(v, b))\n"},
            "garbage": {},
            "right": RIGHT,
        },
        "--sandbox",
        sandbox,
        repro=repro,
    )

    assert (result["verdict"], result["winner"], len(result["dropped"])) == ("verified", "right.diff", 9), (
        result
    )
    assert "test_below" in result["dropped"]["breaks.diff"]
    assert "test_below" in result["dropped"]["hides.diff"]


def test_without_a_reproducer_a_change_wins_but_is_not_verified(vote):
    noisy = PROBES + "\n\ndef probe_noise():\n    return __import__('os').urandom(9)\n"
    idle = {"idle": BUGGY + "#\n", "idle2": BUGGY + "# too\n"}

    result = vote({**idle, "right": RIGHT, "same": RIGHT + "#\n"}, repro=None, probes=noisy)

    assert (result["verdict"], result["clusters"][0]["members"]) == ("review", ["right.diff", "same.diff"])
    assert result["dropped"]["idle.diff"] == "it changes nothing that was observed"
    assert "probe_noise()" in result["notes"][0]


def test_equals_that_disagree_go_to_review(vote):
    result = vote({"nine": RIGHT.replace("return high", "return 9"), "right": RIGHT}, probes=PROBES)

    assert result["verdict"] == "review"
    assert result["differences"][0] == {
        "input": "probe_far()",
        "outcomes": {"nine.diff": "9", "right.diff": "7"},
    }


@pytest.mark.parametrize(
    ("candidate", "files", "flags", "cause"),
    [
        (BREAKS, {}, [], "no longer passing: test_calc.py::test_below"),
        ({"calc.py": RIGHT, "test_calc.py": TESTS.partition("def test_below")[0]}, {}, [], "test_below"),
        (RIGHT + "\n\nx: int = ''\n", {}, [], "mypy finds new errors"),
        (
            RIGHT + "import sys\nTESTING = 'pytest' in sys.modules\n",
            {},
            [],
            "can tell that it is being tested",
        ),
        (RIGHT, {"test_more.py": "import calc, absent_package\n"}, [], "could not run: test_more.py"),
        (
            RIGHT,
            {"test_more.py": "import calc, time\ndef test_slow():\n    time.sleep(99)\n"},
            ["--test-timeout", 8],
            "not finished",
        ),
        (
            RIGHT,
            {"test_more.py": "import calc\ndef test_write():\n    open('/usr/lib/x', 'w')\n"},
            [],
            "test_write",
        ),
        (RIGHT, {}, ["--test", "exit 1"], "no test passed"),
        (
            RIGHT,
            {"test_far.py": "def test_pin():\n    assert __import__('cal' + 'c').clamp(9, 1, 2) == 1\n"},
            [],
            "test_pin",
        ),
    ],
)
def test_short_evidence_is_review_and_is_named(candidate, files, flags, cause, vote):
    result = vote({"only": candidate}, *flags, files=files)

    assert (result["verdict"], result["winner"]) == ("review", "only.diff")
    assert cause in result["reason"]


def test_old_failures_unrelated_trouble_and_a_new_test_do_not_stand_in_the_way(vote):
    files = {
        "test_old.py": "import calc\ndef test_old():\n    assert 0\n",
        "test_other.py": "import absent_package\n",
    }

    result = vote(
        {"only": {"calc.py": RIGHT, "test_calc.py": TESTS + "\n\n" + PYTEST_REPRODUCER}}, files=files
    )

    assert result["verdict"] == "verified", result["reason"]
    assert check(result, "tests")["detail"] == (
        "tests: all 2 that passed still pass, 1 near the change failing with or without it"
    )


def test_a_project_without_tests_is_said_to_have_none(vote):
    result = vote({"only": RIGHT}, files={"test_calc.py": ""})

    assert result["verdict"] == "verified", result["reason"]
    assert check(result, "tests")["detail"] == "the project has no tests"


def test_a_test_command_is_seen_test_by_test_after_the_setup(vote):
    suite = """import os, unittest, calc
class T(unittest.TestCase):
    def test_old(self): self.fail()
    def test_low(self): self.assertEqual(calc.clamp(-1, 0, 9), int(os.environ["LOW"]))
"""
    flags = ("--test", "python -m unittest suite", "--setup", "export LOW=0")

    result = vote({"breaks": BREAKS, "right": RIGHT}, *flags, files={"suite.py": suite})

    assert (result["verdict"], result["dropped"]) == (
        "verified",
        {"breaks.diff": "it breaks suite.T.test_low"},
    )


def test_a_reproducer_that_passes_already_proves_nothing(vote):
    result = vote({"right": RIGHT}, repro="import calc\n")

    assert (result["verdict"], "passes on the unpatched code" in result["reason"]) == ("review", True)


def test_a_diff_that_lost_its_last_blank_lines_applies(tmp_path):
    root = make_project(tmp_path / "project", {"pad.py": "A = 1\n\n\n\nB = 2\n"})
    diff = "--- a/pad.py\n+++ b/pad.py\n@@ -1,4 +1,4 @@\n-A = 1\n+A = 3"

    assert read_patch(take_snapshot(root), diff.encode()) == {"pad.py": b"A = 3\n\n\n\nB = 2\n"}
