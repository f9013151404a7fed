"""The macOS back end's own code. On Linux, nono confines it with Landlock, so the profile is not tried."""

import subprocess
import sys
import time

import psutil
import pytest

from vouchgraph.core.errors import SandboxError
from vouchgraph.sandbox.protocol import Command, Limits
from vouchgraph.sandbox.seatbelt import Seatbelt

LINGER = "(perl -MPOSIX -e 'setsid; open F, \">ready\"; exec qw(sleep 60)' &); env -i sleep 60 & until [ -e ready ]; do sleep 0.01; done;"


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def shell(work, script, **options):
    return Seatbelt().run(Command(["sh", "-c", script], work, **options))


def survivors(work):
    return [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(work)]


def eventually(condition):
    return any(condition() or time.sleep(0.1) for _ in range(300))


def test_a_command_gets_its_files_and_no_others(work, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    for name in ("shown", "hidden"):
        work.with_name(name).write_text(name)
    script = (
        'cat - ../shown ../hidden > out; echo a > ../shown; echo "$TOKEN$TMPDIR"; : > "$TMPDIR/a"; exit 7'
    )
    done = shell(work, script, stdin=b"input ", readable=[work.with_name("shown")])
    assert (done.exit_code, (work / "out").read_text()) == (7, "input shown")
    assert work.with_name("shown").read_text() == "shown"
    assert done.stdout.startswith("/")
    assert not work.joinpath(done.stdout.strip()).exists()


@pytest.mark.parametrize(
    ("script", "limits", "status", "said"),
    [
        ("kill -TERM $$", Limits(), 143, ""),
        ("sleep 60", Limits(seconds=1), 137, ""),
        ("yes", Limits(output_bytes=10), 137, ""),
        (
            "for n in 1 2 3 4; do perl -e '$a = 1 x 2e7; sleep 60' & done; wait",
            Limits(memory_mb=64),
            137,
            "memory",
        ),
    ],
)
def test_nothing_outlives_a_command(work, script, limits, status, said):
    done = shell(work, LINGER + script, limits=limits)
    assert (done.exit_code, said in done.stderr) == (status, True)
    assert eventually(lambda: not survivors(work))


def test_nothing_outlives_vouchgraph(work):
    host = "import sys; from vouchgraph.sandbox.seatbelt import *; Seatbelt().run(Command(sys.argv[2:], sys.argv[1]))"
    with subprocess.Popen([sys.executable, "-c", host, work, "sh", "-c", LINGER + "sleep 60"]) as process:
        assert eventually((work / "ready").exists)
        assert survivors(work)
        process.kill()
    assert eventually(lambda: not survivors(work))


def test_a_sandbox_that_cannot_start_is_not_a_failed_command(work):
    (work / "file").touch()
    with pytest.raises(SandboxError, match="file"):
        shell(work / "file", "true")
