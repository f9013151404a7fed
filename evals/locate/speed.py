"""How long `locate` takes on a checkout, beside reading its files and ranking them with rank-bm25."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from ...core.errors import UsageError, VouchError
from ...core.results.base import Record
from ...tools.repo.git import git

# Each program gets the folder and the issue, and prints how long its work took without Python's start.
_BASELINE = """
import pathlib, re, sys, time
from rank_bm25 import BM25Okapi
start = time.perf_counter()
split = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+").findall
words = lambda text: [word.lower() for word in split(text)]
files = [path for path in pathlib.Path(sys.argv[1]).rglob("*.py") if path.is_file()]
BM25Okapi([words(path.read_text("utf-8", "replace")) for path in files]).get_top_n(words(sys.argv[2]), files)
print(time.perf_counter() - start)
"""
_CALL = """
import pathlib, statistics, sys, timeit
from vouchgraph.tools.retrieval.locate import locate
root = pathlib.Path(sys.argv[1])
locate("another issue", root)
print(statistics.median(timeit.repeat(lambda: locate(sys.argv[2], root), number=1, repeat=5)))
"""
_COMMAND = "from vouchgraph.apps.cli.main import main; main()"


class Timing(Record):
    """Seconds on the wall, and the largest resident size of any one process."""

    name: str
    seconds: float
    megabytes: int


class Speed(Record):
    """`ratios` compare the timings."""

    timings: list[Timing]
    ratios: dict[str, float]


def measure(root: Path, issue: str, repeats: int, scale: int) -> Speed:
    """A figure is the median of `repeats` new processes; the cold run is made once, with an empty cache.

    With a `scale` above 1, `locate` is also timed on a clone that holds so many copies of the project.
    """
    if not any(path.is_file() for path in root.rglob("*.py")):
        raise UsageError(f"{root} has no Python file for the baseline to rank")
    with tempfile.TemporaryDirectory() as scratch:
        runs = [_run(scratch, _BASELINE, str(root), issue) for _ in range(repeats)]
        base, base_call = _timing("baseline, whole command", runs), _timing("baseline, call", runs)
        cold, warm, call = own = _own(f"{scratch}/home", root, issue, repeats)
        timings = [base, base_call, *own]
        ratios = {
            "baseline / warm command": base.seconds / warm.seconds,
            "baseline / warm call": base_call.seconds / call.seconds,
            "cold command / baseline": cold.seconds / base.seconds,
        }
        if scale > 1:
            large = _own(f"{scratch}/large-home", _copies(root, Path(scratch), scale), issue, repeats)
            for one, grown in zip(own, large, strict=True):
                timings.append(grown.model_copy(update={"name": f"{scale} times as large, {one.name}"}))
                ratios[f"growth in time, {one.name}"] = grown.seconds / one.seconds
                ratios[f"growth in memory, {one.name}"] = grown.megabytes / one.megabytes
    return Speed(timings=timings, ratios={name: round(ratio, 1) for name, ratio in ratios.items()})


def _own(home: str, root: Path, issue: str, repeats: int) -> list[Timing]:
    command = (_COMMAND, "locate", "--repo", str(root), "-m", issue, "--json")
    return [
        _timing("cold command", [_run(home, *command)]),
        _timing("warm command", [_run(home, *command) for _ in range(repeats)]),
        _timing("warm call", [_run(home, _CALL, str(root), issue)]),
    ]


def _copies(root: Path, scratch: Path, count: int) -> Path:
    """The index is keyed by path as well as content, so each copy is read and stored anew."""
    git(scratch, "clone", "--quiet", "--shared", str(root.resolve()), "large")
    for number in range(1, count):
        git(scratch / "large", "read-tree", "-u", f"--prefix=copy{number}/", "HEAD")
    return scratch / "large"


def _timing(name: str, runs: list[tuple[float, int, bytes]]) -> Timing:
    seconds = median(float(said) if name.endswith("call") else wall for wall, _, said in runs)
    return Timing(name=name, seconds=round(seconds, 4), megabytes=max(size for _, size, _ in runs))


def _run(home: str, program: str, *args: str) -> tuple[float, int, bytes]:
    start = time.perf_counter()
    argv, env = [sys.executable, "-P", "-c", program, *args], os.environ | {"VOUCHGRAPH_HOME": home}
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE) as process:
        said = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise VouchError("a timed program failed; its message is above")
    return time.perf_counter() - start, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10), said
