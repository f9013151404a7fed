"""Tests that may be wrong, and the edits that patches share: both order the candidates, and vouch for none."""

import difflib
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fixing import BUGGY, TESTS, WRONG_LINES
from support.projects import write
from vouchgraph.tools.voting.patches.likeness import Hunk, hunks_of, shared_edits, thoroughness

RIGHT = BUGGY.replace(WRONG_LINES, WRONG_LINES.replace("low", "high"))
NINE = RIGHT.replace("return high", "return 9")
CLAIMS = """from calc import clamp
from calc import a_helper_of_one_candidate


def test_high():
    assert clamp(12, 0, 9) == "wrong"
    for high in (9, 7):
        assert clamp(12, 0, high) == high


def test_endless():
    while True:
        pass
"""


@pytest.fixture(autouse=True)
def without_types(monkeypatch):
    monkeypatch.setattr("vouchgraph.tools.voting.patches.trial.checker_for", lambda *_: None)


def adding(text):
    lines = difflib.unified_diff(
        TESTS.splitlines(True), text.splitlines(True), "a/test_calc.py", "b/test_calc.py"
    )
    return "".join(lines)


def claims(tmp_path, files):
    write(tmp_path, files)
    return [part for name in files for part in ("--claims", name)]


def test_a_sound_assertion_after_a_wrong_one_beats_the_majority_and_verifies_nothing(vote, tmp_path):
    flags = claims(tmp_path, {"model.py": CLAIMS, "junk.diff": "no diff"})
    pool = {"nine": NINE, "nine2": NINE + "#\n", "right": RIGHT, "idle": BUGGY + "#\n"}

    result = vote(pool, *flags, "--test-timeout", 9, repro=None)

    assert (result["verdict"], result["winner"]) == ("review", "right.diff")
    assert "there is no reproducer" in result["reason"]
    assert [group["members"] for group in result["clusters"]] == [["right.diff"], ["nine.diff", "nine2.diff"]]
    assert result["dropped"] == {"idle.diff": "it changes nothing that was observed"}
    assert result["differences"][0]["input"] == "test_high: assert clamp(12, 0, high) == high"
    assert "9 == 7" in result["differences"][0]["outcomes"]["nine.diff"]
    assert result["notes"][0].startswith("junk.diff was left out: the patch does not apply")


def test_claims_that_split_the_candidates_stand_in_the_way_of_verified(vote, tmp_path):
    files = {
        "one.diff": adding(TESTS + "\n\ndef test_high():\n    assert clamp(12, 0, 7) == 7\n"),
        "two.diff": adding(TESTS + "\n\ndef test_high():\n    assert clamp(12, 0, 7) == 9\n"),
        "script.py": "from calc import *\nif __name__ == '__main__':\n    assert clamp(12, 0, 5) == 5\n",
    }

    result = vote({"nine": NINE, "right": RIGHT}, *claims(tmp_path, files))

    assert (result["verdict"], result["winner"], result["dropped"]) == ("review", "right.diff", {})
    assert "nine.diff passes the unvouched test_high: assert clamp(12, 0, 7) == 9" in result["reason"]


def test_a_claim_that_rewrites_a_test_excuses_breaking_it_but_not_from_review(vote, tmp_path):
    flags = claims(tmp_path, {"new.diff": adding(TESTS.replace("== 0", "== -1"))})

    result = vote({"keeps": RIGHT, "meant": RIGHT.replace("return low", "return value")}, *flags)

    assert (result["verdict"], result["winner"]) == ("review", "meant.diff")
    assert "no longer passing: test_calc.py::test_below" in result["reason"]


def test_with_nothing_to_run_the_patch_that_does_what_the_others_do_in_part_wins(vote):
    one, two = "FIRST = max(1, 2)\n", "SECOND = min(3, 4)\n"
    padded = f'{BUGGY}{one}def other():\n    """{two}"""\n    return [5, 6, 7, 8, 9]  # {two}'
    pool = {"padded": padded, "one": BUGGY + one, "two": BUGGY + two, "both": BUGGY + one + two}

    assert vote(pool, repro=None)["winner"] == "both.diff"


@given(st.lists(st.lists(st.text("ab (", max_size=8), max_size=3), min_size=1, max_size=4))
def test_edits_that_no_other_patch_makes_count_for_nothing(patches):
    pool = {str(n): [Hunk(path="a.py", removed=[], added=lines)] for n, lines in enumerate(patches)}
    padding = [
        Hunk(path="a.py", removed=["x = y"], added=["z(1)"]),
        Hunk(path="b.py", removed=[], added=patches[0]),
    ]

    assert shared_edits(pool | {"0": pool["0"] + padding}) == shared_edits(pool)


def test_the_patch_that_also_mends_the_twin_is_the_more_thorough():
    twins = "def left(x):\n    return x - 1\n\n\ndef right(x):\n    return x - 1\n"
    half = twins.replace("x - 1", "x + 1", 1)
    pool = {"half": half, "copy": f"import os\n{half}", "whole": twins.replace("x - 1", "1 + x")}
    snapshot = SimpleNamespace(read=lambda _: twins.encode())
    hunks = {name: hunks_of(snapshot, {"a.py": text.encode()}) for name, text in pool.items()}
    scores = thoroughness(hunks)

    assert [[place for hunk in one for place in hunk.places] for one in hunks.values()] == [
        ["left"],
        ["left"],
        ["left", "right"],
    ]
    assert scores["whole"] > scores["half"] == scores["copy"]


def test_a_patch_gains_nothing_beyond_six_places():
    def touching(count):
        return [Hunk(path="a.py", removed=[], added=[], places=[f"f{n}"]) for n in range(count)]

    scores = thoroughness({"six": touching(6), "sixty": touching(60)})
    assert scores["six"] == scores["sixty"]


def test_a_claim_that_nests_too_deeply_is_left_out(vote, tmp_path):
    flags = claims(tmp_path, {"deep.diff": adding(f"{TESTS}def test_deep():\n    assert {'1 + ' * 900}1\n")})

    assert vote({"right": RIGHT}, *flags, repro=None)["notes"][0].startswith("deep.diff was left out")
