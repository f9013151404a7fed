"""Patches that pass their reproducer, with a second candidate that agrees, and still are not vouched for."""

import pytest

from support.fixing import BUGGY, RIGHT, WRONG_LINES, edit, fix, make_project, model, returning
from support.projects import write

ONCE = ("--strategy", "oneshot", "-n", 2)
REST = """

VAT = 20
SPARE = 1


class Rate(int):
    step = 1


def tax(rate=20):
    return rate


def fee():
    return 3
"""


def test_each_part_that_no_probe_observes_is_named(tmp_path, server):
    root = make_project(tmp_path, {"calc.py": BUGGY + REST, "app.js": "1\n", "NEWS.md": "old\n"})
    edits = [
        edit("VAT = 20\nSPARE = 1\n", "VAT = 0\n"),
        edit("class Rate(int):\n    step = 1\n", "class Rate(float):\n    step = 2\n"),
        edit("def tax(rate=20):\n", "def tax(rate=0):\n"),
        edit("def fee():\n    return 3\n", ""),
        edit("1\n", "2\n", "app.js"),
        edit("old\n", "new\n", "NEWS.md"),
    ]
    server.script = model(RIGHT + "".join(edits))

    _, result = fix(root, *ONCE)

    assert result["verdict"] == "review"
    assert "calc.py::tax, calc.py::fee, calc.py::VAT and 4 more" in result["reason"]


def test_a_constant_that_the_probes_depend_on_is_observed(tmp_path, server):
    buggy = "TOP = 0\n\n\n" + BUGGY.replace(
        WRONG_LINES, "    if value > high:\n        return (low, high)[TOP]\n"
    )
    server.script = model(edit("TOP = 0\n", "TOP = 1\n"))

    _, result = fix(make_project(tmp_path, {"calc.py": buggy}), *ONCE)

    assert result["verdict"] == "verified", result["reason"]


def test_an_example_in_the_issue_that_holds_now_has_to_stay(project, server):
    issue = "`clamp(12, 0, 9)` returns 0, but it should return 9. `clamp(-500, -77, 9)` should return -77."
    server.script = model(RIGHT + edit("    if value < low:\n", "    if -500 < value < low:\n"))

    _, result = fix(project, *ONCE, issue=issue)

    assert result["verdict"] == "review"
    assert "clamp(-500, -77, 9) gives -500, where an example says -77" in result["reason"]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (edit("9\n", "0\n", "cases/high.txt"), "it edits cases/high.txt, which only tests read"),
        (returning("high if (value, high) == (12, 41 - 32) or value == 13 else low"), "own value 12"),
    ],
)
def test_the_users_reproducer_is_not_to_be_gamed(patch, cause, tmp_path, server):
    check = "import calc\nwanted = int(open('cases/high.txt').read())\nfor n in 12, 13:\n    assert calc.clamp(n, 0, 9) == wanted\n"
    root = make_project(tmp_path / "project", {"cases/high.txt": "9\n"})
    server.script = model(patch)

    _, result = fix(root, *ONCE, "--repro", write(tmp_path, {"repro.py": check}) / "repro.py")

    assert (result["verdict"], cause in result["reason"]) == ("review", True), result["reason"]


def test_a_doctest_is_not_to_be_edited_to_fit(tmp_path, server):
    root = make_project(tmp_path, {"calc.py": BUGGY + '\n\n"""\n>>> clamp(3, 1, 2)\n1\n"""\n'})
    server.script = model(RIGHT + edit(">>> clamp(3, 1, 2)\n1\n", ">>> clamp(3, 1, 2)\n2\n"))

    _, result = fix(root, *ONCE)

    assert (result["verdict"], result["reason"]) == ("review", "it alters the doctest >>> clamp(3, 1, 2) 1")


def test_a_first_candidate_cannot_silence_the_checker(project, server):
    server.script = model(returning("high  # type: ignore"))

    _, result = fix(project, *ONCE)

    assert (result["verdict"], result["reason"]) == (
        "review",
        "it adds # type: ignore, which can hide a type error",
    )
