"""What a worker process does for a tool. This is all that the worker loads of the server."""

from collections.abc import Callable
from typing import Any

from ...core.results.base import Record


def check(function: Callable[..., Record], reports: bool, report: Callable[[str], None]) -> list[Any]:
    def on_progress(step: str, text: str) -> None:
        report(f"{step}: {text}")

    return to_plain(function(on_progress=on_progress) if reports else function())


def to_plain(result: Record) -> list[Any]:
    return [type(result).__name__, result.model_dump(mode="json")]
