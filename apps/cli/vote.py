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
        list[str], Argument(description="Python files that define the function, or diffs.")
    ],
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
    from ...core.errors import UsageError
    from ...core.inputs import read_bytes
    from ...core.settings import load_settings

    with reporting_errors(as_json):
        patches = _are_patches(candidates, function)
        for_functions = {
            "task": task,
            "inputs": inputs,
            "rule": rule,
            "input-strategy": input_strategy,
            "timeout": timeout,
        }
        for_patches = {
            "repro": repro,
            "probes": probes,
            "test": test,
            "setup": setup,
            "test-timeout": test_timeout,
        }
        for flag, value in (for_functions if patches else for_patches).items():
            if value is not None:
                raise UsageError(
                    f"--{flag} does not apply to a vote on {'patches' if patches else 'functions'}"
                )
        if patches:
            from ...tools.voting.patches.vote import vote_patches

            settings = load_settings(
                repo, test=test, setup=setup, test_timeout=test_timeout, python=python, sandbox=sandbox
            )
            diffs = {name: read_bytes(Path(name)) for name in candidates}
            result = vote_patches(repo, diffs, settings, repro=repro, probes=probes, claims=claims or [])
        else:
            from ...tools.voting.files import vote_files

            if claims and len(claims) > 1:
                raise UsageError("a vote on functions takes one file of --claims")
            result = vote_files(
                candidates,
                function or "",
                load_settings(python=python, sandbox=sandbox),
                task=task,
                inputs=inputs,
                claims=claims[0] if claims else None,
                rule=rule or "default",
                strategy=input_strategy or "default",
                seconds=timeout,
            )
    finish(result, as_json, render, ok=result.verdict == "verified")


def _are_patches(candidates: Sequence[str], function: str | None) -> bool:
    from ...core.errors import UsageError

    seen: dict[Path, str] = {}
    for name in candidates:
        if (path := Path(name).resolve()) in seen:
            raise UsageError(f"{name} is given twice, and a candidate cannot agree with itself")
        seen[path] = name
    suffixes = {path.suffix for path in map(Path, candidates)}
    if suffixes & {".diff", ".patch"} and (function is not None or ".py" in suffixes):
        raise UsageError("give either Python files with --function NAME, or diffs without it")
    if function is None and ".py" in suffixes:
        raise UsageError("name the function to call with --function NAME")
    return function is None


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
