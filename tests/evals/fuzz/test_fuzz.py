"""A short campaign, and that it can find each kind of fault. Growth is judged only by `eval fuzz`."""

import re

import pytest

from support.projects import run_json
from vouchgraph.evals.fuzz import run
from vouchgraph.evals.fuzz.parsers import Parser

SAMPLES = ["key = [1, 2]\n"]


def test_no_parser_fails_on_damaged_text():
    status, report = run_json("eval", "fuzz", "--cases", 150, "--shapes", 0, "--seed", 1)
    assert (status, [row["faults"] for row in report["rows"] if row["faults"]]) == (0, [])
    assert all(row["accepted"] for row in report["rows"])


def test_an_unknown_parser_is_named():
    status, result = run_json("eval", "fuzz", "edit")
    assert (status, "edits/answer" in result["error"]) == (2, True)


@pytest.mark.parametrize(
    ("read", "fault"),
    [
        (lambda text: text.split("=")[1], "IndexError at test_fuzz.py"),
        (lambda text: "=" in text or re.match("(a+)+b", "a" * 60), "Hang at"),
        (lambda text: int("x"), "refuses its own sample"),
    ],
)
def test_a_traceback_or_a_hang_is_found_again_with_the_same_seed(read, fault):
    first, again = (run.fuzz(Parser("a/b", read, SAMPLES, (ValueError,)), 12, 0, 3, 0.05) for _ in range(2))
    assert fault in first.faults[0]
    assert first.accepted == again.accepted < 12


@pytest.mark.parametrize("power", [1, 2])
def test_growth_is_the_exponent_of_the_time_taken(monkeypatch, power):
    spent = []
    monkeypatch.setattr(run, "_clock", lambda: sum(spent))
    row = run.fuzz(Parser("a/b", lambda text: spent.append((len(text) / 1e5) ** power), SAMPLES), 0, 3, 0)
    assert (row.growth, bool(row.faults)) == (pytest.approx(power, abs=0.02), power == 2)
