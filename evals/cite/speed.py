"""The whole `cite` command on a brief of twenty pages, from the interpreter's start to its exit."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ...core.errors import VouchError
from ...core.home import home
from .corpus import Corpus
from .extraction import Half

_CHARACTERS = 20 * 3000
_RUNS = 5
_MAIN = "from vouchgraph.apps.cli.main import main; main()"


def time_brief(corpus: Corpus, half: Half) -> dict[str, float]:
    """The brief is cut from held-out decisions, and checked against the whole statute book.

    One run that is not timed lets Python cache its byte code, as an install does.
    """
    text = "\n\n".join(row["text"] for row in corpus.held_out(half))[:_CHARACTERS].replace("\0", " ")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(corpus.store(0), Path(scratch, "law", corpus.law))
        brief = Path(scratch, "brief.txt")
        brief.write_text(text, encoding="utf-8")
        caching = {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(home("evals", "cite", "bytecode")),
        }
        environment = os.environ | caching | {"VOUCHGRAPH_HOME": scratch}
        command = [sys.executable, "-c", _MAIN, "cite", str(brief), "--law", corpus.law, "--json"]
        citations = _run(command, environment)[1]
        before = sum(os.times()[2:4])
        seconds = [_run(command, environment)[0] for _ in range(_RUNS)]
        processor = (sum(os.times()[2:4]) - before) / _RUNS
        asking = [_run([*command, "--query", text[1000:1300]], environment)[0] for _ in range(_RUNS + 1)][1:]
    return {
        "citations": citations,
        "median_seconds": statistics.median(seconds),
        "slowest": max(seconds),
        "cpu_seconds": processor,
        "median_with_query": statistics.median(asking),
    }


def _run(command: list[str], environment: dict[str, str]) -> tuple[float, int]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, env=environment)
    seconds = time.perf_counter() - start
    if done.returncode > 1 or not done.stdout:
        raise VouchError(f"cite failed: {done.stderr.decode(errors='replace')}")
    return seconds, len(json.loads(done.stdout)["citations"])
