"""Which programs pass the hidden tests. Nothing here reaches the judge."""

import pickle
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.errors import SandboxError
from ...sandbox.protocol import Sandbox
from ...sandbox.runner import run_programs
from ...tools.voting.execution import python_command
from .cache import cached
from .data import Problem
from .guest import oracle
from .hidden import hidden_inputs

BASE, PLUS = 1, 2
_ORACLE = Path(oracle.__file__).resolve()
_SECONDS = 10


def label(sandbox: Sandbox, problem: Problem, programs: Sequence[str], suites: int = PLUS) -> list[bool]:
    """Return whether each program passes the base inputs, and with `PLUS` the plus inputs too."""
    grades = cached(
        ["label", problem.id, suites], programs, lambda new: _grade(sandbox, problem, new, suites)
    )
    return [grade == str(suites) for grade in grades]


def _grade(sandbox: Sandbox, problem: Problem, programs: Sequence[str], suites: int) -> list[str]:
    name, solution = problem.function, problem.hidden["canonical_solution"]
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        inputs, cases = f"{folder}/inputs", f"{folder}/cases"
        Path(inputs).write_bytes(pickle.dumps(hidden_inputs(problem)[:suites]))
        base = python_command(Path(folder))
        base = replace(
            base,
            readable=[*base.readable, _ORACLE.parent],
            env={**base.env, "PYTHONPATH": str(_ORACLE.parent)},
            limits=replace(base.limits, memory_mb=4096, seconds=0.5),
        )
        call = f"__import__('oracle').record({name}, {name!r}, {inputs!r}, {cases!r})"
        (reference,) = run_programs(sandbox, base, [problem.prompt + solution], [call], seconds=60 * _SECONDS)
        if not reference.outcomes[0].ok:
            raise SandboxError(f"the reference solution of {problem.id} failed: {reference.outcomes[0]}")
        call = f"__import__('oracle').grade({name}, {name!r}, {cases!r}, {problem.hidden['atol']}, {suites})"
        return [
            run.outcomes[0].value for run in run_programs(sandbox, base, programs, [call], seconds=_SECONDS)
        ]
