"""Ending a process's work on Ctrl-C or SIGTERM."""

import signal
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from types import FrameType

from ..sandbox.process import stop_all


@contextmanager
def interruptible(*stops: Callable[[], None]) -> Generator[None]:
    """Turn either signal into `KeyboardInterrupt`, for a program that then exits.

    Work waits for its threads, so their sandboxed commands are ended first, and each of `stops` is called.
    """

    def interrupt(number: int, frame: FrameType | None) -> None:
        for stop in (stop_all, *stops):
            stop()
        raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
