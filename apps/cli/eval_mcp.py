"""`vouchgraph eval mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import options
from .output import finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.mcp.run import Timings


def mcp(
    issue: options.Issue = None,
    message: options.Message = None,
    repo: options.Repo = Path(),
    repeats: Annotated[int, Option(ge=1, description="Runs for each median.")] = 3,
    model: Annotated[
        str | None,
        Option(metavar="PROVIDER:NAME", description="Also start and cancel sessions on this model."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Time the MCP server's start and its tools. With an issue, also `locate` on the project."""
    from ...core.inputs import read_issue
    from ...evals.mcp.run import measure

    with reporting_errors(as_json):
        project = (repo.resolve(), read_issue(issue, message)) if issue or message else None
        result = measure(project, repeats, model, progress)
    finish(result, as_json, _show)


def _show(console: "Console", result: "Timings") -> None:
    from rich.table import Table

    table = Table("", "seconds", "beside", "seconds", "ratio", box=None)
    for row in result.rows:
        ratio = row.other_seconds / max(row.seconds, 0.001)
        table.add_row(row.name, f"{row.seconds:.3f}", row.other, f"{row.other_seconds:.3f}", f"{ratio:.1f}")
    console.print(table, f"The largest reply had {result.largest_reply:,} bytes.")
