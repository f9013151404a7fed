"""`vouchgraph eval quixbugs`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from . import options
from .output import finish, plain, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.quixbugs.run import Report


def quixbugs(
    data: options.Data,
    split: Annotated[Literal["report", "dev"], Option(description="Tune on dev only.")] = "report",
    program: Annotated[list[str] | None, Option(description="Run these programs instead of a split.")] = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Fix QuixBugs programs from one failing call each, and score them by their other cases."""
    with reporting_errors(as_json):
        from ...core.settings import load_settings
        from ...evals.quixbugs.programs import split_names
        from ...evals.quixbugs.run import run

        report = run(data, program or split_names(data, split), load_settings(model=model), _progress)
    finish(report, as_json, _render)


def _progress(node: str, text: str) -> None:
    if node != "model":
        progress(f"{node}: {text}")


def _render(console: "Console", report: "Report") -> None:
    from rich.table import Table

    table = Table("Program", "Verdict", "Samples", "First right", "Any right", "Right", "Seconds", box=None)
    for row in report.rows:
        marks = ("yes" if right else "no" for right in (row.first_right, row.any_right, row.right))
        table.add_row(plain(row.program), row.verdict, str(row.samples), *marks, f"{row.seconds:.0f}")
    console.print(table)
    console.print("\n".join(f"{name}: {count}" for name, count in report.totals.items()))
