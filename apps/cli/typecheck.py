"""`vouchgraph typecheck`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from . import options
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.typecheck import TypecheckResult
    from ...tools.repo.project import Project
    from ...tools.repo.snapshot import Changes


def typecheck(
    patch: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATCH]", description="Report only what this diff brings; - is standard input."
        ),
    ] = None,
    repo: options.Repo = Path(),
    since: Annotated[
        str | None,
        typer.Option(
            metavar="REV", description="Report only what is new since the branch left REV, committed or not."
        ),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", description="Report only what the next commit would bring.")
    ] = False,
    style: Annotated[
        Literal["github", "sarif"] | None, typer.Option("--format", description="Print for a CI service.")
    ] = None,
    fix: Annotated[
        bool, typer.Option("--fix", description="Have a model repair the errors, as a patch.")
    ] = False,
    apply: options.Apply = False,
    model: options.Model = None,
    thinking: options.Thinking = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    price_in: options.PriceIn = None,
    price_out: options.PriceOut = None,
    rounds: options.Rounds = None,
    test: options.Test = None,
    setup: options.Setup = None,
    test_timeout: options.TestTimeout = None,
    checker: options.Checker = None,
    python: options.Python = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Report a project's type errors, or only those that a change brings."""
    flags = dict(locals())
    with reporting_errors(as_json):
        from ...core.errors import UsageError
        from ...core.settings import load_settings, only_settings
        from ...tools.repo.project import open_project
        from ...tools.typecheck import check, revisions
        from ...tools.typecheck.formats import FORMATS

        if style and as_json:
            raise UsageError("give --format or --json, not both")
        if patch and (staged or since is not None):
            raise UsageError("give a patch, or --since and --staged, not both")
        settings = load_settings(repo, **only_settings(flags))
        if fix and (patch or staged or since is not None or style):
            raise UsageError(
                "--fix repairs the project as it is, and takes no patch, --since, --staged or --format"
            )
        if apply and not fix:
            raise UsageError("--apply needs --fix")
        if fix:
            from ...graphs import requests, running
            from .live import run_session

            run_session(
                lambda listen: running.start(requests.repair(repo, settings), listen), as_json, apply=apply
            )
        project = open_project(repo, settings)
        if staged or since is not None:
            base = revisions.at_fork(project, "HEAD" if since is None else since)
            result = check.typecheck(project, revisions.staged(project) if staged else {}, base)
        else:
            result = check.typecheck(project, _read(project, patch) if patch else None)
    if style:
        print(plain(FORMATS[style](result, project.prefix)))
        raise typer.Exit(1 if result.errors else 0)
    finish(result, as_json, render, ok=not result.errors)


def _read(project: "Project", patch: Path) -> "Changes":
    from ...core.errors import UsageError
    from ...core.inputs import read_bytes
    from ...tools.repo.patches import read_patch
    from ...tools.repo.paths import EditError

    data = read_bytes(patch)
    try:
        # `git diff | vouchgraph typecheck -` has nothing to say when nothing changed.
        return read_patch(project.snapshot, data, project.prefix) if data.strip() else {}
    except EditError as error:
        hint = (
            ""
            if "does not apply" not in str(error)
            else "; for changes that are already made, use --since HEAD"
        )
        raise UsageError(f"{patch}: {error}{hint}") from error


def render(console: "Console", result: "TypecheckResult") -> None:
    for error in result.errors:
        first, *hints = error.message.split("\n")
        console.print(
            plain(f"{error.path}:{error.line}: {first} [{error.code}]"), style="bold", soft_wrap=True
        )
        types = [
            f"{name}: {kind}"
            for name, kind in (("expected", error.expected), ("actual", error.actual))
            if kind
        ]
        for line in filter(None, (error.snippet, *types, *hints)):
            console.print(plain(f"    {line}"), soft_wrap=True)
    count = len(result.errors)
    kind = f"{'new ' if result.only_new else ''}type error{'' if count == 1 else 's'}"
    console.print(f"{count or 'No'} {kind} ({result.checker})", style="red" if count else "green")
