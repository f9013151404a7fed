"""The runner beside evalplus's `untrusted_check`, on the same programs and inputs, on one core."""

import json
import pickle
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from ...core.errors import SandboxError, UsageError
from ...sandbox.protocol import Command, Sandbox
from ...sandbox.runner import Batch, run_batches, run_programs
from ...tools.voting.execution import SECONDS, python_command
from ...tools.voting.literals import Arguments
from .data import SPLITS, Problem, load_pool, load_problems
from .guest import baseline
from .hidden import hidden_inputs
from .tables import Cell, Report, Table

_INPUTS = 30
_TASKS = 50
_QUICK = 0.01
_BASELINE = Path(baseline.__file__).resolve()


def measure(data: Path, sandbox: Sandbox, repeats: int) -> Report:
    """The runner's time includes starting its sandbox. evalplus's excludes its start and its imports."""
    if (found := find_spec("evalplus")) is None or found.origin is None:
        raise UsageError("this benchmark needs evalplus: pip install --no-deps evalplus==0.3.1 psutil")
    pool = load_pool(data, "humaneval", SPLITS["dev"][0])
    problems = [one for one in load_problems(data, "humaneval").values() if one.id in pool][:_TASKS]
    rounds: list[tuple[float, float]] = []
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        base, packages = python_command(Path(folder).resolve()), Path(found.origin).parents[1]
        batches = [_quick(sandbox, base, one, pool[one.id]) for one in problems]
        jobs = [
            (one.function, one.prompt + one.hidden["canonical_solution"], batch.programs, _inputs(one))
            for one, batch in zip(problems, batches, strict=True)
        ]
        theirs = replace(
            base,
            argv=[*base.argv, "-P", str(_BASELINE)],
            readable=[*base.readable, _BASELINE.parent, packages],
            env={**base.env, "PYTHONPATH": str(packages), "EVALPLUS_MAX_MEMORY_BYTES": "-1"},
            stdin=pickle.dumps(jobs),
            limits=replace(base.limits, seconds=600),
        )
        for _ in range(repeats):
            rounds.append((_time_evalplus(sandbox, theirs), _time_runner(sandbox, base, batches)))
    count = sum(len(batch.programs) for batch in batches)
    slow, fast = map(median, zip(*rounds, strict=True))
    rows: list[list[Cell]] = [
        ["evalplus", round(count / slow), 1.0],
        [f"vouchgraph, in {sandbox.name}", round(count / fast), round(slow / fast, 1)],
    ]
    title = f"Candidates per second: {count} candidates, {_INPUTS} inputs each, median of {repeats}"
    return Report(tables={"speed": Table(title=title, columns=["Runner", "Per second", "Ratio"], rows=rows)})


def _quick(sandbox: Sandbox, base: Command, problem: Problem, programs: Sequence[str]) -> Batch:
    """Leave out the programs that are slow themselves: they would hide the cost of either runner."""
    calls = [f"{problem.function}({Arguments(tuple(row))})" for row in _inputs(problem)]
    runs = run_programs(sandbox, base, programs, calls, seconds=_QUICK, max_timeouts=1)
    slow = [any(outcome.status == "timeout" for outcome in run.outcomes) for run in runs]
    return Batch([program for program, is_slow in zip(programs, slow, strict=True) if not is_slow], calls)


def _inputs(problem: Problem) -> list[list[object]]:
    return [row for suite in hidden_inputs(problem) for row in suite][:_INPUTS]


def _time_runner(sandbox: Sandbox, base: Command, batches: Sequence[Batch]) -> float:
    started = time.perf_counter()
    run_batches(sandbox, base, batches, seconds=SECONDS, printed=True, workers=1)
    return time.perf_counter() - started


def _time_evalplus(sandbox: Sandbox, command: Command) -> float:
    done = sandbox.run(command)
    if done.exit_code:
        raise SandboxError(f"evalplus failed: {done.stderr[-500:]}")
    return json.loads(done.stdout)
