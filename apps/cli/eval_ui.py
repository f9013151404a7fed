"""`vouchgraph eval ui`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import options
from .output import finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.ui.run import UiBenchmark


def ui(
    sessions: Annotated[int, Option(ge=1, le=1_000_000, description="Sessions in the store.")] = 10_000,
    steps: Annotated[int, Option(ge=1, le=100_000, description="Model calls in the long session.")] = 1_000,
    repeats: Annotated[int, Option(ge=1, description="Visits to each page.")] = 9,
    as_json: options.Json = False,
) -> None:
    """Time the web page in Chromium, on a temporary store of made-up sessions."""
    with reporting_errors(as_json):
        from ...evals.ui.run import run

        result = run(sessions, steps, repeats, progress)
    finish(result, as_json, _render)


def _render(console: "Console", result: "UiBenchmark") -> None:
    from rich.table import Column, Table

    titles = ("Server", "First visit", "Median", "Slowest")
    table = Table("Page", *(Column(title, justify="right") for title in titles), box=None)
    for one in result.pages:
        table.add_row(one.page, *(f"{ms:.0f} ms" for ms in (one.server, one.first, one.median, one.slowest)))
    console.print(f"{result.sessions:,} sessions, {result.steps:,} steps, Chromium {result.browser}", table)
