"""`vouchgraph batch`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import options
from .output import finish, plain, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.batch import BatchResult


def batch(
    file: Annotated[
        Path, Argument(metavar="FILE", description="JSON Lines: issues, questions, tasks or SWE-bench rows.")
    ],
    output: Annotated[
        Path | None,
        Option("-o", "--output", description="Where to write the results, as SWE-bench predictions."),
    ] = None,
    repo: Annotated[Path, Option(description="The project of the issues that name none.")] = Path(),
    repos: Annotated[
        Path | None, Option(description="A folder of clones, OWNER__NAME, in place of those from GitHub.")
    ] = None,
    name: Annotated[
        str,
        Option(
            description="A new name starts afresh; a teammate goes on under the same.", show_default=False
        ),
    ] = "",
    jobs: options.Jobs = None,
    ray: options.Ray = None,
    candidates: options.Candidates = None,
    strategy: options.Strategy = None,
    retriever: options.Retriever = None,
    rule: options.Rule = None,
    input_strategy: options.InputStrategy = None,
    law: Annotated[
        str | None, Option(metavar="ua|kr|us", description="For the items that name none.")
    ] = None,
    model: options.Model = None,
    thinking: options.Thinking = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    requests_per_minute: Annotated[
        float | None, Option(description="Limit on calls, for all items together.", rich_help_panel="Model")
    ] = None,
    price_in: options.PriceIn = None,
    price_out: options.PriceOut = None,
    model_timeout: options.ModelTimeout = None,
    test: options.Test = None,
    setup: options.Setup = None,
    test_timeout: options.TestTimeout = None,
    python: options.Python = None,
    checker: options.Checker = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Run many issues or questions under one budget. The same command again resumes."""
    flags = {name: value for name, value in locals().items() if name != "as_json"}
    from ...graphs.batch import run_batch
    from .live import stoppable

    with reporting_errors(as_json), stoppable(lambda: "To go on, run the same command again."):
        result = run_batch(progress=progress, **flags)
    with suppress(Exit):
        finish(result, as_json, _show)
    raise Exit(result.exit_code)


def _show(console: "Console", result: "BatchResult") -> None:
    usage, counts = result.usage, result.counts
    cost = f", ${usage.cost:.4f}" if usage.cost else ""
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    lines = [
        f"{len(result.items)} items: " + ", ".join(f"{count} {what}" for what, count in counts.items()),
        f"{usage.model}: {usage.calls:,} calls, {tokens}{cost}",
        f"Predictions: {result.predictions}",
    ]
    if result.earlier:
        lines.append(f"{result.earlier} were finished earlier; with a new --name they run afresh.")
    if "stale" in counts:
        lines.append("The project of those that are stale has changed since they began.")
    if result.stopped:
        lines.append(f"Stopped early: {result.stopped}")
    if any(item.status == "waiting" for item in result.items):
        lines.append("To decide on those that wait: vouchgraph review")
    if counts.keys() & {"interrupted", "pending"}:
        lines.append("To go on, run the same command again.")
    console.print(plain("\n".join(lines)), soft_wrap=True)
