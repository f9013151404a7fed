"""Whatever a task checks is either run or named; none of it is dropped in silence."""

import pytest

from vouchgraph.sandbox.backends import open_sandbox
from vouchgraph.tools.voting.ballot import cast_ballot
from vouchgraph.tools.voting.execution import executor
from vouchgraph.tools.voting.task import read_claims, read_task

BY_VALUE = "dict(sorted(x.items(), key=lambda item: item[1]))"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (">>> xs = [3, 1]\n>>> f(xs)\n[1, 3]", "sorted(x)", "x"),
        (">>> xs = [3, 1]\n>>> f(xs)\n>>> xs\n[1, 3]", "x.sort()", "sorted(x)"),
        ("xs = [3, 1]\nf(xs)\nassert xs == [1, 3]", "x.sort()", "sorted(x)"),
        (">>> print(f(2))\n**", "'*' * x", "'*'"),
        (">>> f(2)\n**", "print('*' * x)", "None"),
        (">>> f(2)\n4", "print(2 * x)", "print(x)"),
        (">>> f([])", "None", "0"),
        ('def f(x):\n    """\n    >>> list(f(2))\n    [0, 1]"""', "range(x)", "range(1, x)"),
        (">>> f(2)\nrange(0, 2)", "range(x)", "[0, 1]"),
        (">>> f(2) == 2**2", "4", "5"),
        (">>> f(-1 * 2)\nTraceback (most recent call last):\n  ...\nValueError: no", "int('x')", "1 / 0"),
        ("Sort by value.\n>>> f({'a': 2, 'b': 1})\n{'b': 1, 'a': 2}", BY_VALUE, "x"),
        ("assert [9, 1] == f(\n    [9, 1]\n)", "x", "sorted(x)"),
        ("assert abs(f(2) - math.sqrt(2)) < 1e-3", "1.414", "1.5"),
        ("assert f(2) == 4 or f(2) == 5", "4", "6"),
        ("assert f(2) == 'a' 'b'", "'ab'", "'a'"),
        ("Such as:\n- `assert f(10) == 2**10`", "1024", "2"),
        ("assert f(2) is True", "True", "1"),
        ("self.assertEqual(4, f(2))", "4", "5"),
        ("with pytest.raises(ValueError):\n    f([])", "max(x)", "1 / 0"),
        ("assert f(23) == 100000000000000000000001", "10**x + 1", "10.0**x + 1"),
        ("f(1) -> 3.14 (approximately)", "3.14159", "3.2"),
        ("Right now f(2) returns 30, but it should return 28.", "28", "30"),
        ("assert f(1) == [1]", "[x]", "kept.append(x) or kept"),
    ],
)
def test_a_check_tells_the_right_program_from_the_wrong_one(text, right, wrong):
    programs = {body: f"kept = []\ndef f(x): return {body}" for body in (right, wrong)}
    ballot = cast_ballot(programs, read_task(text, "f"), [], executor(open_sandbox(), seconds=10))
    assert ballot.passes == {right: (True,), wrong: (False,)}


@pytest.mark.parametrize(
    "text",
    [
        "Right now f(2) returns 30, which is wrong: February has 28.",
        "f(7, 2) returns 3, 1",
        "f(90) -> 1:30",
        "f(5) = 5! = 120",
        "f(3) -> [1, 2, ...]",
        ">>> f(2)  # doctest: +SKIP\n4",
        ">>> other(2)\n4",
    ],
)
def test_what_is_no_whole_expectation_is_no_example(text):
    assert read_task(text, "f").examples == ()


def test_a_check_that_is_not_python_is_named():
    task = read_task("assert f(1) == 1\nassert f(two words) == 2", "f")
    assert (len(task.examples), task.unread) == (1, ("assert f(two words) == 2",))


def test_claims_are_counted_and_may_contradict_each_other():
    claims = read_claims("assert f(1) == 2\nassert f(1) == 3, 'no'\n  assert f(1)==2\nassert f(", "f")
    assert [(example.expected, count) for example, count in claims] == [("2", 2), ("3", 1)]
