"""What a caller gives where a command takes a file: a path, or the content itself."""

import tempfile
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from ...core import inputs
from ...core.errors import UsageError


@dataclass(frozen=True)
class Text:
    """Content, in place of a file."""

    content: str


Folder = str | PathLike[str]
File = str | PathLike[str] | Text
# A string is the issue's text or its URL, and a path is a file that holds it.
Issue = str | PathLike[str]
# Takes a step's name and a line of progress.
OnProgress = Callable[[str, str], None]


def lines(step: str, on_progress: OnProgress | None) -> Callable[[str], None]:
    """`on_progress`, for an engine that reports plain lines."""
    return partial(on_progress, step) if on_progress else lambda _: None


def read_issue(issue: Issue) -> str:
    return (
        inputs.read_issue(None, issue) if isinstance(issue, str) else inputs.read_issue(fspath(issue), None)
    )


def read_bytes(file: File, name: str) -> bytes:
    with on_disk(file, name) as path:
        return inputs.read_bytes(path)


def read_text(file: File, name: str) -> str:
    with on_disk(file, name) as path:
        return inputs.read_text(path)


@contextmanager
def on_disk(file: File, name: str) -> Generator[Path]:
    """A `Text` becomes a temporary file, which meets a file's checks and which errors call `name`."""
    if not isinstance(file, Text):
        yield Path(file)
        return
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        path = Path(folder, name)
        path.write_bytes(file.content.encode(errors="replace"))
        try:
            yield path
        except UsageError as error:
            error.args = (str(error).replace(str(path), name),)
            raise


@contextmanager
def maybe_on_disk(file: File | None, name: str) -> Generator[Path | None]:
    if file is None:
        yield None
        return
    with on_disk(file, name) as path:
        yield path
