"""The back end that runs commands on a remote machine of E2B's, which all the commands of a process share."""

import atexit
import threading
from concurrent.futures import Future, wait
from contextlib import suppress

from ..core.errors import SandboxError
from .process import stopping
from .protocol import Command, Completed
from .remote.job import Job
from .remote.machine import Machine, MachineLostError


class E2B:
    name = "e2b"
    remote = True

    def __init__(self, template: str = "vouchgraph") -> None:
        self.identity = f"e2b:{template}"
        self._template = template
        self._machine: Machine | None = None
        self._starting = threading.Lock()
        self._closed = threading.Event()
        atexit.register(self.close)

    def run(self, command: Command) -> Completed:
        job, closed = Job.of(command), self._closed
        result: Future[Completed] = Future()

        def work() -> None:
            try:
                result.set_result(self._run(job, closed))
            except BaseException as error:
                result.set_exception(error)

        # The SDK's calls cannot be interrupted, so they are waited for from outside.
        try:
            threading.Thread(target=work, daemon=True).start()
            while not (wait([result], 0.05).done or stopping()):
                pass
            if stopping():
                raise KeyboardInterrupt
        except BaseException:
            self.close()
            raise
        return result.result()

    def close(self) -> None:
        """Kill the machine and fail the commands on it. A later command gets another."""
        closed, self._closed = self._closed, threading.Event()
        closed.set()
        self._kill()
        # One that is just being made is killed by its maker, who needs a moment before the process ends.
        if self._starting.acquire(timeout=1.5):
            self._starting.release()

    def _run(self, job: Job, closed: threading.Event) -> Completed:
        # Nothing here changes before a command has ended, so it can run again on another machine.
        with suppress(MachineLostError):
            return self._run_once(job, closed)
        return self._run_once(job, closed)

    def _run_once(self, job: Job, closed: threading.Event) -> Completed:
        machine = self._started(closed)
        try:
            return machine.run(job)
        except BaseException:
            machine.kill()
            raise

    def _started(self, closed: threading.Event) -> Machine:
        with self._starting:
            _refuse_if(closed)
            if self._machine is None or self._machine.killed.is_set():
                self._machine = Machine(self._template)
                try:
                    _refuse_if(closed)
                    self._machine.prepare()
                except BaseException:
                    self._kill()
                    raise
                self.identity = f"e2b:{self._template}:{self._machine.programs['mark']}"
            return self._machine

    def _kill(self) -> None:
        if self._machine:
            self._machine.kill()


def _refuse_if(closed: threading.Event) -> None:
    if closed.is_set() or stopping():
        raise SandboxError("the E2B sandbox was closed")
