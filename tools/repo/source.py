"""A project's files as text."""

import ast
import io
import tokenize

from ...core.syntax import syntax_tree


def encoding_of(path: str, data: bytes) -> str:
    """Python files declare their encoding; all else is taken as UTF-8."""
    try:
        if path.endswith((".py", ".pyi")):
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError:
        pass
    return "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8"


def source_text(path: str, data: bytes) -> str:
    """Return the file for reading, with `\\n` line ends. Not for writing back."""
    return data.decode(encoding_of(path, data), errors="replace").replace("\r\n", "\n")


def parse_python(source: str | bytes) -> ast.Module | None:
    """Return the syntax tree, or None where this is not Python that we can read. Nothing is run."""
    try:
        return syntax_tree(source)
    except SyntaxError:
        return None
