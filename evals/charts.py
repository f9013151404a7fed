"""Figures for the benchmarks. matplotlib comes with the extra `eval`."""

from importlib import import_module
from pathlib import Path
from typing import Any

from ..core.errors import UsageError, missing_extra


def new_figure(width: float, height: float) -> Any:
    try:
        return import_module("matplotlib.figure").Figure(figsize=(width, height), layout="constrained")
    except ImportError as error:
        raise missing_extra("--chart", "eval") from error


def save(figure: Any, path: Path) -> None:
    try:
        figure.savefig(path, dpi=90)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot write {path}: {error}") from error
