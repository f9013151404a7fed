"""Tells a repair from a step that only pleases the checker."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from ....core.errors import CheckerError
from ...repo.snapshot import Changes, Snapshot
from ...repo.source import source_text
from ..check import CHECKERS
from ..checker import DIRECTIVE, JAVASCRIPT, PYTHON, TYPESCRIPT
from ..config import read_table
from ..step import Step
from .python import Lookup, survey_python
from .survey import differences
from .typescript import survey_typescript

_STUB = re.compile(r"\.pyi$|\.d\.[cm]?ts$|(^|/)py\.typed$")
_SHARED_SETTINGS = ("pyproject.toml", "setup.cfg")


def silencing(snapshot: Snapshot, before: Changes, after: Changes) -> list[str]:
    """Describe each way in which the step from `before` to `after` pleases the checker without repairing.

    Both are whole candidates on top of `snapshot`. What `before` already had is not held against the step.
    """
    return [
        f"{path}: {finding}"
        for path in Step(snapshot, before, after).files
        for finding in dict.fromkeys(_findings(snapshot, before, after, path))
    ]


def _findings(snapshot: Snapshot, before: Changes, after: Changes, path: str) -> Iterator[str]:
    data = snapshot.read(path, after)
    old, new = (source_text(path, side or b"") for side in (snapshot.read(path, before), data))
    if any(checker.is_setting(snapshot, path) for checker in CHECKERS.values()):
        if path not in _SHARED_SETTINGS or _sections(snapshot, path, before) != _sections(
            snapshot, path, after
        ):
            yield "changes the checker's settings"
    elif data is None:
        yield "deletes the file"
    elif _STUB.search(path):
        yield "changes a stub, which the checker believes in place of the code"
    elif path.endswith(TYPESCRIPT + JAVASCRIPT):
        yield from differences(survey_typescript(path, old), survey_typescript(path, new))
    elif path.endswith(PYTHON):
        earlier = survey_python(old, _lookup(snapshot, before))
        if earlier is None:
            # The step repairs broken syntax: measure it against the project's own version.
            earlier = survey_python(source_text(path, snapshot.read(path) or b""), _lookup(snapshot, {}))
        later = survey_python(new, _lookup(snapshot, after))
        if earlier and later:
            yield from differences(earlier, later)
        else:
            yield from _unparsed(old, new)


def _unparsed(old: str, new: str) -> Iterator[str]:
    """For syntax that is broken, or newer than our interpreter's."""
    for what, pattern in (
        ("a checker comment", DIRECTIVE),
        ("`Any` or `cast`", r"\b(?:Any|cast|no_type_check)\b"),
    ):
        if len(re.findall(pattern, new)) > len(re.findall(pattern, old)):
            yield f"adds {what}"


def _sections(snapshot: Snapshot, path: str, changes: Changes) -> object:
    try:
        table = read_table(snapshot, path, changes)
        return {
            name: part
            for name, part in table.get("tool", table).items()
            if name.startswith(("mypy", "pyright"))
        }
    except (CheckerError, AttributeError):
        return snapshot.read(path, changes)


def _lookup(snapshot: Snapshot, changes: Changes) -> Lookup:
    by_stem: dict[str, list[str]] = {}
    for path in {*snapshot.entries, *changes}:
        if path.endswith(PYTHON):
            pure = PurePosixPath(path)
            by_stem.setdefault(pure.parent.name if pure.stem == "__init__" else pure.stem, []).append(path)

    @cache
    def lookup(module: str) -> list[str]:
        paths = by_stem.get(module.rpartition(".")[2], [])
        paths = [path for path in paths if module.replace(".", "/") in path]
        return [source_text(path, snapshot.read(path, changes) or b"") for path in paths]

    return lookup
