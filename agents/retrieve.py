"""The retrieve node: which files the issue is about."""

from pathlib import Path

from ..tools.retrieval.locate import locate
from .state import Context, State, Update

_FILES = 8


def retrieve(state: State, context: Context) -> Update:
    request = state.request
    found = locate(state.issue, Path(request.root), k=_FILES, method=request.settings.retriever).files
    files = [file for file in found if file.path in context.project.snapshot.entries]
    context.say("retrieve", ", ".join(file.path for file in files[:3]) or "no file matches the issue")
    return {"files": files}
