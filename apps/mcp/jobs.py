"""Work by id: a check, or a session. Both run in worker processes, and outlive the server."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from ...core.errors import UsageError, VouchError
from ...core.results.base import Record
from ...core.results.cite import CiteResult
from ...core.results.locate import LocateResult
from ...core.results.mcp import Reply
from ...core.results.session import Applied
from ...core.results.typecheck import TypecheckResult
from ...core.results.vote import VoteResult
from ...graphs import background
from ...graphs.store import Session
from ...graphs.workers import KEPT_DAYS, CancelledError, Worker
from . import replies, work

_CHECK = "job"  # No session's id starts like this.
_WRITE = f"{_CHECK}w"
_KINDS = {kind.__name__: kind for kind in (LocateResult, VoteResult, TypecheckResult, CiteResult, Applied)}


def start(function: Callable[..., Record], *, reports: bool = False, writes: bool = False) -> str:
    """Call a function of the Python API in a worker.

    One that `reports` takes `on_progress`. One that `writes` to the project is never stopped halfway.
    """
    worker = _new_worker(_WRITE if writes else _CHECK)
    worker.start(partial(work.check, function, reports))
    return worker.id


def reply_with(result: Record) -> Reply[Any]:
    """The reply to work that ran in the server. One that has to be cut is kept, for `read`."""
    if not (reply := replies.finished(None, result)).cut:
        return reply
    worker = _new_worker()
    worker.keep(work.to_plain(result))
    return replies.finished(worker.id, result)


def running(job: str) -> bool:
    worker = Worker(job)
    if worker.exists() and not worker.ended():
        return True
    return not job.startswith(_CHECK) and Session(job).exists() and Session(job).summary().status == "running"


def starting(job: str) -> bool:
    return running(job) and Worker(job).progress() is None


def look(job: str) -> Reply[Any]:
    """Say where the work stands, or raise the error that it ended with."""
    if running(job):
        progress = (Worker(job).progress() or "started")[:300].encode(errors="replace").decode()
        return Reply[Any](status="running", id=job, summary=progress, next="result(id) waits for it.")
    try:
        return replies.finished(job, result_of(job))
    except CancelledError:
        return Reply[Any](status="cancelled", id=job)


def result_of(job: str) -> Record:
    worker = Worker(job)
    if not job.startswith(_CHECK) and Session(job).exists():
        result = Session(job).result()
        if result.status == "interrupted" and not result.reason and worker.exists() and worker.ended():
            # The session itself could not say what stopped it.
            try:
                worker.outcome()
            except VouchError as error:
                return result.model_copy(update={"reason": str(error)})
        return result
    if not worker.exists():
        raise UsageError(f"nothing has the id {job}; the result of a check is kept for {KEPT_DAYS} days")
    if not worker.ended():
        raise UsageError(f"{job} is still running")
    outcome = worker.outcome()
    if outcome is None:
        raise UsageError(f"session {job} was deleted")
    return _KINDS[outcome[0]].model_validate(outcome[1])


def stop(job: str) -> None:
    if not job.startswith(_CHECK):
        background.stop(Session(job))
    elif not job.startswith(_WRITE):
        Worker(job).stop()


def _new_worker(kind: str = _CHECK) -> Worker:
    return Worker(kind + secrets.token_hex(5))
