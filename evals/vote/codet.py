"""CodeGen-16B's completions of HumanEval, with the tests that the same model wrote.

As in CodeT and SRank, the prompts have no examples, and a program is right if it passes the original tests.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...sandbox.protocol import Sandbox
from ...tools.voting.task import read_claims, read_task
from .cases import Case, cast
from .data import essence, load_problems, read_records
from .labels import BASE, label
from .scores import accuracy, best, chance, picks
from .tables import Cell, Report, Table

_NEXT_STATEMENT = re.compile(r"\n(?:class|def|#|if|print)")
_TESTS_PER_SAMPLE = 5
_TUNED_ON_EVERY = 4


def load_codet(
    data: Path, sandbox: Sandbox, say: Callable[[str], None], limit: int | None = None
) -> list[Case]:
    problems = load_problems(data, "humaneval")
    written = read_records(data / "codet_tests_humaneval_codegen16b.jsonl.gz")
    tests = {record["task_id"]: "".join(map(_first_tests, record["samples"])) for record in written}
    cases: list[Case] = []
    for record in list(read_records(data / "codet_solutions_humaneval_codegen16b.jsonl.gz"))[:limit]:
        problem, prompt = problems[record["task_id"]], record["prompt"]
        say(problem.id)
        programs = [prompt + _NEXT_STATEMENT.split(sample)[0] for sample in record["samples"]]
        claims = read_claims(tests[problem.id], problem.function)
        task = replace(read_task(prompt, problem.function), examples=(), seeds=(), claims=claims)
        (ballot,) = cast(sandbox, task, [programs])
        right = label(sandbox, problem, [*map(essence, programs)], BASE)
        cases.append(Case("HumanEval", "codegen16b", problem.id, task, ballot, right))
    return cases


def _first_tests(sample: str) -> str:
    """A sample continues the word `assert`. CodeT keeps the first five tests of each."""
    return "".join(f"assert {test.strip()}\n" for test in sample.split("assert ")[:_TESTS_PER_SAMPLE])


def report(cases: list[Case]) -> Report:
    scored = {
        "random pick": chance(cases),
        "semanticvote": picks(cases, "semanticvote"),
        "mbr-exec": picks(cases, "mbr-exec"),
        "default, without the tests' results": picks(
            cases, "default", lambda one: replace(one, task=replace(one.task, claims=()))
        ),
        "default": picks(cases, "default"),
        "best pick": best(cases),
    }
    held_out = [index for index in range(len(cases)) if index % _TUNED_ON_EVERY]
    rows: list[list[Cell]] = [[name, accuracy(one), accuracy(one[held_out])] for name, one in scored.items()]
    columns = ["", f"All tasks ({len(cases)})", f"Not tuned on ({len(held_out)})"]
    return Report(tables={"codet": Table(title="Per cent right, CodeGen-16B", columns=columns, rows=rows)})
