"""A commit or the index, as changes to the project that is on disk. Nothing is checked out."""

import os

from ..repo.git import git
from ..repo.project import Project
from ..repo.since import back_to, fork_point, read_listing, tree_listing
from ..repo.snapshot import Changes
from .checker import JAVASCRIPT, PYTHON, TYPESCRIPT

_READ_BY_CHECKERS = (*PYTHON, *TYPESCRIPT, *JAVASCRIPT, ".json", "py.typed")


def at_fork(project: Project, revision: str, suffixes: tuple[str, ...] = _READ_BY_CHECKERS) -> Changes:
    """The project as it was where HEAD branched off `revision`. HEAD itself may have no commit yet."""
    fork = fork_point(project.root, revision)
    return back_to(project.root, project.snapshot, tree_listing(project.root, fork) if fork else {}, suffixes)


def staged(project: Project) -> Changes:
    """The project as the next commit would hold it."""
    # A hook of `git commit -a` is given an index of its own, by a path from the top of the work tree.
    index = os.environ.get("GIT_INDEX_FILE")
    rows = git(project.root, "ls-files", "--stage", "-z", index=index)
    return back_to(project.root, project.snapshot, read_listing(rows, object_column=1), _READ_BY_CHECKERS)
