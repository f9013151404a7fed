"""The judge's executor, with a cache and a short time limit."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import starmap

from ...core.results.vote import Outcome
from ...sandbox.protocol import Sandbox
from ...sandbox.runner import Run
from ...tools.voting.execution import Execute, executor
from .cache import cached
from .data import essence

SECONDS = 0.03

_outcome = lru_cache(maxsize=4096)(Outcome)


def cached_executor(sandbox: Sandbox) -> Execute:
    """Equal code runs once, so the judge's second run, which looks for erratic outcomes, finds none."""
    execute = executor(sandbox, seconds=SECONDS, load_seconds=0.5)

    def compute(programs: Sequence[str], calls: Sequence[str]) -> list[object]:
        runs = execute(programs, calls)
        return [
            [
                run.load_error,
                [[one.status, one.value, one.changed, one.message * one.ok] for one in run.outcomes],
            ]
            for run in runs
        ]

    def lookup(programs: Sequence[str], calls: Sequence[str]) -> list[Run]:
        distinct = list(dict.fromkeys(map(essence, programs)))
        rows = cached(["outcomes", SECONDS, calls], distinct, lambda new: compute(new, calls))
        runs = {
            program: Run(tuple(starmap(_outcome, outcomes)), (), error)
            for program, (error, outcomes) in zip(distinct, rows, strict=True)
        }
        return [runs[essence(program)] for program in programs]

    return lookup
