"""Progress on standard error while a session runs, and Ctrl-C."""

import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, nullcontext, suppress
from typing import NoReturn

from rich.text import Text

from ...core.results.session import SessionResult
from ...graphs.stopping import interruptible
from ...sandbox.backends import close_sandboxes
from .output import console, finish, plain, progress, reporting_errors
from .report import show_result

Listener = Callable[[str, str], None]

_QUIET_SECONDS = 5
_PATIENCE_SECONDS = 1.2


def run_session(work: Callable[[Listener], SessionResult], as_json: bool) -> NoReturn:
    """Run a session with live progress and print its result."""
    from ...graphs.running import stop_models

    hint = "Stopped."

    def listen(node: str, text: str) -> None:
        nonlocal hint
        if node == "session":
            hint = f"Stopped. To go on: vouchgraph resume {text.split()[0]}"
        show(node, text)

    with reporting_errors(as_json), stoppable(lambda: hint, stop_models), _progress() as show:
        result = work(listen)
    finish(
        result,
        as_json,
        show_result,
        ok=result.verdict == "verified" or result.status in ("accepted", "rejected"),
    )


@contextmanager
def stoppable(hint: Callable[[], str], *stops: Callable[[], None]) -> Generator[None]:
    """Ctrl-C ends the program within 2 s, whatever its threads are in. What is stored survives any exit."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A handler runs only when the main thread is back in Python, but this socket is written at once.
    heard, told = socket.socketpair()
    told.setblocking(False)
    previous = signal.set_wakeup_fd(told.fileno())
    threading.Thread(target=_watch, args=(heard, hint), daemon=True).start()
    try:
        with interruptible(*stops):
            yield
    finally:
        signal.set_wakeup_fd(previous)
        told.close()


def _watch(heard: socket.socket, hint: Callable[[], str]) -> None:
    with heard:
        while (number := heard.recv(1)) and number[0] not in (signal.SIGINT, signal.SIGTERM):
            pass
    if not number:
        return
    try:
        # Ctrl-C also ends a pager or `tee` that reads this.
        with suppress(OSError):
            progress(f"\n{hint()}")
            console(stderr=True).show_cursor()
        time.sleep(_PATIENCE_SECONDS)
        close_sandboxes()
    finally:
        os._exit(130)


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
