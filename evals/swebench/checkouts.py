"""An issue's repository as it was before the fix."""

from pathlib import Path

from ...core.errors import UsageError
from ...tools.repo.checkout import check_out
from ..locate.data import clone_of
from .instances import Base
from .recipes import RECIPES


def checkout(instance: Base, repos: Path, destination: Path) -> Path:
    """Make a work tree at the base commit in a new or empty folder, and return it.

    `repos` holds clones, bare or not, named `OWNER__NAME`. The tree borrows its clone's objects, and so
    needs it to stay. No branch, tag, remote or log of the tree leads to a later commit.
    """
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise UsageError(f"{destination} is not an empty folder")
    return move_to(instance, repos, destination)


def move_to(instance: Base, repos: Path, tree: Path) -> Path:
    """Put a tree of ours at the base commit, writing only the files that differ."""
    check_out(clone_of(repos, instance.repo), instance.base_commit, tree)
    for path, text in RECIPES[instance.repo].generated(instance.version).items():
        (tree / path).write_text(text, "utf-8")
    return tree
