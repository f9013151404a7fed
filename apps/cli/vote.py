"""`vouchgraph vote`: choose among candidate functions or patches by running them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.vote import Difference, VoteResult

_FUNCTIONS = "Functions"
_SHOWN = 5


def vote(
    candidates: Annotated[
        list[str] | None, Argument(description="Python files that define the function, or diffs.")
    ] = None,
    function: Annotated[
        str | None, Option(metavar="NAME", description="The function to call.", rich_help_panel=_FUNCTIONS)
    ] = None,
    task: Annotated[
        Path | None,
        Option(
            description="The task, as text or a stub; its examples are checks.", rich_help_panel=_FUNCTIONS
        ),
    ] = None,
    inputs: Annotated[
        Path | None,
        Option(
            description="One call's arguments on each line, as Python literals.", rich_help_panel=_FUNCTIONS
        ),
    ] = None,
    claims: Annotated[
        list[Path] | None,
        Option(
            description="Tests that may be wrong, such as a model's: `assert` lines or, for patches, "
            "test files and diffs that add tests.",
            rich_help_panel="Running",
        ),
    ] = None,
    rule: options.Rule = None,
    input_strategy: Annotated[
        str | None, Option(description="default, fuzz or examples.", rich_help_panel=_FUNCTIONS)
    ] = None,
    timeout: Annotated[
        float | None, Option(description="Seconds for one call; 1 by default.", rich_help_panel=_FUNCTIONS)
    ] = None,
    repo: options.Repo = Path(),
    since: Annotated[
        str | None,
        Option(metavar="REV", description="The work since REV, committed or not, is a candidate too."),
    ] = None,
    repro: options.Repro = None,
    probes: Annotated[
        Path | None,
        Option(description="A Python file; each probe_*() is one input.", rich_help_panel="Running"),
    ] = None,
    test: options.Test = None,
    setup: options.Setup = None,
    test_timeout: options.TestTimeout = None,
    python: options.Python = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Run candidate functions or patches, group them by behaviour, and say which to trust."""
    from ...graphs.stopping import interruptible
    from .. import api

    with reporting_errors(as_json), interruptible():
        result = api.vote(
            candidates or [],
            function=function,
            task=task,
            inputs=inputs,
            claims=claims or [],
            rule=rule,
            input_strategy=input_strategy,
            timeout=timeout,
            repo=repo,
            since=since,
            repro=repro,
            probes=probes,
            test=test,
            setup=setup,
            test_timeout=test_timeout,
            python=python,
            sandbox=sandbox,
        )
    finish(result, as_json, render, ok=result.verdict == "verified")


def render(console: "Console", result: "VoteResult") -> None:
    """Print the verdict, then the evidence, then what a reviewer needs to choose."""

    def say(text: str, style: str | None = None) -> None:
        console.print(plain(text).replace("\n", "\\n"), style=style, soft_wrap=True)

    def show(title: str, rows: Sequence["Difference"]) -> None:
        if rows:
            console.print(f"\n{title}", style="bold")
        for one in rows:
            say(f"  {one.input or '(no arguments)'}", "cyan")
            sides: dict[str, list[str]] = {}
            for name, outcome in one.outcomes.items():
                sides.setdefault(outcome, []).append(name)
            for outcome, names in sides.items():
                say(f"    {', '.join(names)}: {outcome}")

    colour = {"verified": "green", "review": "yellow", "failed": "red"}[result.verdict]
    say(f"{result.verdict}: {result.winner or 'no winner'}", f"bold {colour}")
    for check in result.evidence:
        say(f"  {check.status:<6}  {check.name}: {check.detail}")
    for note in result.notes if result.evidence else [result.reason, *result.notes]:
        say(f"  {note}")
    if result.clusters:
        console.print("\nClusters", style="bold")
    for number, group in enumerate(result.clusters, 1):
        say(f"  {number}. {', '.join(group.members)}")
    if result.dropped:
        console.print("\nDropped", style="bold")
    for name, reason in result.dropped.items():
        say(f"  {name}: {reason}")
    show("Differences", result.differences[:_SHOWN])
    if len(result.differences) > _SHOWN:
        say(f"  and {len(result.differences) - _SHOWN} more, with --json")
    show("Outcomes", result.outcomes)
