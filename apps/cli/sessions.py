"""The commands on stored sessions: `sessions`, `show`, `resume`, `review`, `apply` and `undo`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, prompt

from ...core.errors import UsageError
from . import options
from .output import console, finish, reporting_errors

if TYPE_CHECKING:
    from ...core.results.session import Decision

Id = Annotated[str, Argument(metavar="ID", description="A session, or the start of its id.")]


def sessions(
    limit: Annotated[int | None, Option(ge=1, description="Only the newest.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the sessions, the newest first."""
    _list(as_json, waiting=False, limit=limit or -1)


def show(
    session: Id,
    patch: Annotated[bool, Option("--patch", description="Print only the diff, for git apply.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show a session's result and all its evidence."""
    from ...graphs.store import Session
    from .report import show_details

    with reporting_errors(as_json):
        result = Session.find(session).result()
        if patch and not as_json:
            if not result.patch:
                raise UsageError(f"session {result.session} has no patch")
            sys.stdout.buffer.write(result.patch.encode())
            return
    finish(result, as_json, show_details)


def resume(
    session: Id,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    model_timeout: options.ModelTimeout = None,
    as_json: options.Json = False,
) -> None:
    """Go on with an interrupted session, without repeating a model call."""
    _resume(
        session,
        None,
        as_json,
        max_tokens_total=max_tokens_total,
        max_cost=max_cost,
        model_timeout=model_timeout,
    )


def review(
    session: Annotated[str | None, Argument(metavar="[ID]", description="Without it, list the pool.")] = None,
    accept: Annotated[bool, Option("--accept", description="Accept the best candidate.")] = False,
    reject: Annotated[bool, Option("--reject", description="Reject them all.")] = False,
    pick: Annotated[
        str | None, Option(metavar="CANDIDATE", description="Accept another one, such as c3.")
    ] = None,
    guide: Annotated[str | None, Option(metavar="TEXT", description="Try again with this guidance.")] = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    as_json: options.Json = False,
) -> None:
    """List what waits for a person, or decide on one session."""
    from ...core.results.session import Decision
    from ...graphs.store import Session
    from .report import show_details

    flags = {"accept": "" if accept else None, "reject": "" if reject else None, "pick": pick, "guide": guide}
    decisions = [Decision.model_validate({"action": a, "text": t}) for a, t in flags.items() if t is not None]
    with reporting_errors(as_json):
        if len(decisions) > 1 or (decisions and not session):
            raise UsageError("give a session, and one of --accept, --reject, --pick and --guide")
        if not session:
            return _list(as_json, waiting=True, limit=-1)
        result = Session.find(session).result()
    if not decisions:
        if as_json or result.status != "waiting" or not sys.stdin.isatty():
            finish(result, as_json, show_details)
        show_details(console(), result)
        decisions = _ask()
    for decision in decisions:
        _resume(session, decision, as_json, max_tokens_total=max_tokens_total, max_cost=max_cost)
    return None


def apply(session: Id, as_json: options.Json = False) -> None:
    """Write a session's patch to the project."""
    _write(session, as_json, forward=True)


def undo(session: Id, as_json: options.Json = False) -> None:
    """Take an applied patch back."""
    _write(session, as_json, forward=False)


def _list(as_json: bool, *, waiting: bool, limit: int) -> None:
    from ...core.results.session import SessionList
    from ...graphs.store import list_sessions
    from .report import show_sessions

    with reporting_errors(as_json):
        finish(SessionList(sessions=list_sessions(waiting=waiting, limit=limit)), as_json, show_sessions)


def _write(session: str, as_json: bool, *, forward: bool) -> None:
    from ...graphs import applying
    from ...graphs.store import Session
    from .report import show_applied

    with reporting_errors(as_json):
        finish((applying.apply if forward else applying.undo)(Session.find(session)), as_json, show_applied)


def _resume(session: str, decision: "Decision | None", as_json: bool, **overrides: object) -> None:
    from ...graphs import running
    from ...graphs.store import Session
    from .live import run_session

    run_session(lambda listen: running.resume(Session.find(session), decision, listen, **overrides), as_json)


def _ask() -> list["Decision"]:
    from ...core.results.session import Decision

    actions = ("accept", "reject", "pick", "guide", "later")
    while (action := prompt(f"\n{', '.join(actions)}", default="later")) not in actions:
        pass
    if action == "later":
        return []
    question = {"pick": "Which candidate", "guide": "Guidance"}.get(action)
    return [Decision.model_validate({"action": action, "text": prompt(question) if question else ""})]
