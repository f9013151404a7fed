"""`vouchgraph typecheck`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from . import options
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.typecheck import TypecheckResult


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
        from ...core.settings import only_settings
        from ...graphs.stopping import interruptible
        from ...tools.typecheck.formats import FORMATS
        from .. import api

        if style and as_json:
            raise UsageError("give --format or --json, not both")
        settings = only_settings(flags)
        if fix and (patch or staged or since is not None or style):
            raise UsageError(
                "--fix repairs the project as it is, and takes no patch, --since, --staged or --format"
            )
        if apply and not fix:
            raise UsageError("--apply needs --fix")
        if fix:
            from .live import run_session

            run_session(
                lambda listen: api.repair(
                    repo, apply=apply, background=False, on_progress=listen, **settings
                ),
                as_json,
            )
        with interruptible():
            result = api.typecheck(patch, repo, since=since, staged=staged, **settings)
    if style:
        from ...tools.repo.git import work_tree_prefix

        print(plain(FORMATS[style](result, work_tree_prefix(repo) or "")))
        raise typer.Exit(1 if result.errors else 0)
    finish(result, as_json, render, ok=not result.errors)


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
    for note in result.notes:
        console.print(plain(f"Note: {note}"), style="yellow", soft_wrap=True)
    count = len(result.errors)
    kind = f"{'new ' if result.only_new else ''}type error{'' if count == 1 else 's'}"
    console.print(f"{count or 'No'} {kind} ({result.checker})", style="red" if count else "green")
