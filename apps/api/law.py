"""The commands on the law store."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.inputs import parse_day
from .given import OnProgress, lines

if TYPE_CHECKING:
    from ...core.results import cite, train


def law_import(
    law: str,
    paths: Sequence[str | PathLike[str]],
    *,
    as_of: datetime.date | str | None = None,
    jobs: int | None = None,
    ray: str | None = None,
    on_progress: OnProgress | None = None,
) -> cite.ImportResult:
    """Import statutes and decisions from files or folders, with `jobs` processes here or on a Ray cluster."""
    from ...tools.law.importer import import_paths

    day = parse_day(as_of, "--as-of")
    return import_paths(
        law, [*map(Path, paths)], as_of=day, jobs=jobs, ray=ray, progress=lines("import", on_progress)
    )


def law_sync(
    law: str, *, acts: Sequence[str] = (), source: str | None = None, on_progress: OnProgress | None = None
) -> cite.ImportResult:
    """Download the current statutes from the official source, and import them."""
    from ...tools.law.sync import sync_law

    return sync_law(law, [*acts], source, lines("sync", on_progress))


def law_stats(law: str | None = None) -> cite.StatsResult:
    """Say which acts, dates and decisions the store covers."""
    from ...tools.law.store.stats import store_stats

    return store_stats(law)


def law_pairs(
    law: str,
    out: str | PathLike[str] = "pairs",
    *,
    seed: int = 0,
    decisions: int = 10_000,
    held_out: float = 0.1,
    before: int = 300,
    after: int = 150,
    on_progress: OnProgress | None = None,
) -> train.PairsResult:
    """Write preference pairs from the store's decisions to the folder `out`."""
    from ...tools.law.pairs.make import export_pairs

    return export_pairs(
        law, Path(out), seed, decisions, held_out, (before, after), lines("pairs", on_progress)
    )


def law_train(
    pairs: str | PathLike[str] = "pairs",
    out: str | PathLike[str] = "model",
    *,
    preset: str = "small",
    base: str | None = None,
    epochs: float | None = None,
    learning_rate: float | None = None,
    beta: float | None = None,
    rank: int | None = None,
    seed: int = 0,
    stop_at: int | None = None,
    on_progress: OnProgress | None = None,
) -> train.TrainResult:
    """Train a model to prefer real citations, or go on with the run in `out`."""
    from ...tools.law.training import recipes, run

    recipe = recipes.recipe(
        preset, base=base, epochs=epochs, learning_rate=learning_rate, beta=beta, rank=rank, seed=seed
    )
    return run.train(Path(pairs), Path(out), recipe, stop_at, lines("train", on_progress))
