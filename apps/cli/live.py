"""Progress on standard error while a session runs, and Ctrl-C."""

import signal
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import NoReturn

from rich.text import Text

from ...core.results.session import SessionResult
from ...graphs import applying
from ...graphs.running import Listener, stop_models
from ...graphs.store import Session
from ...sandbox.process import stop_all
from .output import console, finish, plain, reporting_errors
from .report import show_result

_QUIET_SECONDS = 5


def run_session(work: Callable[[Listener], SessionResult], as_json: bool, *, apply: bool = False) -> NoReturn:
    """Run a session with live progress and print its result. With `apply`, a verified patch is written."""
    with reporting_errors(as_json):
        with _progress() as listen, _interruptible():
            result = work(listen)
        if apply and result.verdict == "verified" and result.patch:
            applying.apply(Session(result.session))
            result = Session(result.session).result()
    finish(
        result,
        as_json,
        show_result,
        ok=result.verdict == "verified" or result.status in ("accepted", "rejected"),
    )


@contextmanager
def _progress() -> Generator[Listener]:
    """Each step is a line. A model's running count is the spinner's text, or a line now and then in a log."""
    screen = console(stderr=True)
    spinner = screen.status("") if screen.is_terminal else None
    started = time.monotonic()
    counted = 0.0

    def listen(node: str, text: str) -> None:
        nonlocal counted
        elapsed = time.monotonic() - started
        if spinner:
            spinner.update(Text(plain(text) if node == "model" else "working"))
        if node == "model":
            if spinner or (counted and elapsed - counted < _QUIET_SECONDS):
                return
            counted = elapsed
        screen.print(
            Text.assemble((f"{elapsed:4.0f}s ", "dim"), (f"{node:<9} ", "cyan"), plain(text)), soft_wrap=True
        )

    with spinner or nullcontext():
        yield listen
    screen.print()


@contextmanager
def _interruptible() -> Generator[None]:
    """The graph waits for its threads, so Ctrl-C has to end their commands and their model calls."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        stop_all()
        stop_models()
        raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
