"""The programs, an issue for each, and whether a version of one is right."""

import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import UsageError
from ...core.inputs import read_text
from ...core.results.vote import Outcome
from ...sandbox.interpreter import Interpreter
from ...sandbox.protocol import Command, Limits, Sandbox
from ...sandbox.runner import run_programs
from ...tools.voting.expectation import value_of

_REPORTED = 12
_SEEN_IN_DEVELOPMENT = "gcd"
_SECONDS = 2
# The cases are JSON, which knows no tuples or generators. `sqrt` is right to within its last argument.
_HARNESS = """

def _value(*arguments):
    value = {name}(*arguments)
    return list(value) if hasattr(value, "__next__") else value


def _passes(arguments, expected):
    import json

    value = json.loads(json.dumps(_value(*arguments)))
    return abs(value - expected) <= arguments[-1] if {name!r} == "sqrt" else value == expected
"""


@dataclass(frozen=True)
class Program:
    """`fix` sees `source` and `issue`. The issue quotes one of the `checks`; the others are hidden."""

    name: str
    source: str
    issue: str
    checks: list[str]

    def is_right(self, sandbox: Sandbox, source: str) -> bool:
        return all(map(_passed, _run(sandbox, self.name, source, self.checks)))


def split_names(data: Path, split: str) -> list[str]:
    """A seeded draw of the programs that have JSON cases is reported; the rest are for tuning."""
    names = sorted(file.stem for file in data.glob("json_testcases/*.json"))
    if not names:
        raise UsageError(f"{data} is not a checkout of QuixBugs: it has no json_testcases")
    unseen = [name for name in names if name != _SEEN_IN_DEVELOPMENT]
    drawn = random.Random(0).sample(unseen, min(_REPORTED, len(unseen)))
    return [name for name in names if (name in drawn) == (split == "report")]


def load_program(data: Path, name: str, sandbox: Sandbox) -> Program:
    """Cases on which the benchmark's own solution is too slow are left out. The first to fail is quoted."""
    source, solution = (
        read_text(data / folder / f"{name}.py") for folder in ("python_programs", "correct_python_programs")
    )
    lines = read_text(data / "json_testcases" / f"{name}.json").splitlines()
    cases = {"_passes({!r}, {!r})".format(*case): case[0] for case in map(json.loads, filter(None, lines))}
    solved = _run(sandbox, name, solution, list(cases))
    checks = [check for check, outcome in zip(cases, solved, strict=True) if _passed(outcome)]
    failing = next((check for check in checks if not _passed(_run(sandbox, name, source, [check])[0])), None)
    if failing is None:
        raise UsageError(f"{name} fails none of its cases")
    arguments = ", ".join(map(repr, cases[failing]))
    (got,), (wanted,) = (_run(sandbox, name, text, [f"_value({arguments})"]) for text in (source, solution))
    seen = {"timeout": "never returns", "unprintable": "goes wrong"}.get(got.status, f"raises {got.status}")
    seen = f"returns {value_of(got.value)!r}" if got.ok else seen
    issue = f"`{name}({arguments})` {seen}, but it should return `{value_of(wanted.value)!r}`."
    return Program(name, source, issue, checks)


def _passed(outcome: Outcome) -> bool:
    return outcome.ok and outcome.value.partition(" ")[0] == "True"


def _run(sandbox: Sandbox, name: str, source: str, calls: list[str]) -> tuple[Outcome, ...]:
    python = Interpreter.own()
    with tempfile.TemporaryDirectory() as folder:
        base = Command(
            [str(python.executable)], Path(folder), readable=python.readable, limits=Limits(seconds=30)
        )
        (run,) = run_programs(sandbox, base, [source + _HARNESS.format(name=name)], calls, seconds=_SECONDS)
    return run.outcomes
