"""The arguments that several tools share."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from ...core.errors import UsageError
from ..api import Text
from ..api.given import File

Repo = Annotated[str, Field(description="The project's folder, as an absolute path.")]
Issue = Annotated[str, Field(description="The issue's text, or its GitHub or GitLab URL.")]
Id = Annotated[str, Field(pattern="^[0-9a-z]{1,40}$", description="From an earlier reply.")]
Law = Annotated[Literal["ua", "kr", "us"], Field(description="Ukraine, Korea, or US federal law.")]
Date = Annotated[str, Field(description="The day that matters, as YYYY-MM-DD. By default, the last known.")]
Function = Annotated[str, Field(description="The function's name.")]
Test = Annotated[str, Field(description="The command that runs the tests, if it is not pytest.")]
Repro = Annotated[
    str,
    Field(description="Python source, a script or pytest tests, that fails while the bug is there."),
]
ReproFile = Annotated[str, Field(description="In place of repro: such a file, by its path in the project.")]
Candidates = Annotated[int, Field(ge=0, description="At most this many attempts; 0 for the default.")]


def folder(repo: str) -> Path:
    """A client starts the server in any folder, so a relative path could name another project."""
    path = absolute(repo, "repo")
    if not path.is_dir():
        raise UsageError(f"{repo} is not a folder")
    return path


def absolute(path: str, name: str) -> Path:
    if "\0" in path or not Path(path).is_absolute():
        raise UsageError(f"{name} must be an absolute path, not {path!r}")
    return Path(path)


def text(content: str) -> Text | None:
    return Text(content) if content else None


def reproducer(root: Path, source: str, file: str) -> File | None:
    if source and file:
        raise UsageError("give repro or repro_file, not both")
    return root / file if file else text(source)


def numbered(kind: str, texts: list[str]) -> dict[str, Text]:
    return {f"{kind}_{number}": Text(content) for number, content in enumerate(texts, 1)}
