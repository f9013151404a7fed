"""One function over many items: in processes on this machine, or on a Ray cluster."""

import itertools
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

from .errors import VouchError

Item = TypeVar("Item")
Result = TypeVar("Result")

TRIES = 3
LOST = f"its worker died {TRIES} times, perhaps for lack of memory"
_GRACE_SECONDS = 1.0


class WorkerLostError(VouchError):
    """The process or the node died each time that it was given one item."""


class Outcome(NamedTuple):
    value: Any = None
    error: Exception | None = None


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many items may be under way."""
        ...

    def give(self, number: int, item: Any) -> None: ...

    def take(self) -> tuple[int, Outcome | None]:
        """Wait for any item. It has no outcome if its worker died."""
        ...

    def close(self) -> None: ...


def spread(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    ray: str | None = None,
    ordered: bool = True,
    lost: Callable[[Item], Result] | None = None,
) -> Generator[Result]:
    """Yield `work(item)` once for each item, `jobs` at a time (default: one per core). Closing stops them.

    `work` and the items are pickled, and items are drawn only as workers fall free. An item whose worker dies
    is run again, so `work` must be safe to repeat; after `TRIES`, `lost` gives its result.
    """
    fresh = enumerate(items)
    given: dict[int, tuple[Item, int]] = {}
    finished: dict[int, Result] = {}
    turn = 0
    with closing(_workers(work, jobs, ray)) as workers:
        while True:
            # Results that wait behind a slow item count too, or they could fill the memory.
            room = min(workers.size - len(given), 4 * workers.size - len(given) - len(finished))
            for number, item in itertools.islice(fresh, max(room, 0)):
                given[number] = item, 1
                workers.give(number, item)
            if not given:
                return
            number, outcome = workers.take()
            item, tries = given.pop(number)
            if outcome is None and tries < TRIES:
                given[number] = item, tries + 1
                workers.give(number, item)
                continue
            if outcome and outcome.error:
                raise outcome.error
            finished[number if ordered else turn] = outcome.value if outcome else (lost or _give_up)(item)
            while turn in finished:
                yield finished.pop(turn)
                turn += 1


def attempt(work: Callable[[Any], Any], item: Any) -> Outcome:
    try:
        return Outcome(work(item))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return Outcome(error=error)


def _give_up(_: object) -> NoReturn:
    raise WorkerLostError(f"an item was given up: {LOST}")


def _workers(work: Callable[[Any], Any], jobs: int | None, ray: str | None) -> Workers:
    if ray is None:
        return _Processes(work, jobs or os.cpu_count() or 1)
    from .cluster import Cluster

    return Cluster(work, jobs, ray)


class _Processes:
    """Not `multiprocessing`'s pools: there one death fails every item, and the caller's script runs again."""

    def __init__(self, work: Callable[[Any], Any], size: int) -> None:
        self.size = size
        self._work = work
        self._processes: dict[Connection, subprocess.Popen[bytes]] = {}
        self._busy: dict[Connection, int] = {}

    def give(self, number: int, item: Any) -> None:
        line = next((line for line in self._processes if line not in self._busy), None) or self._start()
        self._busy[line] = number
        with suppress(ConnectionError):
            line.send((self._work, item))

    def take(self) -> tuple[int, Outcome | None]:
        ready = wait(list(self._busy))
        line = next(line for line in self._busy if line in ready)
        try:
            return self._busy[line], line.recv()
        except (EOFError, OSError):
            self._end([line])
            return self._busy[line], None
        finally:
            del self._busy[line]

    def close(self) -> None:
        self._end(list(self._processes))

    def _start(self) -> Connection:
        line, theirs = Pipe()
        with theirs:
            # -P: the current folder is the user's project, whose modules must not stand in for ours.
            argv = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"]
            self._processes[line] = subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=2, pass_fds=[theirs.fileno()], start_new_session=True
            )
        return line

    def _end(self, lines: list[Connection]) -> None:
        processes = [self._processes.pop(line) for line in lines]
        for line, process in zip(lines, processes, strict=True):
            line.close()
            process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in processes:
            with process, suppress(subprocess.TimeoutExpired):
                try:
                    process.wait(max(deadline - time.monotonic(), 0))
                finally:
                    process.kill()


def serve(descriptor: int) -> None:
    """A worker's life. It ends with its parent, however that ends."""
    threading.Thread(target=_follow_parent, daemon=True).start()
    with Connection(descriptor) as line, suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            line.send(attempt(*line.recv()))


def _follow_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)
