"""How long `locate` takes on a checkout, beside reading its files and ranking them with rank-bm25."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from ...core.errors import VouchError
from ...core.results.base import Record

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
    timings: list[Timing]


def measure(root: Path, issue: str, repeats: int) -> Speed:
    """Each figure is the median of `repeats` new processes, but the cold run is made once, with an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        command = (_COMMAND, "locate", "--repo", str(root), "-m", issue, "--json")
        baseline = [_run(home, _BASELINE, str(root), issue) for _ in range(repeats)]
        runs = {
            "baseline, whole command": baseline,
            "baseline, call": baseline,
            "cold command": [_run(home, *command)],
            "warm command": [_run(home, *command) for _ in range(repeats)],
            "warm call": [_run(home, _CALL, str(root), issue)],
        }
    return Speed(
        timings=[
            Timing(
                name=name,
                seconds=round(
                    median(float(said) if name.endswith("call") else wall for wall, _, said in done), 3
                ),
                megabytes=max(size for _, size, _ in done),
            )
            for name, done in runs.items()
        ]
    )


def _run(home: str, program: str, *args: str) -> tuple[float, int, bytes]:
    start = time.perf_counter()
    argv, env = [sys.executable, "-P", "-c", program, *args], os.environ | {"VOUCHGRAPH_HOME": home}
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE) as process:
        said = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise VouchError("a timed program failed; its message is above")
    return time.perf_counter() - start, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10), said
