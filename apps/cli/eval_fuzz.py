"""`vouchgraph eval fuzz`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .output import finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.fuzz.run import FuzzReport


def fuzz(
    parsers: Annotated[
        list[str] | None,
        Argument(description="edits, patches, checkers, citations, inputs, or one such as inputs/task."),
    ] = None,
    cases: Annotated[int, Option(ge=0, description="Damaged texts for each kind of parser.")] = 100_000,
    shapes: Annotated[int, Option(ge=0, description="Repeated shapes for each parser.")] = 300,
    seed: int = 0,
    as_json: options.Json = False,
) -> None:
    """Feed the parsers damaged and very long texts. Exits with 1 on a traceback, a hang or fast growth."""
    with reporting_errors(as_json):
        from ...evals.fuzz.run import run

        report = run(parsers or [], cases, shapes, seed, progress)
    finish(report, as_json, _render, ok=not any(row.faults for row in report.rows))


def _render(console: "Console", report: "FuzzReport") -> None:
    from rich.table import Table

    table = Table("Parser", "Cases", "Accepted", "Shapes", "Growth", "µs a character", "Faults", box=None)
    for row in report.rows:
        figures = row.cases, row.accepted, row.shapes, row.growth, row.microseconds_per_character
        table.add_row(row.parser, *(f"{figure:,}" for figure in (*figures, len(row.faults))))
    console.print(table)
    for row in report.rows:
        for fault in row.faults:
            console.print(f"{row.parser}: {fault}", soft_wrap=True)
