"""The text of a user's document."""

from pathlib import Path

from ...core.inputs import read_text


def read_document(path: Path) -> str:
    """Return the text of a document."""
    return read_text(path)
