"""Running a session in a worker process, and cancelling it from any process."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core.errors import UsageError
from ..core.results.session import Decision, SessionResult
from .stopping import interruptible
from .store import Session
from .workers import Worker

if TYPE_CHECKING:
    from ..agents.state import Request

CANCELLED = "cancelled"

_RELEASE_SECONDS = 10


def start(make_request: Callable[[], "Request"]) -> Session:
    """Start a new session, and return at once. It is stored when the worker has made its request."""
    session = Session.new()
    Worker(session.id).start(partial(_start, session, make_request))
    return session


def run(session: Session, decision: Decision | None = None, **overrides: object) -> None:
    """`running.resume` in a worker. Return once the session runs, or raise what kept it from that."""
    worker = Worker(session.id)
    # One that has just saved its result may still be on its way out.
    worker.wait(until=lambda: worker.progress() is None or session.summary().status == "running")
    worker.start(partial(_resume, session, decision, overrides))
    worker.wait(until=lambda: worker.progress() or worker.ended())
    if worker.progress() is None:
        worker.outcome()


def is_running(session: Session) -> bool:
    return not Worker(session.id).ended()


def cancel(session: Session) -> SessionResult:
    """End the session's worker and every process below it. The session can be resumed.

    One that is not running is left as it is.
    """
    stop(session)
    return session.result()


def stop(session: Session) -> None:
    """`cancel`, also for a session that its worker has not stored yet."""
    stopped = Worker(session.id).stop()
    if not session.exists():
        return
    if not stopped and session.summary().status == "running":
        raise UsageError(f"session {session.id} does not run in the background; stop it where it was started")
    if stopped:
        # The lock of a process that was killed goes a moment after the process.
        deadline = time.monotonic() + _RELEASE_SECONDS
        while (result := session.result()).status == "running" and time.monotonic() < deadline:
            time.sleep(0.05)
        if result.status == "interrupted":
            with session.owned():
                session.save(result.model_copy(update={"verdict": None, "reason": CANCELLED}))


def _start(session: Session, make_request: Callable[[], "Request"], report: Callable[[str], None]) -> None:
    request = make_request()
    from . import running

    with interruptible(running.stop_models):
        running.start(request, _listener(report), session)


def _resume(
    session: Session, decision: Decision | None, overrides: dict[str, Any], report: Callable[[str], None]
) -> None:
    from . import running

    with interruptible(running.stop_models):
        running.resume(session, decision, _listener(report), **overrides)


def _listener(report: Callable[[str], None]) -> Callable[[str, str], None]:
    return lambda node, text: report(f"{node}: {text}")
