"""What `typecheck` returns."""

from .base import Record

UNCHANGED = "no Python or TypeScript file has changed"


class TypeIssue(Record):
    """One type error. `path` is relative to the project, and `line` and `column` start at 1.

    `snippet` is the offending line. `expected` and `actual` are null where no two types conflict.
    """

    path: str
    line: int
    code: str
    message: str
    snippet: str = ""
    expected: str | None = None
    actual: str | None = None
    column: int = 1


class TypecheckResult(Record):
    """With `only_new`, the errors that a change brings. `hash` is null where there are no errors.

    `notes` say why the absence of new errors may prove little.
    """

    checker: str | None
    errors: list[TypeIssue]
    hash: str | None
    only_new: bool = False
    notes: list[str] = []
