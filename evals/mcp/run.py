"""The timings, taken by the SDK's client over standard input and output."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from ...core.errors import VouchError
from ...core.results.base import Record
from .client import COMMAND, Connection, connect
from .inputs import CHECKS, MODULES, SESSIONS, Case, make_project

SCALE = 10

_EMPTY_SERVER = (
    sys.executable,
    "-P",
    "-c",
    "from mcp.server.mcpserver import MCPServer; MCPServer('x').run()",
)


class Row(Record):
    """Two median times in seconds, taken in turns."""

    name: str
    seconds: float
    other: str
    other_seconds: float


class Timings(Record):
    rows: list[Row]
    largest_reply: int


def measure(
    project: tuple[Path, str] | None, repeats: int, model: str | None, progress: Callable[[str], None]
) -> Timings:
    """Time the start, `locate` on a `project` with its issue, and the tools on made-up inputs of two sizes.

    With a `model`, sessions are started and cancelled too.
    """
    starts = _medians(repeats, lambda _: _start(COMMAND), lambda _: _start(_EMPTY_SERVER))
    rows = [_row("start to the list of tools", "an empty server of the SDK", starts)]
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as scratch:
        # A real project's index is kept for the next run; all that is made up goes with its folder.
        if project:
            progress("locate on the project")
            rows.append(_locate(*project, repeats))
        roots = [make_project(Path(scratch, str(factor)), MODULES * factor) for factor in (1, SCALE)]
        with connect(
            VOUCHGRAPH_HOME=f"{scratch}/home", VOUCHGRAPH_DATABASE="", VOUCHGRAPH_MODEL=model or ""
        ) as mcp:
            for case in CHECKS:
                progress(case.tool)
                calls = [partial(_check, mcp, case, *sized) for sized in _sized(case, roots)]
                rows.append(_sized_row(case.tool, case, _medians(repeats, *calls)))
            for case in SESSIONS if model else ():
                progress(case.tool)
                rows += _session(mcp, case, roots)
    return Timings(rows=rows, largest_reply=mcp.largest)


def _start(command: Sequence[str]) -> float:
    started = time.perf_counter()
    with connect(command) as mcp:
        mcp.tools()
        return time.perf_counter() - started


def _locate(root: Path, issue: str, repeats: int) -> Row:
    argv = [*COMMAND[:-1], "locate", "-", "--repo", str(root), "--json"]
    command = partial(subprocess.run, argv, input=issue.encode(), stdout=subprocess.DEVNULL, check=True)
    with connect() as mcp:
        mcp.finish("locate", issue="another issue", repo=str(root))
        (own,) = _medians(5 * repeats, lambda _: _timed(mcp.finish, "locate", issue=issue, repo=str(root))[0])
    return _row(
        "locate on the project", "the command", [own, *_medians(repeats, lambda _: _timed(command)[0])]
    )


def _check(mcp: Connection, case: Case, root: Path, size: int, turn: int) -> float:
    return _timed(mcp.finish, case.tool, **case.arguments(root, size, turn))[0]


def _session(mcp: Connection, case: Case, roots: list[Path]) -> Iterator[Row]:
    times: dict[str, list[float]] = {f"{case.tool}: {step}": [] for step in ("start", "status", "cancel")}
    for root, size in _sized(case, roots):
        start, reply = _timed(mcp.call, case.tool, **case.arguments(root, size, 0))
        time.sleep(1)
        status, _ = _timed(mcp.call, "status", id=reply["id"])
        cancel, reply = _timed(mcp.call, "cancel", id=reply["id"])
        if reply["status"] != "cancelled":
            raise VouchError(
                f"{case.tool} ended before it could be cancelled: {reply.get('summary', 'it is done')}"
            )
        for column, seconds in zip(times.values(), (start, status, cancel), strict=True):
            column.append(seconds)
    return (_sized_row(name, case, column) for name, column in times.items())


def _sized(case: Case, roots: list[Path]) -> Iterator[tuple[Path, int]]:
    return zip(roots, (case.size, case.size * SCALE), strict=True)


def _medians(repeats: int, *runs: Callable[[int], float]) -> list[float]:
    """The first turn warms caches, and is not counted."""
    turns = [[run(turn) for run in runs] for turn in range(repeats + 1)]
    return [median(column) for column in zip(*turns[1:], strict=True)]


def _timed(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    value = function(*args, **keywords)
    return time.perf_counter() - started, value


def _sized_row(name: str, case: Case, seconds: list[float]) -> Row:
    return _row(f"{name}, {case.size} {case.unit}", f"{case.size * SCALE} {case.unit}", seconds)


def _row(name: str, other: str, seconds: list[float]) -> Row:
    return Row(name=name, seconds=round(seconds[0], 3), other=other, other_seconds=round(seconds[1], 3))
