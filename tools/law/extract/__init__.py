"""Finding the citations in a text."""

from collections.abc import Collection
from importlib import import_module

from ....core.errors import UsageError
from .mention import Kind, Mention
from .page import Page
from .strays import with_strays

__all__ = ["Kind", "Mention", "extract"]

# Each is a package with `LETTERS` and `search`, imported on demand: its patterns are slow to compile.
_JURISDICTIONS = ("ua", "kr", "us")


def extract(text: str, law: str, acts: Collection[str] = (), within: str | None = None) -> list[Mention]:
    """Return the citations in `text`, in order, in time linear in its length.

    `acts` are names of acts: they delimit names in running text, and a mention takes their spelling.
    `within` is the act that the text is itself a part of, which "this title" then means.
    """
    if law not in _JURISDICTIONS:
        raise UsageError(f"no jurisdiction is called {law!r}; choose from {', '.join(_JURISDICTIONS)}")
    jurisdiction = import_module(f".{law}", __name__)
    page = Page(text, jurisdiction.LETTERS)
    jurisdiction.search(page, frozenset(acts), within)
    return with_strays(text, law, page.mentions())
