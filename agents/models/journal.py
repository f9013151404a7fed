"""Where a session's model calls are kept, so that a resumed session repeats none."""

from collections.abc import Iterable
from typing import Protocol


class Journal(Protocol):
    """JSON strings by key. It is called from several threads, and `put` is durable when it returns.

    Under a cap it also holds the budget's entries, whose keys start with `hold/`.
    """

    def get(self, key: str) -> str | None:
        """Return the reply stored under `key`."""
        ...

    def put(self, key: str, request: str, reply: str) -> None:
        """Store one exchange."""
        ...

    def replies(self) -> Iterable[str]:
        """Return every stored reply."""
        ...


class MemoryJournal:
    """A journal for work that is not resumed."""

    def __init__(self) -> None:
        self._replies: dict[str, str] = {}

    def get(self, key: str) -> str | None:
        return self._replies.get(key)

    def put(self, key: str, request: str, reply: str) -> None:
        self._replies[key] = reply

    def replies(self) -> Iterable[str]:
        return list(self._replies.values())
