"""`vouchgraph eval cite`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import options
from .output import finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.cite.run import CiteBenchmark


def cite(
    data: options.Data,
    part: Annotated[
        list[str] | None,
        Option(description="existence, relevance, extraction, eyecite, speed; encoder only if it is named."),
    ] = None,
    development: Annotated[
        bool, Option("--development", description="Use the split that is for tuning.")
    ] = False,
    fit: Annotated[
        Path | None,
        Option(metavar="F.json", description="Only fit the relevance weights, on the development split."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure the citation check on court decisions that are not in its graph."""
    with reporting_errors(as_json):
        from ...evals.cite.fit import fit as fit_weights
        from ...evals.cite.run import CiteBenchmark, open_corpora, run

        if fit:
            fit_weights(open_corpora(data, progress), fit, progress)
            result = CiteBenchmark(split="development", parts={})
        else:
            result = run(data, part or [], "development" if development else "test", progress)
    finish(result, as_json, _render)


def _render(console: "Console", result: "CiteBenchmark") -> None:
    for part, rows in result.parts.items():
        console.print(f"{part} ({result.split} split)", style="bold")
        for name, figures in rows.items():
            shown = (
                f"{key} {value:,.0f}" if value % 1 == 0 else f"{key} {value:.4f}"
                for key, value in figures.items()
            )
            console.print(f"  {name}: {', '.join(shown)}", soft_wrap=True)
