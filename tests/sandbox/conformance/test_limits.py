import os
import signal
import subprocess
import sys
import time

import pytest

from vouchgraph.sandbox.protocol import Limits

# Leaves two processes that hold the streams, one in a session of its own whose parent is gone.
LINGER = """
(setsid sh -c 'trap "" TERM; : > ready; exec sleep 60' &)
sleep 60 &
until [ -e ready ]; do sleep 0.01; done
"""
HOST = """
import signal, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from vouchgraph.sandbox.backends import open_sandbox
from vouchgraph.sandbox.process import stop_all
from vouchgraph.sandbox.protocol import Command

if sys.argv[1] == "e2b":
    from vouchgraph.sandbox.remote import machine
    machine.LEASE_SECONDS = 3
sandbox = open_sandbox(sys.argv[1])
signal.signal(signal.SIGINT, lambda *_: stop_all())
command = Command(["sh", "-c", sys.argv[3]], Path(sys.argv[2]))
with ThreadPoolExecutor(2) as pool:
    runs = [pool.submit(sandbox.run, command) for _ in range(3)]
print(*(type(run.exception()).__name__ for run in runs))
"""


def eventually(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.1)
    return False


def test_nothing_outlives_a_command(shell, survivors):
    done = shell(LINGER + "echo end")
    assert (done.exit_code, done.stdout, done.timed_out) == (0, "end\n", False)
    assert survivors() == []


@pytest.mark.parametrize("seconds", [0.001, 0.02, 0.2])
def test_nothing_outlives_the_time_limit(shell, survivors, seconds):
    done = shell(LINGER + "sleep 60", limits=Limits(seconds=seconds))
    assert (done.exit_code, done.timed_out, done.truncated) == (137, True, False)
    assert survivors() == []


def test_killing_its_parent_frees_no_command(shell, survivors):
    done = shell(LINGER + "kill -STOP $PPID; kill -KILL $PPID; echo end")
    assert (done.stdout, done.timed_out) == ("end\n", False)
    assert survivors() == []


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_vouchgraph(sandbox, workspace, survivors, tmp_path, ending):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    argv = [sys.executable, "-c", HOST, sandbox.name, workspace, LINGER + "exec sleep 61"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": temporary}) as host:
        assert eventually(lambda: survivors().count(["sleep", "61"]) == 2)
        host.send_signal(ending)
        assert host.stdout.read().split() == [b"KeyboardInterrupt"] * 3 * (ending == signal.SIGINT)
    assert eventually(lambda: not survivors() and not any(temporary.iterdir()))


def test_output_is_capped_on_each_stream(shell, survivors):
    limits = Limits(output_bytes=10)
    exact = shell("printf 0123456789; printf 0123456789 >&2", limits=limits)
    assert (exact.exit_code, exact.stdout, exact.truncated) == (0, "0123456789", False)
    over = shell("printf 0123456789x", limits=limits)
    assert (over.exit_code, over.stdout, over.truncated) == (137, "0123456789", True)
    endless = shell("yes >&2", limits=limits)
    assert (endless.stderr, endless.truncated, endless.timed_out) == ("y\n" * 5, True, False)
    assert survivors() == []


def test_a_file_cannot_pass_its_limit(shell, workspace):
    assert shell("head -c 3000000 /dev/zero > big", limits=Limits(file_mb=1)).exit_code != 0
    assert (workspace / "big").stat().st_size == 2**20


def test_one_allocation_past_the_limit_fails(python):
    done = python("print(len(bytes(2**25))); bytes(2**28)", limits=Limits(memory_mb=128))
    assert done.stdout == f"{2**25}\n"
    assert done.stderr.endswith("MemoryError\n")


@pytest.mark.parametrize(
    "script",
    [
        "os.fork(); os.fork(); held = b'x' * 25 * 2**20",
        "import mmap; held = mmap.mmap(-1, 80 * 2**20); held[::4096] = b'x' * (len(held) // 4096)",
    ],
)
def test_memory_is_limited_in_sum(python, script):
    done = python(f"{script}; import time; time.sleep(60)", limits=Limits(memory_mb=64))
    assert (done.exit_code, done.timed_out) == (137, False)
    assert "64 MB of memory" in done.stderr


def test_files_in_memory_count_as_memory(sandbox, shell):
    if sandbox.name not in ("bubblewrap", "e2b"):
        pytest.skip("its temporary folder is on disk")
    done = shell(
        "head -c 40000000 /dev/zero | tee /tmp/a > /dev/shm/a; sleep 60", limits=Limits(memory_mb=64)
    )
    assert "64 MB of memory" in done.stderr


def test_memory_that_forks_share_counts_once(python):
    script = "held = b'x' * 25 * 2**20; os.fork(); os.fork(); import time; time.sleep(0.3)"
    assert python(script, limits=Limits(memory_mb=64)).exit_code == 0


def test_processes_are_limited(shell, survivors):
    script = "for each in $(seq $1); do sleep 60 & done; sleep $2"
    assert shell(script, 6, 0.25, limits=Limits(processes=8)).exit_code == 0
    done = shell(script, 20, 60, limits=Limits(processes=8))
    assert not done.timed_out
    assert "fork" in done.stderr or "8 processes" in done.stderr
    assert survivors() == []
