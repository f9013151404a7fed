"""What `batch` and `sessions prune` return."""

from typing import Literal

from .base import Record, Usage, Verdict
from .session import Status


class BatchItem(Record):
    """`refused`: it could not be started, for `reason`. `pending`: the batch stopped before its turn.

    `stale`: its project has changed since it began, so its verdict is about other files.
    """

    id: str
    line: int
    status: Status | Literal["refused", "pending"]
    session: str | None = None
    verdict: Verdict | None = None
    reason: str = ""
    stale: bool = False


class BatchResult(Record):
    """`items` are in the file's order, and `earlier` of them were finished before this run.

    `usage` covers all runs of the batch. `stopped` says why items were left untried.
    """

    batch: str
    items: list[BatchItem]
    counts: dict[str, int]
    earlier: int
    usage: Usage
    predictions: str
    stopped: str | None = None
    exit_code: int


class Pruned(Record):
    """`kept` counts the other sessions, by what kept them. `freed_bytes` are those of this machine's disk."""

    removed: list[str]
    kept: dict[str, int]
    freed_bytes: int
    dry_run: bool
