"""`vouchgraph eval vote`: the voting rules on pools of real samples, and the fit of `verified`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options
from .output import finish, plain, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.vote.tables import Report

Limit = Annotated[int | None, typer.Option(ge=1, description="Only so many tasks of each benchmark.")]


def register(app: typer.Typer) -> None:
    for command in (vote, vote_fit, vote_model, vote_codet, vote_speed):
        app.command()(command)


def vote(
    data: options.Data,
    split: Annotated[str, typer.Option(metavar="report|dev", description="Which models' pools.")] = "report",
    pool: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", description="These pools instead, as their files name them."),
    ] = None,
    limit: Limit = None,
    chart: Annotated[Path | None, typer.Option(description="Draw the tables: .png or .svg.")] = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Measure the voting rules, the inputs, `verified` and early stopping on HumanEval+ and MBPP+."""
    from ...core.errors import UsageError
    from ...evals.charts import new_figure, save
    from ...evals.vote.data import SPLITS
    from ...evals.vote.plots import draw
    from ...evals.vote.run import evaluate
    from ...sandbox.backends import open_sandbox

    with reporting_errors(as_json):
        if split not in SPLITS:
            raise UsageError(f"--split is one of {', '.join(SPLITS)}, not {split!r}")
        figure = chart and new_figure(11, 8)
        report = evaluate(data, pool or SPLITS[split], open_sandbox(sandbox), progress, limit)
        if chart:
            draw(report, figure)
            save(figure, chart)
    finish(report, as_json, _show)


def vote_fit(
    data: options.Data,
    out: Annotated[
        Path, typer.Option(description="Where the fit goes; the product's is tools/voting/confidence.json.")
    ],
    limit: Limit = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Fit the confidence of a vote on functions, and its threshold, on the development pools."""
    from ...evals.vote.run import calibrate
    from ...sandbox.backends import open_sandbox

    with reporting_errors(as_json):
        report = calibrate(data, out, open_sandbox(sandbox), progress, limit)
    finish(report, as_json, _show)


def vote_model(
    data: options.Data,
    tasks: Annotated[int, typer.Option(ge=2, description="How many tasks to draw.")] = 48,
    model: options.Model = None,
    thinking: options.Thinking = None,
    model_timeout: options.ModelTimeout = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Measure the inputs that a model writes, beside the other strategies, and its tie-break."""
    from ...core.settings import load_settings
    from ...evals.vote.strategies import measure

    with reporting_errors(as_json):
        settings = load_settings(model=model, thinking=thinking, model_timeout=model_timeout, sandbox=sandbox)
        report = measure(data, settings, tasks, progress)
    finish(report, as_json, _show)


def vote_codet(
    data: options.Data, limit: Limit = None, sandbox: options.Sandbox = None, as_json: options.Json = False
) -> None:
    """Measure the vote on CodeGen-16B's 100 samples for each task, with the tests that it wrote."""
    from ...evals.vote.codet import load_codet, report
    from ...sandbox.backends import open_sandbox

    with reporting_errors(as_json):
        result = report(load_codet(data, open_sandbox(sandbox), progress, limit))
    finish(result, as_json, _show)


def vote_speed(
    data: options.Data,
    repeats: Annotated[int, typer.Option(ge=1, description="Runs for each median.")] = 5,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Time the runner beside evalplus."""
    from ...evals.vote.speed import measure
    from ...sandbox.backends import open_sandbox

    with reporting_errors(as_json):
        report = measure(data, open_sandbox(sandbox), repeats)
    finish(report, as_json, _show)


def _show(console: "Console", report: "Report") -> None:
    console.print(plain("\n\n".join(table.markdown() for table in report.tables.values())), soft_wrap=True)
