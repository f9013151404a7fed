"""`vouchgraph locate`, and `vouchgraph history` for the past fixes that it learns from."""

import atexit
import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.inputs import issue_of
from . import options
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.locate import ImportResult, LocateResult, StoredFixes

history_app = typer.Typer(
    description="Past issues and their fixes, which `locate` learns from.", no_args_is_help=True
)


def locate(
    issue: options.Issue = None,
    message: options.Message = None,
    repo: options.Repo = Path(),
    rev: Annotated[
        str | None, typer.Option(description="Search this commit, and no history after it.")
    ] = None,
    k: Annotated[
        int | None, typer.Option("-k", description="How many files; by default, as the evidence goes.")
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="default|bm25|history|patchrecall",
            description="How to rank.",
            autocompletion=options.METHODS,
        ),
    ] = "default",
    alpha: Annotated[float, typer.Option(description="History's weight in patchrecall, from 0 to 1.")] = 0.5,
    as_json: options.Json = False,
) -> None:
    """Find the files and symbols that an issue is about. No language model is called."""
    from .. import api

    # Sweeping every object on the way out would take a tenth of the command's time.
    atexit.register(gc.freeze)
    with reporting_errors(as_json):
        result = api.locate(issue_of(issue, message), repo, rev=rev, k=k, method=method, alpha=alpha)
    finish(result, as_json, _show_files)


@history_app.command("import")
def import_(
    file: Annotated[
        Path,
        typer.Argument(description="JSON lines with `issue`, and `patch` or `files`; - for standard input."),
    ],
    repo: options.Repo = Path(),
    as_json: options.Json = False,
) -> None:
    """Import issue-and-patch pairs. SWE-bench's rows work as they are."""
    from .. import api

    with reporting_errors(as_json):
        result = api.history_import(file, repo)
    finish(result, as_json, _show_import)


@history_app.command("list")
def list_(repo: options.Repo = Path(), as_json: options.Json = False) -> None:
    """List the project's imported pairs and accepted fixes."""
    from .. import api

    with reporting_errors(as_json):
        result = api.history_list(repo)
    finish(result, as_json, _show_fixes)


@history_app.command()
def forget(
    key: Annotated[str, typer.Argument(metavar="ID")],
    repo: options.Repo = Path(),
    as_json: options.Json = False,
) -> None:
    """Forget one of them, and list those that are left."""
    from .. import api

    with reporting_errors(as_json):
        result = api.history_forget(key, repo)
    finish(result, as_json, _show_fixes)


def _line(console: "Console", text: str, style: str = "") -> None:
    console.print(plain(text).replace("\n", "\\n"), style=style, soft_wrap=True)


def _show_files(console: "Console", result: "LocateResult") -> None:
    for file in result.files:
        _line(console, f"{file.score:.2f}  {file.path}", "bold")
        if file.symbols:
            _line(console, f"      {', '.join(file.symbols)}", "cyan")
        for reason in file.reasons:
            _line(console, f"      - {reason}")
    if not result.files:
        console.print("Nothing matches the issue.")
    for note in result.notes:
        _line(console, f"Note: {note}", "yellow")
    _line(
        console,
        f"Searched {result.searched_files:,} files and {result.searched_changes:,} past changes.",
        "dim",
    )


def _show_import(console: "Console", result: "ImportResult") -> None:
    console.print(f"Pairs imported: {result.imported:,}")
    if strangers := result.without_known_files:
        _line(console, f"Pairs that name no file of this project: {len(strangers):,}, such as {strangers[0]}")


def _show_fixes(console: "Console", result: "StoredFixes") -> None:
    for fix in result.fixes:
        _line(console, f"{fix.id}  {' '.join(fix.issue.split())[:70]}", "bold")
        _line(console, f"    {', '.join(fix.files)}")
    if not result.fixes:
        console.print("No pairs or accepted fixes are stored for this project.")
