"""How long do eight candidates take, against the checker run afresh on each?"""

import itertools
import resource
import shutil
import time
import uuid
from collections.abc import Callable
from typing import TypeVar

from ...core.home import home, project_key
from ...core.results.base import Record
from ...tools.typecheck.check import new_errors
from .faults import faults, with_faults
from .projects import cold_run, package_files, project_of

Value = TypeVar("Value")

_CANDIDATES = 8
_SETTINGS = {"mypy": "mypy.ini", "pyright": "pyrightconfig.json"}
_EMPTY = {"mypy": b"[mypy]\n", "pyright": b"{}"}


class Seconds(Record):
    wall: float
    cpu: float


class Speed(Record):
    """`ours` starts with no cache, and includes the unpatched runs; `afresh` includes none of those."""

    checker: str
    package: str
    lines: int
    modules: list[str]
    afresh: Seconds
    ours: Seconds
    new_errors: int
    same_errors: bool


def measure_speed(checker: str, package: str, modules: int, seed: int) -> Speed:
    """One candidate after another, each with a fault in one of the package's most imported modules."""
    title, files = package_files(package)
    source = b"\n".join(files.values())
    central = sorted(
        files, key=lambda path: -source.count(f".{path.rpartition('/')[2][:-3]} import ".encode())
    )[:modules]
    # No earlier run has seen this folder or this content.
    run = f"speed-{uuid.uuid4().hex}"
    project = project_of(run, {**files, _SETTINGS[checker]: _EMPTY[checker], run: b""}, checker)
    try:
        seeded = itertools.islice(faults(project.snapshot, seed, central), _CANDIDATES)
        candidates = [with_faults(project.snapshot, [fault]) for fault in seeded]
        ours, our_time = _timed(lambda: [new_errors(project, changes) for changes in candidates])
        theirs, their_time = _timed(lambda: [cold_run(project, changes) for changes in candidates])
        old = {(*error[:2], error.headline) for error in cold_run(project, {})}
    finally:
        shutil.rmtree(project.root)
        shutil.rmtree(home("workspaces", project_key(project.root)))
    found = [{(error.path, error.line) for error in errors} for errors in ours]
    truth = [{error[:2] for error in errors if (*error[:2], error.headline) not in old} for errors in theirs]
    return Speed(
        checker=checker,
        package=title,
        lines=source.count(b"\n"),
        modules=sorted({path for changes in candidates for path in changes}),
        afresh=their_time,
        ours=our_time,
        new_errors=sum(map(len, ours)),
        same_errors=found == truth,
    )


def _timed(work: Callable[[], Value]) -> tuple[Value, Seconds]:
    def cpu() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    wall_start, cpu_start = time.perf_counter(), cpu()
    value = work()
    return value, Seconds(wall=round(time.perf_counter() - wall_start, 1), cpu=round(cpu() - cpu_start, 1))
