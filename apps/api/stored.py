"""The commands on stored sessions. `session` is an id, or the start of one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ...core.errors import UsageError
from .given import Folder, OnProgress

if TYPE_CHECKING:
    from ...core.results.session import Applied, Decision, SessionList, SessionResult


def sessions(*, waiting: bool = False, limit: int | None = None) -> SessionList:
    """List the sessions, the newest first. With `waiting`, the review pool."""
    from ...core.results.session import SessionList
    from ...graphs.store import list_sessions

    return SessionList(sessions=list_sessions(waiting=waiting, limit=-1 if limit is None else limit))


def show(session: str) -> SessionResult:
    """Return a session's result and all its evidence."""
    from ...graphs.store import Session

    return Session.find(session).result()


def resume(
    session: str,
    *,
    repo: Folder | None = None,
    background: bool = False,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> SessionResult:
    """Go on with an interrupted session, without repeating a model call."""
    return _go_on(session, None, repo, background, on_progress, settings)


def review(
    session: str,
    action: Literal["accept", "reject", "pick", "guide"],
    text: str = "",
    *,
    repo: Folder | None = None,
    background: bool = False,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> SessionResult:
    """Decide on a session that waits. `text` is the candidate for `pick`, and the advice for `guide`."""
    from pydantic import ValidationError

    from ...core.results.session import Decision

    try:
        decision = Decision(action=action, text=text)
    except ValidationError as error:
        raise UsageError(f"cannot decide {action!r}: {error.errors()[0]['msg']}") from error
    return _go_on(session, decision, repo, background, on_progress, settings)


def cancel(session: str) -> SessionResult:
    """Stop a session that runs in the background. It can be resumed."""
    from ...graphs import background
    from ...graphs.store import Session

    return background.cancel(Session.find(session))


def apply(session: str, *, repo: Folder | None = None) -> Applied:
    """Write a session's patch to the project."""
    from ...graphs import applying
    from ...graphs.store import Session

    return applying.apply(Session.find(session), Path(repo) if repo else None)


def undo(session: str, *, repo: Folder | None = None) -> Applied:
    """Take an applied patch back."""
    from ...graphs import applying
    from ...graphs.store import Session

    return applying.undo(Session.find(session), Path(repo) if repo else None)


def _go_on(
    session: str,
    decision: Decision | None,
    repo: Folder | None,
    in_background: bool,
    on_progress: OnProgress | None,
    settings: dict[str, object],
) -> SessionResult:
    from ...graphs.store import Session

    found = Session.find(session)
    overrides: dict[str, Any] = settings | ({"repo": Path(repo)} if repo else {})
    if in_background:
        from ...graphs import background

        background.run(found, decision, **overrides)
        return found.result()
    from ...graphs import running

    return running.resume(found, decision, on_progress, **overrides)
