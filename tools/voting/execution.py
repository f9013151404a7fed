"""Running candidate functions."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ...sandbox.interpreter import Interpreter
from ...sandbox.protocol import Command, Limits, Sandbox
from ...sandbox.runner import Run, run_programs

Execute = Callable[[Sequence[str], Sequence[str]], list[Run]]
"""Takes programs and calls, and returns a run for each program."""

SECONDS = 1.0
LOAD_SECONDS = 10.0
MAX_TIMEOUTS = 3


def python_command(
    workspace: Path, python: Interpreter | None = None, load_seconds: float = LOAD_SECONDS
) -> Command:
    python = python or Interpreter.own()
    return Command(
        [str(python.executable)],
        workspace,
        python.readable,
        env={"OPENBLAS_NUM_THREADS": "1"},
        limits=Limits(seconds=load_seconds, memory_mb=2048),
    )


def executor(
    sandbox: Sandbox,
    python: Interpreter | None = None,
    seconds: float = SECONDS,
    max_timeouts: int | None = MAX_TIMEOUTS,
    load_seconds: float = LOAD_SECONDS,
) -> Execute:
    """Run programs in empty folders, on vouchgraph's own interpreter unless `python` names another."""

    def execute(programs: Sequence[str], calls: Sequence[str]) -> list[Run]:
        with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
            base = python_command(Path(folder).resolve(), python, load_seconds)
            return run_programs(
                sandbox, base, programs, calls, seconds=seconds, max_timeouts=max_timeouts, printed=True
            )

    return execute
