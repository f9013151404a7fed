"""Work in a process of its own, which outlives its caller and which any process can watch or end.

This module is also that process's program.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from ..core import errors
from ..core.errors import UsageError, VouchError
from ..core.home import home
from .stopping import interruptible

# Takes a function for lines of progress, and returns plain data. It must be picklable.
Work = Callable[[Callable[[str], None]], Any]

KEPT_DAYS = 7
_PROGRAM = ("-P", "-m", f"{__package__}.workers")  # -P: nothing is imported from the user's folder.
_POLL_SECONDS = 0.02
_GRACE_SECONDS = 5


class CancelledError(VouchError):
    """The worker was ended before it had a result."""


@dataclass(frozen=True)
class Worker:
    """A handle by id. All that is known of a worker is in its folder."""

    id: str

    def start(self, work: Work) -> None:
        """Return as soon as the process runs. An id that has ended can be started again."""
        from filelock import FileLock

        order = pickle.dumps(work)
        with FileLock(home("locks") / "workers"):
            if not self.ended():
                raise UsageError(f"{self.id} is in use by another process")
            self.wait()
            _sweep()
            shutil.rmtree(self._folder, ignore_errors=True)
            with (home("workers", self.id) / "log").open("wb") as log:
                process = subprocess.Popen(
                    [sys.executable, *_PROGRAM, self.id],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            threading.Thread(target=process.communicate, args=[order], daemon=True).start()
            while self._read("pid") is None and process.poll() is None:
                time.sleep(_POLL_SECONDS)

    def keep(self, value: object) -> None:
        """Store an outcome that needed no process."""
        home("workers", self.id)
        self._write("outcome", {"value": value})

    def exists(self) -> bool:
        return self.id.isalnum() and self.id.isascii() and os.path.isdir(self._folder)

    def alive(self) -> bool:
        return self._process() is not None

    def progress(self) -> str | None:
        """The last line that the work reported."""
        return self._read("progress")

    def ended(self) -> bool:
        """Whether `outcome` can be asked for. The process may still be on its way out."""
        return (self._folder / "outcome").exists() or not self.alive()

    def wait(self, until: Callable[[], object] = bool) -> None:
        """Wait for the process to exit, or for `until` to hold."""
        while self.alive() and not until():
            time.sleep(_POLL_SECONDS)

    def outcome(self) -> Any:
        """Return what the ended work returned, or raise what it raised."""
        outcome = self._read("outcome")
        if outcome is None:
            raise VouchError(f"the worker process ended without a result; see {self._folder / 'log'}")
        if "value" in outcome:
            return outcome["value"]
        if "error" in outcome:
            raise getattr(errors, outcome["kind"])(outcome["error"], **outcome["fields"])
        raise CancelledError("cancelled")

    def stop(self) -> bool:
        """End the process and all below it, and wait for that. Return whether there was one."""
        process = self._process()
        if process is None:
            return False
        family = {process}
        with suppress(psutil.NoSuchProcess):
            family.update(process.children(recursive=True))
            process.terminate()
            deadline = time.monotonic() + _GRACE_SECONDS
            self.wait(until=lambda: time.monotonic() > deadline)
            process.suspend()
            family.update(process.children(recursive=True))
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_lives, family)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        if self._read("outcome") is None:
            self._write("outcome", {})
        return True

    def serve(self) -> None:
        """Be the worker: carry out the work that comes on standard input."""
        try:
            with interruptible():
                self._write("pid", os.getpid())
                work: Work = pickle.load(sys.stdin.buffer)
                outcome = {"value": work(lambda text: self._write("progress", text))}
        except VouchError as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
            outcome = {"error": str(error), "kind": kind.__name__, "fields": error.fields}
        except KeyboardInterrupt:
            outcome = {}
        self._write("outcome", outcome)

    @property
    def _folder(self) -> Path:
        return home("workers") / self.id

    def _process(self) -> psutil.Process | None:
        """A process id is used again, so the command line has to be this worker's too."""
        if pid := self._read("pid"):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if process.cmdline()[-len(_PROGRAM) - 1 :] == [*_PROGRAM, self.id]:
                    return process
        return None

    def _read(self, name: str) -> Any:
        try:
            return json.loads((self._folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def _write(self, name: str, value: object) -> None:
        draft = self._folder / f"{name}.{os.getpid()}.{threading.get_ident()}"
        draft.write_text(json.dumps(value))
        draft.replace(self._folder / name)


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _sweep() -> None:
    oldest = time.time() - KEPT_DAYS * 86400
    for folder in home("workers").iterdir():
        if folder.stat().st_mtime < oldest and not Worker(folder.name).alive():
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    Worker(sys.argv[1]).serve()
