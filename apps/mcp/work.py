"""What a worker process does for a tool. This is all that the worker loads of the server."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...core.errors import UsageError
from ...core.results.base import Record
from .. import api

if TYPE_CHECKING:
    from ...core.results.session import Applied, SessionResult


def check(function: Callable[..., Record], reports: bool, report: Callable[[str], None]) -> list[Any]:
    def on_progress(step: str, text: str) -> None:
        report(f"{step}: {text}")

    return to_plain(function(on_progress=on_progress) if reports else function())


def vouched_for(result: "SessionResult") -> bool:
    return result.status == "accepted" or (result.status == "done" and result.verdict == "verified")


def apply(session: str) -> "Applied":
    """What is not verified waits for a person, and an assistant cannot stand in for one."""
    result = api.show(session)
    if not vouched_for(result):
        raise UsageError(
            f"session {result.session} is {result.status}, and neither verified nor accepted; "
            f"the user decides with `vouchgraph review {result.session}`"
        )
    return api.apply(result.session)


def to_plain(result: Record) -> list[Any]:
    return [type(result).__name__, result.model_dump(mode="json")]
