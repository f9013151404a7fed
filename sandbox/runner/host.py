"""Starts zygotes, feeds them programs, and reads what comes back as data."""

import json
import os
import tempfile
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...core.errors import SandboxError
from ...core.results.vote import Outcome
from ..protocol import Command, Completed, Sandbox
from .guest.slate import LINE_BYTES

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_GUEST = Path(__file__).resolve().parent / "guest"
# The guest is loaded as a package of its own, so that its folder shadows none of a project's modules.
_START = (
    "import sys; guest = sys.modules['_guest'] = type(sys)('_guest'); guest.__path__ = [sys.argv.pop()];"
    "from _guest.zygote import main; main()"
)
_PROGRAMS_PER_ZYGOTE = 4


@dataclass(frozen=True)
class Run:
    """One outcome for each call. After a `load_error`, each is that failure."""

    outcomes: tuple[Outcome, ...]
    reached: tuple[bool, ...]
    load_error: str | None = None


@dataclass(frozen=True)
class Batch:
    programs: Sequence[str]
    calls: Sequence[str]


_Job = tuple[str, Sequence[str]]


def run_programs(
    sandbox: Sandbox,
    base: Command,
    programs: Sequence[str],
    calls: Sequence[str],
    *,
    seconds: float,
    watch: Mapping[str, Collection[int]] = {},
    max_timeouts: int | None = None,
    printed: bool = False,
) -> list[Run]:
    """Load each program as a module, and evaluate each call in it, in order.

    `base.argv` starts Python. Loading may take `base.limits.seconds`, and each call `seconds`. A single
    program runs in `base.workspace`; several may only read it, and each starts in an empty folder.
    `watch` maps absolute paths to line numbers. After `max_timeouts`, a program's other calls are `skipped`.
    With `printed`, the `message` of a call that returns None is the start of what it printed.
    """
    batches = [Batch(programs, calls)]
    return run_batches(
        sandbox, base, batches, seconds=seconds, watch=watch, max_timeouts=max_timeouts, printed=printed
    )[0]


def run_batches(
    sandbox: Sandbox,
    base: Command,
    batches: Sequence[Batch],
    *,
    seconds: float,
    watch: Mapping[str, Collection[int]] = {},
    max_timeouts: int | None = None,
    printed: bool = False,
    workers: int | None = None,
) -> list[list[Run]]:
    """`run_programs` for several sets of programs and calls, which share the warm sandboxes."""
    jobs = [(program, batch.calls) for batch in batches for program in batch.programs]
    options = {
        "seconds": seconds,
        "load_seconds": base.limits.seconds,
        "max_timeouts": max_timeouts or 2**31,
        "watch": {path: sorted(lines) for path, lines in watch.items()},
        "printed": printed,
        "most_calls": max((len(batch.calls) for batch in batches), default=0),
        "shared": len(jobs) > 1,
    }
    workers = max(1, min(workers or CORES, len(jobs) // _PROGRAMS_PER_ZYGOTE))
    with ThreadPoolExecutor(workers) as pool:
        futures = [pool.submit(_run_all, sandbox, base, jobs[n::workers], options) for n in range(workers)]
    shares = [future.result() for future in futures]
    runs = (shares[index % workers][index // workers] for index in range(len(jobs)))
    return [[next(runs) for _ in batch.programs] for batch in batches]


def _run_all(sandbox: Sandbox, base: Command, jobs: Sequence[_Job], options: Mapping[str, Any]) -> list[Run]:
    runs: list[Run] = []
    ahead = most = len(jobs)
    while waiting := jobs[len(runs) : len(runs) + ahead]:
        done = _launch(sandbox, base, waiting, options)
        _, ready, printed = done.stdout.partition("\x1eready\x1e")
        if not ready:
            cause = done.stderr.strip().splitlines()[-1:] or [f"exit status {done.exit_code}"]
            raise SandboxError(f"Python did not start in the sandbox: {cause[0]}")
        if printed == "unfenced" and len(waiting) > 1:
            ahead = most = 1
            continue
        *records, rest = printed.split("\x1e")
        runs += [_read(record, len(calls)) for record, (_, calls) in zip(records, waiting, strict=False)]
        if len(records) < len(waiting) and not (records and rest == "retired"):
            ending = Outcome("timeout") if done.timed_out else Outcome("crashed", message="ended its sandbox")
            runs.append(_unloaded(ending, len(waiting[len(records)][1])))
        # Where zygotes end early, sending every remaining program each time would take quadratic time.
        ahead = min(most, 4 * len(records) + 16)
    return runs


def _launch(sandbox: Sandbox, base: Command, jobs: Sequence[_Job], options: Mapping[str, Any]) -> Completed:
    frames: list[bytes] = []
    for index, (program, calls) in enumerate(jobs):
        if not index or calls is not jobs[index - 1][1]:
            frames.append(_frame(b"C", json.dumps(list(calls))))
        frames.append(_frame(b"P", program))
    steps = sum(len(calls) + 1 for _, calls in jobs)
    # The zygote keeps the time. This limit only ends one that is itself stuck.
    seconds = 60 + 2 * (len(jobs) * base.limits.seconds + steps * (options["seconds"] + 0.2))
    command = replace(
        base,
        argv=[*base.argv, "-c", _START, json.dumps({**options, "several": len(jobs) > 1}), str(_GUEST)],
        readable=[*base.readable, _GUEST],
        env={"PYTHONHASHSEED": "0", **base.env},
        stdin=b"".join(frames),
        limits=replace(
            base.limits, seconds=seconds, output_bytes=base.limits.output_bytes + steps * LINE_BYTES
        ),
    )
    if not options["shared"]:
        return sandbox.run(command)
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        readable = [*command.readable, base.workspace, *base.writable]
        return sandbox.run(replace(command, workspace=Path(folder).resolve(), readable=readable, writable=()))


def _frame(kind: bytes, text: str) -> bytes:
    data = text.encode(errors="surrogatepass")
    return b"%b%010d%b" % (kind, len(data), data)


def _read(record: str, calls: int) -> Run:
    *lines, kind = record.split("\n")
    if kind == "L" and len(lines) == 1:
        return _unloaded(_outcome(lines[0][1:]), calls)
    if kind != "R" or len(lines) != calls:
        return _unloaded(Outcome("crashed", message="damaged its own record"), calls)
    return Run(tuple([_outcome(line[1:]) for line in lines]), tuple([line[:1] == "1" for line in lines]))


def _unloaded(outcome: Outcome, calls: int) -> Run:
    return Run((outcome,) * calls, (False,) * calls, str(outcome))


@lru_cache(maxsize=1024)
def _outcome(line: str) -> Outcome:
    try:
        match json.loads(line):
            case [str(status), str(value), str(changed), str(message)]:
                texts = (status, value, changed, message)
                return Outcome(*(text.encode(errors="backslashreplace").decode() for text in texts))
            case _:
                pass
    except (ValueError, RecursionError):
        pass
    return Outcome("crashed", message="damaged its own record")
