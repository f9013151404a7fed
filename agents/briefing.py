"""The code that a prompt starts with."""

from collections.abc import Mapping, Sequence

from ..core.results.locate import LocatedFile
from ..tools.repo.excerpts import excerpt
from ..tools.repo.files import is_secret
from ..tools.repo.snapshot import Changes, Snapshot
from ..tools.retrieval.symbols import find_symbols
from .state import Context

# The lines of each file that matter; files and lines alike come with the likeliest first.
Focus = Mapping[str, Sequence[int]]

_MOST_CHARACTERS = 24_000
_FILES = 4


def focus_of(snapshot: Snapshot, files: Sequence[LocatedFile]) -> dict[str, list[int]]:
    focus: dict[str, list[int]] = {}
    for file in files:
        if (data := snapshot.read(file.path)) is not None:
            starts = {symbol.name: symbol.start for symbol in find_symbols(file.path, data)}
            focus[file.path] = [starts[name] for name in file.symbols if name in starts]
    return focus


def room(context: Context) -> int:
    """Characters for one part of a prompt: a third of the context, at a cautious 2.5 a token."""
    return context.model.context_tokens * 5 // 6


def shortened(text: str, limit: int) -> str:
    """Keep both ends: a long issue or a long output says most at its start and its end."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit} characters are not shown]\n{text[-(limit // 2) :]}"


def excerpts(context: Context, focus: Focus, issue: str, changes: Changes | None = None) -> dict[str, str]:
    """Each file may take half of what the likelier ones left, and the last one all of it."""
    budget = min(_MOST_CHARACTERS, room(context))
    paths = [path for path in focus if not is_secret(path)][:_FILES]
    shown: dict[str, str] = {}
    for path in paths:
        data = context.project.snapshot.read(path, changes) or b""
        shown[path] = excerpt(path, data, focus[path], issue, budget if path == paths[-1] else budget // 2)
        budget -= len(shown[path])
    return shown
