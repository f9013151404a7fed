"""A commit or the index, as changes to the project that is on disk. Nothing is checked out."""

import hashlib
import io
import os

from ...core.errors import UsageError
from ..repo.git import git, work_tree_prefix
from ..repo.project import Project
from ..repo.snapshot import Changes
from .checker import JAVASCRIPT, PYTHON, TYPESCRIPT

_READ_BY_CHECKERS = (*PYTHON, *TYPESCRIPT, *JAVASCRIPT, ".json", "py.typed")

# Each path's mode and object name.
_Listing = dict[str, tuple[str, str]]


def at_fork(project: Project, revision: str) -> Changes:
    """The project as it was where HEAD branched off `revision`. HEAD itself may have no commit yet."""
    if work_tree_prefix(project.root) is None:
        raise UsageError(f"{project.root} is not in a git repository")

    def ask(*args: str) -> str:
        return git(project.root, *args, accept=(0, 1)).decode().strip()

    commit = ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not commit and revision == "HEAD":
        return _changes(project, {})
    if not commit:
        raise UsageError(f"{revision} is not a commit in this repository")
    fork = ask("merge-base", commit, "HEAD")
    if not fork:
        raise UsageError(f"{revision} and HEAD share no commit; in a shallow clone, fetch more history")
    return _changes(project, _listing(git(project.root, "ls-tree", "-r", "-z", fork), object_column=2))


def staged(project: Project) -> Changes:
    """The project as the next commit would hold it."""
    # A hook of `git commit -a` is given an index of its own, by a path from the top of the work tree.
    index = os.environ.get("GIT_INDEX_FILE")
    rows = git(project.root, "ls-files", "--stage", "-z", index=index)
    return _changes(project, _listing(rows, object_column=1))


def _listing(output: bytes, object_column: int) -> _Listing:
    rows = (row.split("\t", 1) for row in os.fsdecode(output).split("\0")[:-1])
    return {path: (fields.split()[0], fields.split()[object_column]) for fields, path in rows}


def _changes(project: Project, listing: _Listing) -> Changes:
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
        algorithm = "sha1" if len(wanted[path]) == 40 else "sha256"
        if hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == wanted[path]:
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
