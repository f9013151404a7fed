"""What `locate` returns."""

from .base import Record


class LocatedFile(Record):
    """`path` is relative to the project's folder. `symbols` are qualified names, best first."""

    path: str
    score: float
    symbols: list[str]
    reasons: list[str]


class LocateResult(Record):
    """The files that an issue is likely about, best first, how much was searched, and what was not."""

    method: str
    files: list[LocatedFile]
    searched_files: int = 0
    searched_changes: int = 0
    notes: list[str] = []


class ImportResult(Record):
    """`without_known_files` are the ids of pairs that name no file of the project as it is now."""

    imported: int
    without_known_files: list[str]


class StoredFix(Record):
    id: str
    issue: str
    files: list[str]


class StoredFixes(Record):
    """A project's imported pairs and accepted fixes, newest first."""

    fixes: list[StoredFix]
