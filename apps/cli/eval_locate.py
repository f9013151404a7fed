"""`vouchgraph eval locate`: the file-finding benchmark, its timings, and the training of its ranker."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options
from .output import finish, plain, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.locate.report import Report, Row
    from ...evals.locate.speed import Speed
    from ...evals.locate.training import Trained

Repos = Annotated[
    Path, typer.Option(description="The folder of clones, each named OWNER__NAME; bare ones will do.")
]


def locate(
    data: options.Data,
    repos: Repos,
    split: Annotated[str, typer.Option(metavar="verified|dev", description="Which issues.")] = "verified",
    only: Annotated[
        list[str] | None, typer.Option(metavar="OWNER/NAME", description="Only this repository's.")
    ] = None,
    leave_out: Annotated[
        bool, typer.Option(description="Also train rankers that never saw the repository.")
    ] = False,
    embed: Annotated[
        bool, typer.Option(description="Run PatchRecall and embeddings alone; needs the extra `local`.")
    ] = True,
    embed_chars: Annotated[
        int | None, typer.Option(ge=1, description="Save time: embed only so much of each issue.")
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(description="Draw recall at k and the α sweep: .png or .svg.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure how often each method finds the files that a real fix changed."""
    from ...evals.charts import new_figure, save
    from ...evals.locate.evaluate import evaluate
    from ...evals.locate.report import draw

    with reporting_errors(as_json):
        figure = chart and new_figure(10, 4)
        report = evaluate(
            data,
            repos,
            split=split,
            only=only or (),
            leave_out=leave_out,
            embed=embed,
            embed_chars=embed_chars,
            say=progress,
        )
        if chart:
            draw(report, figure)
            save(figure, chart)
    finish(report, as_json, _show_report)


def locate_train(
    data: options.Data,
    repos: Repos,
    out: Annotated[
        Path, typer.Option(description="Where the weights go; the product's are tools/retrieval/ranker.npz.")
    ],
    as_json: options.Json = False,
) -> None:
    """Train the ranker of `locate` on the dev issues and on commits."""
    from ...evals.locate.benchmark import training_examples
    from ...evals.locate.training import train_to_file

    with reporting_errors(as_json):
        result = train_to_file(training_examples(data, repos, progress), out)
    finish(result, as_json, _show_training)


def locate_speed(
    issue: options.Issue = None,
    message: options.Message = None,
    repo: options.Repo = Path(),
    repeats: Annotated[int, typer.Option(ge=1, description="Runs for each median.")] = 3,
    scale: Annotated[
        int, typer.Option(ge=1, description="Also time a clone with so many copies of the project.")
    ] = 1,
    as_json: options.Json = False,
) -> None:
    """Time `locate`, cold and warm, beside reading the Python files and ranking them with rank-bm25."""
    from ...core.inputs import read_issue
    from ...evals.locate.speed import measure

    with reporting_errors(as_json):
        result = measure(repo, read_issue(issue, message), repeats, scale)
    finish(result, as_json, _show_speed)


def _table(console: "Console", title: str, rows: "list[Row]") -> None:
    from rich.table import Table

    if not rows:
        return
    table = Table(title, "issues", *(f"top {k}" for k in rows[0].all_found), "recall at 5", box=None)
    for row in rows:
        table.add_row(plain(row.method), *map(str, (row.issues, *row.all_found.values(), row.recall[5])))
    console.print(table, "")


def _show_report(console: "Console", report: "Report") -> None:
    console.print(
        f"Per cent of {report.split} issues with every changed file in the top k; {report.skipped} skipped.\n"
    )
    _table(console, "method", report.rows)
    _table(console, "default, by group", report.groups)
    for past, rows in report.sweeps.items():
        _table(console, f"α, history from {past}", rows)
    for one in report.contests:
        console.print(
            f"Top 5, {one.method} against {one.against}: {one.wins} won, {one.losses} lost, p = {one.p:.2g}"
        )
    console.print(f"Without -k: {report.listing.files} files, all found for {report.listing.all_found}%")


def _show_training(console: "Console", result: "Trained") -> None:
    console.print(f"Trained on {result.issues:,} issues and {result.commits:,} commits: {plain(result.path)}")


def _show_speed(console: "Console", result: "Speed") -> None:
    for one in result.timings:
        console.print(f"{one.name:34} {one.seconds:8.3f} s {one.megabytes:6} MB")
    for name, ratio in result.ratios.items():
        console.print(f"{name:34} {ratio:6.1f}")
