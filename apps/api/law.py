"""The commands on the law store."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.inputs import parse_day
from .given import OnProgress

if TYPE_CHECKING:
    from ...core.results import cite


def law_import(
    law: str,
    paths: Sequence[str | PathLike[str]],
    *,
    as_of: datetime.date | str | None = None,
    on_progress: OnProgress | None = None,
) -> cite.ImportResult:
    """Import statutes and decisions from files or folders."""
    from ...tools.law.importer import import_paths

    day = parse_day(as_of, "--as-of")
    return import_paths(law, [*map(Path, paths)], as_of=day, progress=_lines("import", on_progress))


def law_sync(
    law: str, *, acts: Sequence[str] = (), source: str | None = None, on_progress: OnProgress | None = None
) -> cite.ImportResult:
    """Download the current statutes from the official source, and import them."""
    from ...tools.law.sync import sync_law

    return sync_law(law, [*acts], source, _lines("sync", on_progress))


def law_stats(law: str | None = None) -> cite.StatsResult:
    """Say which acts, dates and decisions the store covers."""
    from ...tools.law.store.stats import store_stats

    return store_stats(law)


def _lines(step: str, on_progress: OnProgress | None) -> Callable[[str], None]:
    return partial(on_progress, step) if on_progress else lambda _: None
