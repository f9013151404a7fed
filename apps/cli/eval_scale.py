"""`vouchgraph eval scale`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ...core.errors import UsageError
from . import options
from .output import finish, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.scale.run import ScaleBenchmark


def scale(
    graph: Annotated[
        list[int] | None, Option(metavar="N", description="Only a graph of N decisions. May be repeated.")
    ] = None,
    search: Annotated[
        list[int] | None, Option(metavar="N", description="Only a search in N decisions. May be repeated.")
    ] = None,
    keep: Annotated[bool, Option("--keep", description="Keep the stores for the next run.")] = False,
    as_json: options.Json = False,
) -> None:
    """Build a synthetic graph of 100.8 million decisions, and search up to a million. Needs 10 GB of disk."""
    with reporting_errors(as_json):
        from ...evals.scale.run import run

        if not graph and not search:
            graph, search = [100_800_000], [10_000, 100_000, 1_000_000]
        if min([*(graph or ()), *(search or ())]) < 1:
            raise UsageError("--graph and --search take a number above 0")
        result = run(graph or [], search or [], keep)
    finish(result, as_json, _render)


def _render(console: "Console", result: "ScaleBenchmark") -> None:
    from rich.table import Table

    for part, sizes in (("graph", result.graph), ("search", result.search)):
        table = Table(part, *(f"{size:,}" for size in sizes), box=None)
        for name in next(iter(sizes.values()), ()):
            table.add_row(name, *(f"{figures[name]:,}" for figures in sizes.values()))
        console.print(table if sizes else "", end="")
