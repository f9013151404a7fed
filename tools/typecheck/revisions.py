"""A commit or the index, as changes to the project that is on disk. Nothing is checked out."""

import io
import os

from ...core.errors import UsageError
from ..repo.git import git
from ..repo.project import Project
from ..repo.since import Listing, fork_point, is_object, read_listing, tree_listing
from ..repo.snapshot import Changes
from .checker import JAVASCRIPT, PYTHON, TYPESCRIPT

_READ_BY_CHECKERS = (*PYTHON, *TYPESCRIPT, *JAVASCRIPT, ".json", "py.typed")


def at_fork(project: Project, revision: str) -> Changes:
    """The project as it was where HEAD branched off `revision`. HEAD itself may have no commit yet."""
    fork = fork_point(project.root, revision)
    return _changes(project, tree_listing(project.root, fork) if fork else {})


def staged(project: Project) -> Changes:
    """The project as the next commit would hold it."""
    # A hook of `git commit -a` is given an index of its own, by a path from the top of the work tree.
    index = os.environ.get("GIT_INDEX_FILE")
    rows = git(project.root, "ls-files", "--stage", "-z", index=index)
    return _changes(project, read_listing(rows, object_column=1))


def _changes(project: Project, listing: Listing) -> Changes:
    """Submodules and links stay as they are on disk."""
    entries = project.snapshot.entries
    submodules = tuple(f"{path}/" for path, (mode, _) in listing.items() if mode == "160000")
    wanted = {
        path: name
        for path, (mode, name) in listing.items()
        if mode.startswith("100")
        and path.endswith(_READ_BY_CHECKERS)
        and path not in project.snapshot.withheld
    }
    present = [
        path for path, entry in entries.items() if path.endswith(_READ_BY_CHECKERS) and entry.kind != "link"
    ]
    for path, data in project.snapshot.read_many([path for path in present if path in wanted]):
        if is_object(data, wanted[path]):
            del wanted[path]
    changes: dict[str, bytes | None] = {
        path: None for path in present if path not in listing and not path.startswith(submodules)
    }
    names = "".join(f"{name}\n" for name in wanted.values())
    blobs = io.BytesIO(git(project.root, "cat-file", "--batch", stdin=names.encode()))
    for path in wanted:
        size = blobs.readline().split()[-1]
        if not size.isdigit():
            raise UsageError(f"this clone lacks an earlier version of {path}; fetch it without a filter")
        changes[path] = blobs.read(int(size) + 1)[:-1]
    return changes
