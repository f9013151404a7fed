"""The one place where Python source is parsed. Nothing is run."""

import ast
import threading
import warnings

# Python 3.11 counts a tree's depth per interpreter, so two threads that parse at once raise SystemError.
_parsing = threading.RLock()


def syntax_tree(source: str | bytes) -> ast.Module:
    """`ast.parse` without warnings, for any thread. Every text that it cannot read raises `SyntaxError`."""
    try:
        with _parsing, warnings.catch_warnings(action="ignore"):
            return ast.parse(source)  # noqa: TID251
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from error
