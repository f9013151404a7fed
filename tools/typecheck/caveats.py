"""Why "no new error" may say less of a change than it seems to."""

from ...core.results.typecheck import UNCHANGED
from ..repo.snapshot import Changes
from .checker import DIRECTIVE, JAVASCRIPT, PYTHON, TYPESCRIPT
from .step import Step

SETTINGS = (".ini", ".toml", ".cfg", ".json")

_SOURCES = (*PYTHON, *TYPESCRIPT, *JAVASCRIPT)


def caveats(step: Step, *, own_settings: bool) -> list[str]:
    """With `own_settings`, the check ran under the settings that the change may have edited."""
    notes = [
        f"{path}: adds a comment that silences the checker"
        for path, (old, new) in step.files.items()
        if path.endswith(_SOURCES) and _directives(new) > _directives(old)
    ]
    if own_settings and any(path.endswith(SETTINGS) for path in step.files):
        from .silencing import silencing

        notes += silencing(step.snapshot, _settings(step.before), _settings(step.after))
    if not any(path.endswith(_SOURCES) for path in step.files):
        notes.append(UNCHANGED)
    return [note for note in notes if not note.endswith("deletes the file")]


def _directives(data: bytes | None) -> int:
    return len(DIRECTIVE.findall((data or b"").decode(errors="replace")))


def _settings(changes: Changes) -> Changes:
    return {path: data for path, data in changes.items() if path.endswith(SETTINGS)}
