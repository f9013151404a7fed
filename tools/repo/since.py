"""What has changed in a project since a commit, committed or not. Nothing is checked out."""

import hashlib
import os
from pathlib import Path

from ...core.errors import UsageError
from .git import git, work_tree_prefix
from .snapshot import Changes, Snapshot

# Each path's mode and object name.
Listing = dict[str, tuple[str, str]]


def fork_point(root: Path, revision: str) -> str | None:
    """Return the commit where HEAD branched off `revision`, or None for a HEAD that has no commit yet."""
    if work_tree_prefix(root) is None:
        raise UsageError(f"{root} is not in a git repository")

    def ask(*args: str) -> str:
        return git(root, *args, accept=(0, 1)).decode().strip()

    commit = ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not commit and revision == "HEAD":
        return None
    if not commit:
        raise UsageError(f"{revision} is not a commit in this repository")
    if fork := ask("merge-base", commit, "HEAD"):
        return fork
    raise UsageError(f"{revision} and HEAD share no commit; in a shallow clone, fetch more history")


def tree_listing(root: Path, commit: str) -> Listing:
    return read_listing(git(root, "ls-tree", "-r", "-z", commit), object_column=2)


def read_listing(output: bytes, object_column: int) -> Listing:
    rows = (row.split("\t", 1) for row in _rows(output))
    return {path: (fields.split()[0], fields.split()[object_column]) for fields, path in rows}


def is_object(data: bytes, name: str) -> bool:
    """Whether git gives this content that name."""
    algorithm = "sha1" if len(name) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == name


def split_since(root: Path, now: Snapshot, revision: str) -> tuple[Snapshot, Changes]:
    """Return the project as it was at the fork, and the changes that make `now` of it.

    Submodules and links stay as they are on disk.
    """
    fork = fork_point(root, revision)
    if fork is None:
        raise UsageError(f"{root} has no commit to compare with")
    listing, prefix = tree_listing(root, fork), work_tree_prefix(root)
    submodules = tuple(f"{path}/" for path, (mode, _) in listing.items() if mode == "160000")
    before: dict[str, bytes | None] = {
        path: None
        for path, entry in now.entries.items()
        if path not in listing and entry.kind != "link" and not path.startswith(submodules)
    }
    # This also lists a file that was only touched, and unlike `git diff` it never writes the index.
    for path in _rows(git(root, "diff-index", "--name-only", "--relative", "-z", fork, "--")):
        mode, name = listing.get(path, ("", ""))
        link = path in now.entries and now.entries[path].kind == "link"
        if not mode.startswith("100") or link or path in now.withheld:
            continue
        data = now.read(path)
        if data is None or not is_object(data, name):
            # As a checkout would write it: with this machine's line ends, for one.
            old = git(root, "cat-file", "--filters", f"{fork}:{prefix}{path}")
            if old != data:
                before[path] = old
    executable = [path for path in before if listing.get(path, ("",))[0] == "100755"]
    return now.changed(before, executable), {path: now.read(path) for path in before}


def _rows(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
