"""Ctrl-C at random moments. The seconds are reported, and no test rests on them."""

import os
import random
import signal
import threading
import time

from support import numbered
from support.kills import report, size
from support.providers import HANG
from vouchgraph.graphs.store import list_sessions


def interrupt(command):
    started = time.monotonic()
    os.killpg(command.process.pid, signal.SIGINT)
    command.finish()
    assert "Traceback" not in command.errors, command.errors
    return round(time.monotonic() - started, 2)


def test_fix(launch, server, tmp_path):
    rng, seconds, length = random.Random(5), [], 3.0
    for number in range(size(1)):
        root, asked = numbered.project(tmp_path / "project", number), len(server.requests)
        command = launch("fix", "-m", numbered.issue(number), "--repo", root)
        while command.process.is_alive() and len(server.requests) == asked:
            time.sleep(0.01)
        command.process.join(rng.uniform(0, length) * bool(number))
        if command.process.is_alive():
            seconds.append(interrupt(command))
        assert launch.left() == []
        (session,) = list_sessions(limit=1)
        if session.status != "done":
            assert (command.status, f"vouchgraph resume {session.id}" in command.errors) == (130, True)
            assert size(1) == 1 or launch("resume", session.id).finish().json["verdict"] == "verified"
        else:
            length /= 1.5
    report("Ctrl-C in fix", seconds=sorted(seconds))


def test_batch(launch, server, tmp_path):
    file, stuck = numbered.batch_file(tmp_path / "items.jsonl", [numbered.task(0)]), threading.Event()
    server.script = lambda request: stuck.set() or HANG
    command = launch("batch", file)
    assert stuck.wait(200)

    report("Ctrl-C in a batch", seconds=interrupt(command))

    assert (command.status, launch.left(), list_sessions()[0].status) == (130, [], "interrupted")
