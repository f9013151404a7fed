"""`vouchgraph eval train`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import options
from .cite import Law
from .law_training import Base, Epochs, Preset, Stop, render_training
from .output import finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.train.run import TrainBenchmark


def train(
    data: options.Data,
    law: Law = "us",
    preset: Preset = "small",
    base: Base = None,
    epochs: Epochs = None,
    stop_at: Stop = None,
    no_model: Annotated[bool, Option("--no-model", description="Only the store and the baselines.")] = False,
    as_json: options.Json = False,
) -> None:
    """Train on preference pairs, and set the model beside the store's check. Run it again to resume."""
    with reporting_errors(as_json):
        from ...evals.train.run import run
        from ...tools.law.training.recipes import recipe

        result = run(
            data, law, None if no_model else recipe(preset, base=base, epochs=epochs), stop_at, progress
        )
    finish(result, as_json, _render)


def _render(console: "Console", result: "TrainBenchmark") -> None:
    from rich.table import Table

    kinds = result.accuracy["the store"]
    table = Table(result.law, *kinds, box=None)
    table.add_row("held-out pairs", *(f"{result.test_pairs[kind]:,}" for kind in kinds))
    for judge, shares in result.accuracy.items():
        table.add_row(judge, *(f"{share:.1%}" for share in shares.values()))
    console.print(table)
    if result.training:
        render_training(console, result.training.model_copy(update={"held_out": {}}))
