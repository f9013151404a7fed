"""Workers on a Ray cluster."""

import importlib
import logging
import os
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, chdir, redirect_stdout
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from .errors import UsageError, VouchError, missing_extra
from .workers import Outcome, attempt


class Cluster:
    """Each item is a task of one CPU. Ray's own retries are off, so that `spread` alone counts tries."""

    def __init__(self, work: Callable[[Any], Any], jobs: int | None, address: str) -> None:
        if address != "auto":
            _knock(address)
        if not find_spec("ray"):
            raise missing_extra("--ray", "ray")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        self._ray: Any = importlib.import_module("ray")
        try:
            # Ray puts the current folder on its workers' import path, and that may be the user's project.
            with chdir(os.sep):
                self._ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, RuntimeError, ValueError, self._ray.exceptions.RayError) as error:
            raise VouchError(f"cannot join the Ray cluster at {address}: {error}") from error
        self._joined = ExitStack()
        # Ray tells of a node's death on standard output, which is for the command's result.
        self._joined.enter_context(redirect_stdout(sys.stderr))
        self._address = address
        self._jobs = jobs
        self._work = work
        self._task = self._ray.remote(max_retries=0, num_cpus=1)(attempt)
        self._given: dict[Any, int] = {}

    @property
    def size(self) -> int:
        # One more than fits, since a waiting task is what makes a cluster grow.
        return self._jobs or int(self._ray.cluster_resources().get("CPU", 0)) + 1

    def give(self, number: int, item: Any) -> None:
        self._given[self._task.remote(self._work, item)] = number

    def take(self) -> tuple[int, Outcome | None]:
        (task,), _ = self._ray.wait(list(self._given))
        number = self._given.pop(task)
        errors = self._ray.exceptions
        try:
            return number, self._ray.get(task)
        except errors.TaskCancelledError:
            # As when a node is told to shut down.
            return number, None
        except (errors.RayTaskError, errors.RaySystemError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise VouchError(
                f"a node of {self._address} failed; each needs this version of vouchgraph: {cause}"
            ) from error
        except errors.RayError:
            return number, None

    def close(self) -> None:
        # A cluster ends the tasks of a driver that has left.
        with self._joined:
            self._ray.shutdown()


def _knock(address: str) -> None:
    """Ray would go on trying a wrong address for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError as error:
        raise UsageError(f"--ray {address!r} is not HOST:PORT, ray://HOST:PORT or auto") from error
    except OSError as error:
        raise VouchError(f"no Ray cluster answers at {address}: {error.strerror or error}") from error
