"""`vouchgraph law pairs` and `law train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .cite import Law
from .output import finish, plain, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.train import PairsResult, TrainResult

Preset = Annotated[str, Option(metavar="small|paper", description="The base model and its settings.")]
Base = Annotated[str | None, Option(description="Another causal model: a Hugging Face id, or a folder.")]
Epochs = Annotated[float | None, Option(description="Passes over the pairs; a fraction will do.")]
Stop = Annotated[int | None, Option(ge=1, metavar="STEP", description="Write the model at this step.")]
Seed = Annotated[int, Option(description="The same seed gives the same result.")]


def pairs(
    law: Law,
    out: Annotated[Path, Option(description="The folder for train.jsonl and test.jsonl.")] = Path("pairs"),
    seed: Seed = 0,
    decisions: Annotated[int, Option(description="At most this many decisions.")] = 10_000,
    held_out: Annotated[float, Option(description="The share of decisions that go to test.jsonl.")] = 0.1,
    before: Annotated[int, Option(description="Characters of text before the citation.")] = 300,
    after: Annotated[int, Option(description="Characters of text after it.")] = 150,
    as_json: options.Json = False,
) -> None:
    """Make preference pairs from the store's decisions: a real citation against a corrupted one."""
    with reporting_errors(as_json):
        from .. import api

        result = api.law_pairs(
            law,
            out,
            seed=seed,
            decisions=decisions,
            held_out=held_out,
            before=before,
            after=after,
            on_progress=say,
        )
    finish(result, as_json, _render_pairs)


def train(
    source: Annotated[
        Path,
        Argument(metavar="PAIRS", description="The folder that `law pairs` wrote, or one file of pairs."),
    ] = Path("pairs"),
    out: Annotated[Path, Option(description="The folder for the model.")] = Path("model"),
    preset: Preset = "small",
    base: Base = None,
    epochs: Epochs = None,
    stop_at: Stop = None,
    learning_rate: Annotated[float | None, Option(description="At its peak.")] = None,
    beta: Annotated[float | None, Option(description="How firmly DPO holds to the base model.")] = None,
    rank: Annotated[int | None, Option(description="Of the LoRA adapter.")] = None,
    seed: Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Train a model to prefer real citations, by DPO with LoRA. Run it again to resume."""
    with reporting_errors(as_json):
        from .. import api
        from .live import stoppable

        with stoppable(lambda: "stopped; the same command goes on from the last checkpoint"):
            result = api.law_train(
                source,
                out,
                preset=preset,
                base=base,
                epochs=epochs,
                learning_rate=learning_rate,
                beta=beta,
                rank=rank,
                seed=seed,
                stop_at=stop_at,
                on_progress=say,
            )
    finish(result, as_json, render_training)


def say(_step: str, text: str) -> None:
    progress(text)


def _render_pairs(console: "Console", result: "PairsResult") -> None:
    for file in (result.train, result.test):
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in file.corruptions.items())
        line = f"{file.path}: {file.pairs:,} pairs from {file.decisions:,} decisions"
        console.print(plain(line + (kinds and f" ({kinds})")), soft_wrap=True)


def render_training(console: "Console", result: "TrainResult") -> None:
    lines = [
        f"trained {result.base} on {result.pairs:,} pairs: {result.steps:,} steps on {result.device},"
        f" {result.cpu_seconds / 60:.1f} processor minutes"
    ]
    lines += [
        f"    {kind}: {row.before:.1%} before, {row.after:.1%} after, of {row.pairs:,} held-out pairs"
        for kind, row in result.held_out.items()
    ]
    console.print(plain("\n".join([*lines, f"use it with --model {result.model}"])), soft_wrap=True)
