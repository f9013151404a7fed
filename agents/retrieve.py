"""The retrieve node: which files the issue is about."""

from pathlib import Path

from ..tools.retrieval.locate import locate
from .state import Context, State, Update

_FILES = 8


def retrieve(state: State, context: Context) -> Update:
    request = context.request
    found = locate(state.issue, Path(request.root), k=_FILES, method=request.settings.retriever).files
    # Guidance may come after a file was moved, and the session's own copy is the one that counts.
    moved = [file for file in state.files if not Path(request.root, file.path).exists()]
    files = moved + [
        file for file in found if file.path in context.snapshot.entries and file.path.isprintable()
    ]
    context.say("retrieve", ", ".join(file.path for file in files[:3]) or "no file matches the issue")
    return {"files": files}
