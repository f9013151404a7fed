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
from .corpus import Corpus
from .extraction import Half

_CHARACTERS = 20 * 3000
_RUNS = 5
_MAIN = "from vouchgraph.apps.cli.main import main; main()"


def time_brief(corpus: Corpus, half: Half) -> dict[str, float]:
    """The brief is cut from held-out decisions, and checked against the whole statute book."""
    text = "\n\n".join(row["text"] for row in corpus.held_out(half))[:_CHARACTERS]
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(corpus.store(0), Path(scratch, "law", corpus.law))
        brief = Path(scratch, "brief.txt")
        brief.write_text(text, encoding="utf-8")
        command = [sys.executable, "-c", _MAIN, "cite", str(brief), "--law", corpus.law, "--json"]
        seconds: list[float] = []
        output = b"{}"
        for _ in range(_RUNS):
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, env=os.environ | {"VOUCHGRAPH_HOME": scratch})
            seconds.append(time.perf_counter() - start)
            if done.returncode > 1 or not (output := done.stdout):
                raise VouchError(f"cite failed: {done.stderr.decode(errors='replace')}")
    citations = len(json.loads(output)["citations"])
    return {"citations": citations, "median_seconds": statistics.median(seconds), "slowest": max(seconds)}
