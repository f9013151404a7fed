"""The commands on stored sessions: `sessions`, `show`, `resume`, `cancel`, `review`, `apply` and `undo`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

from typer import Argument, Context, Option, Typer, prompt

from ...core.errors import UsageError
from .. import api
from . import completion, options
from .output import console, finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.batch import Pruned

Id = Annotated[
    str,
    Argument(
        metavar="ID", description="A session, or the start of its id.", autocompletion=completion.sessions
    ),
]
Clone = Annotated[
    Path | None, Option("--repo", description="The project's folder, if not the one where the session began.")
]
Action = Literal["accept", "reject", "pick", "guide"]

_ACTIONS: tuple[Action, ...] = ("accept", "reject", "pick", "guide")
_KEPT = {
    "recent": "are recent (--older-than DAYS)",
    "waiting": "wait for review (--waiting)",
    "interrupted": "wait for resume (--waiting)",
    "applied": "can still be undone (--applied)",
    "running": "are running",
}

app = Typer()


@app.callback(invoke_without_command=True)
def sessions(
    context: Context,
    limit: Annotated[int | None, Option(ge=1, description="Only the newest.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the sessions, the newest first."""
    context.obj = as_json
    if not context.invoked_subcommand:
        _list(as_json, waiting=False, limit=limit)


@app.command()
def prune(
    context: Context,
    older_than: Annotated[
        float, Option(metavar="DAYS", description="Only sessions on which nothing has happened for so long.")
    ] = 30,
    waiting: Annotated[
        bool, Option("--waiting", description="Also those that wait for review or resume.")
    ] = False,
    applied: Annotated[
        bool, Option("--applied", description="Also those whose patch is applied, and so their undo.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", description="Only say what would go.")] = False,
    as_json: options.Json = False,
) -> None:
    """Reclaim disk: remove old sessions that are closed, and idle workspaces."""

    as_json = as_json or context.obj
    with reporting_errors(as_json):
        finish(api.prune(older_than, waiting=waiting, applied=applied, dry_run=dry_run), as_json, _pruned)


def show(
    session: Id,
    patch: Annotated[bool, Option("--patch", description="Print only the diff, for git apply.")] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", description="Also write it as one page that needs no server.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show a session's result and all its evidence."""
    from .report import show_details

    with reporting_errors(as_json):
        result = api.show(session)
        if html:
            _export(result.session, html)
        if patch and not as_json:
            if not result.patch:
                raise UsageError(f"session {result.session} has no patch")
            sys.stdout.buffer.write(result.patch.encode())
            return
    finish(result, as_json, show_details)


def resume(
    session: Id,
    repo: Clone = None,
    python: options.Python = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    model_timeout: options.ModelTimeout = None,
    as_json: options.Json = False,
) -> None:
    """Go on with an interrupted session, without repeating a model call."""
    flags = dict(locals())
    from ...core.settings import only_settings
    from .live import run_session

    settings: dict[str, Any] = only_settings(flags)
    run_session(lambda listen: api.resume(session, repo=repo, on_progress=listen, **settings), as_json)


def cancel(session: Id, as_json: options.Json = False) -> None:
    """Stop a session that runs in the background. It can be resumed."""
    from .report import show_result

    with reporting_errors(as_json):
        finish(api.cancel(session), as_json, show_result)


def review(
    session: Annotated[
        str | None,
        Argument(
            metavar="[ID]", description="Without it, list the pool.", autocompletion=completion.sessions
        ),
    ] = None,
    accept: Annotated[bool, Option("--accept", description="Accept the best candidate.")] = False,
    reject: Annotated[bool, Option("--reject", description="Reject them all.")] = False,
    pick: Annotated[
        str | None, Option(metavar="CANDIDATE", description="Accept another one, such as c3.")
    ] = None,
    guide: Annotated[str | None, Option(metavar="TEXT", description="Try again with this guidance.")] = None,
    repo: Clone = None,
    python: options.Python = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    as_json: options.Json = False,
) -> None:
    """List what waits for a person, or decide on one session."""
    flags = dict(locals())
    from ...core.settings import only_settings
    from .report import show_details

    texts = ("" if accept else None, "" if reject else None, pick, guide)
    decisions: list[tuple[Action, str]] = [
        (action, text) for action, text in zip(_ACTIONS, texts, strict=True) if text is not None
    ]
    with reporting_errors(as_json):
        if len(decisions) > 1 or (decisions and not session):
            raise UsageError("give a session, and one of --accept, --reject, --pick and --guide")
        if not session:
            _list(as_json, waiting=True, limit=None)
        result = api.show(session)
    if not decisions:
        if as_json or result.status != "waiting" or not sys.stdin.isatty():
            finish(result, as_json, show_details)
        show_details(console(), result)
        if not (decisions := _ask()):
            return
    from .live import run_session

    settings: dict[str, Any] = only_settings(flags)
    run_session(
        lambda listen: api.review(session, *decisions[0], repo=repo, on_progress=listen, **settings), as_json
    )


def apply(session: Id, repo: Clone = None, as_json: options.Json = False) -> None:
    """Write a session's patch to the project."""
    from .report import show_applied

    with reporting_errors(as_json):
        finish(api.apply(session, repo=repo), as_json, show_applied)


def undo(session: Id, repo: Clone = None, as_json: options.Json = False) -> None:
    """Take an applied patch back."""
    from .report import show_applied

    with reporting_errors(as_json):
        finish(api.undo(session, repo=repo), as_json, show_applied)


def _list(as_json: bool, *, waiting: bool, limit: int | None) -> NoReturn:
    from .report import show_sessions

    with reporting_errors(as_json):
        finish(api.sessions(waiting=waiting, limit=limit), as_json, show_sessions)


def _export(session: str, file: Path) -> None:
    from ...graphs.store import Session
    from ..ui.export import export_html

    page = export_html(Session(session))
    try:
        file.write_text(page, "utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from error
    progress(f"Wrote {file}")


def _pruned(screen: "Console", done: "Pruned") -> None:
    sessions = f"{len(done.removed)} session{'s' * (len(done.removed) != 1)}"
    freed = f"Removed {sessions}, and freed {done.freed_bytes / 2**20:,.1f} MB on this machine."
    screen.print(" ".join([f"Would remove {sessions}.", *done.removed]) if done.dry_run else freed)
    for why, count in done.kept.items():
        screen.print(f"Kept {count} of those that {_KEPT[why]}.")


def _ask() -> list[tuple[Action, str]]:
    while (answer := prompt(f"\n{', '.join(_ACTIONS)}, later", default="later")) not in (*_ACTIONS, "later"):
        pass
    question = {"pick": "Which candidate", "guide": "Guidance"}.get(answer)
    return [(action, prompt(question) if question else "") for action in _ACTIONS if action == answer]
