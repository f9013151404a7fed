"""Commands that start at once, forked from a process that has done the imports, and killing them.

with commands(tmp_path) as launch:
    seconds = launch("law", "import", ...).finish().seconds
    hit = launch("law", "import", ...).kill_after(rng.uniform(0, seconds))  # False: it had ended
    assert launch.left() == []
"""

import ctypes
import itertools
import json
import multiprocessing
import os
import signal
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_WARM = [
    "pytest",
    "langchain_openai",
    "openai.resources.chat",
    "vouchgraph.apps.cli.main",
    "vouchgraph.graphs.running",
    "vouchgraph.tools.law.importer",
]
_PR_SET_CHILD_SUBREAPER = 36


def size(usual):
    """The size of a campaign: `CAMPAIGN_SIZE`, or the small one of an ordinary test run."""
    return int(os.environ.get("CAMPAIGN_SIZE") or usual)


def report(name, **figures):
    """Shown with `pytest -s`."""
    print(f"\n{name}: {json.dumps(figures)}")


@dataclass
class Command:
    process: multiprocessing.Process
    output: Path
    started: float
    seconds: float = 0

    def finish(self):
        self.process.join()
        self.seconds = time.monotonic() - self.started
        return self

    def kill_after(self, seconds):
        """SIGKILL to its process group, as from a shell. Return whether it was still running."""
        self.process.join(seconds)
        if self.process.is_alive():
            self.process.kill()
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        return self.finish().status == -signal.SIGKILL

    @property
    def status(self):
        return self.process.exitcode

    @property
    def errors(self):
        return self.output.with_suffix(".err").read_text()

    @property
    def json(self):
        assert "Traceback" not in self.errors, self.errors
        return json.loads(self.output.read_text())


class Launcher:
    def __init__(self, folder):
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(_WARM)
        self._outputs = (folder / f"command-{number}.out" for number in itertools.count())
        self.launched = []
        self("sessions", "--limit", 1).finish()
        self._before = set(psutil.Process().children(recursive=True))

    def __call__(self, *args, **variables):
        """Start `vouchgraph ARGS --json` in the present environment."""
        output = next(self._outputs)
        for path in (output, output.with_suffix(".err")):
            path.touch()
        argv = [*map(str, args), "--json"]
        process = self._context.Process(target=_run, args=(argv, {**os.environ, **variables}, output))
        process.start()
        self.launched.append(Command(process, output, time.monotonic()))
        return self.launched[-1]

    def left(self, patience=20):
        """The processes that commands have left behind, and that do not end by themselves."""
        deadline = time.monotonic() + patience
        while (found := self._living()) and time.monotonic() < deadline:
            time.sleep(0.02)
        return found

    def _living(self):
        found = []
        for process in set(psutil.Process().children(recursive=True)) - self._before:
            with suppress(psutil.NoSuchProcess, ChildProcessError):
                if process.status() == psutil.STATUS_ZOMBIE:
                    os.waitpid(process.pid, os.WNOHANG)
                else:
                    found.append(process)
        return found


@contextmanager
def commands(folder):
    """Meanwhile this process adopts orphans, so that none can go unseen."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    launcher = Launcher(folder)
    try:
        yield launcher
    finally:
        for command in launcher.launched:
            command.process.kill()
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _run(argv, variables, output):
    from vouchgraph.apps.cli.main import app
    from vouchgraph.sandbox import process

    # Forks would share the pipe by which a process stops its own commands.
    process._ALARM, process._RAISE_ALARM = os.pipe()
    os.setsid()
    os.environ.clear()
    os.environ.update(variables)
    for descriptor, path in ((1, output), (2, output.with_suffix(".err"))):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    sys.stdout.reconfigure(line_buffering=True)
    app(argv, prog_name="vouchgraph")
