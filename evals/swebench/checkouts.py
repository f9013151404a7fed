"""An issue's repository as it was before the fix."""

import os
from pathlib import Path

from ...core.errors import UsageError
from ...tools.repo.git import GitError, git
from ..locate.data import clone_of
from .instances import Base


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
    clone = clone_of(repos, instance.repo)
    try:
        named = f"{instance.base_commit}^{{commit}}"
        commit = git(clone, "rev-parse", "--verify", "--end-of-options", named).decode().strip()
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    except GitError as error:
        raise UsageError(f"{clone} is not a clone that holds {instance.base_commit}: {error}") from error
    tree.mkdir(parents=True, exist_ok=True)
    git(tree, "init", "--quiet", "--template=", "--initial-branch=main", configured=False)
    (tree / ".git/objects/info/alternates").write_bytes(objects)
    if (shallow := Path(os.fsdecode(objects.rstrip(b"\n"))).with_name("shallow")).exists():
        (tree / ".git/shallow").write_bytes(shallow.read_bytes())
    git(tree, "-c", "core.logAllRefUpdates=false", "reset", "--quiet", "--hard", commit, configured=False)
    return tree
