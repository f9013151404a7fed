"""What has changed in a project since a commit, committed or not. Nothing is checked out."""

import hashlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...core.errors import UsageError
from .git import git, work_tree_prefix
from .snapshot import Changes, Snapshot

# Each path's mode and object name.
Listing = dict[str, tuple[str, str]]

_LINK = "120000"
_LFS_POINTER = b"version https://git-lfs"
_PATHS_AT_ONCE = 100


def fork_point(root: Path, revision: str) -> str | None:
    """Return the commit where HEAD branched off `revision`, or None for a HEAD that has no commit yet."""
    if work_tree_prefix(root) is None:
        raise UsageError(f"{root} is not in a git repository")

    def ask(*args: str) -> str:
        return git(root, *args, accept=(0, 1)).decode().strip()

    if "\0" in revision:
        raise UsageError(f"{revision!r} is not a commit in this repository")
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


def back_to(root: Path, now: Snapshot, listing: Listing, suffixes: tuple[str, ...] = ("",)) -> Changes:
    """Return the changes that turn `now` into `listing`, for the regular files with these suffixes.

    Content is compared, since git's own account leaves out what is marked `assume-unchanged`. What a sparse
    checkout leaves out is not deleted. Submodules and links stay as they are on disk.
    """
    submodules = tuple(f"{path}/" for path in _submodules(listing))
    wanted = {
        path: name
        for path, (mode, name) in listing.items()
        if mode.startswith("100") and path.endswith(suffixes) and path not in now.withheld
    }
    present = [
        path for path, entry in now.entries.items() if path.endswith(suffixes) and entry.kind != "link"
    ]
    differing: dict[str, bytes] = {}
    for path, data in now.read_many([path for path in present if path in wanted]):
        if _is_object(data, wanted[path]):
            del wanted[path]
        else:
            differing[path] = data
    # git may store a file with other line ends, or through a filter.
    stored = _object_names(root, [*differing])
    absent = wanted.keys() - now.entries.keys()
    sparse = {row[2:] for row in _rows(git(root, "ls-files", "-t", "-z")) if row[0] == "S"} if absent else ()
    wanted = {
        path: name
        for path, name in wanted.items()
        if stored.get(path) != name and not (path in absent and path in sparse)
    }
    changes: dict[str, bytes | None] = {
        path: None for path in present if path not in listing and not path.startswith(submodules)
    }
    names = "".join(f"{name}\n" for name in wanted.values())
    blobs = io.BytesIO(git(root, "cat-file", "--batch", stdin=names.encode()))
    for path, name in wanted.items():
        size = blobs.readline().split()[-1]
        if not size.isdigit():
            raise UsageError(f"this clone lacks an earlier version of {path}; fetch it without a filter")
        changes[path] = data = blobs.read(int(size) + 1)[:-1]
        if data.startswith(_LFS_POINTER) or (
            path in stored and not _is_object(differing[path], stored[path])
        ):
            changes[path] = git(root, "cat-file", "--filters", f"--path={work_tree_prefix(root)}{path}", name)
    return changes


class Work(NamedTuple):
    """`changes` make the project of `base`. `unjudged` has changed too, and is as it is now on both sides."""

    base: Snapshot
    changes: Changes
    unjudged: list[str]


def split_since(root: Path, now: Snapshot, revision: str) -> Work:
    """Split the project into how it was at the fork, and the work since."""
    fork = fork_point(root, revision)
    if fork is None:
        raise UsageError(f"{root} has no commit to compare with")
    listing = tree_listing(root, fork)
    unjudged = sorted(set(_beyond_content(root, now, fork, listing)))
    links = {path for path, entry in now.entries.items() if entry.kind == "link"}
    before = {path: data for path, data in back_to(root, now, listing).items() if path not in links}
    executable = [path for path in before if listing.get(path, ("",))[0] == "100755"]
    return Work(now.changed(before, executable), {path: now.read(path) for path in before}, unjudged)


def _beyond_content(root: Path, now: Snapshot, fork: str, listing: Listing) -> Iterator[str]:
    """What a candidate cannot express: a link, a file's mode, a submodule, or a file that is withheld."""
    submodules = _submodules(listing)
    inside = tuple(f"{path}/" for path in submodules)
    modes = git(root, "config", "--type=bool", "core.fileMode", accept=(0, 1)).strip() != b"false"
    for path, entry in now.entries.items():
        mode = listing.get(path, ("",))[0]
        if entry.kind == "link" and mode != _LINK and not path.startswith(inside):
            yield path
        if modes and (mode, entry.kind) in (("100644", "executable"), ("100755", "file")):
            yield path
    for path, (mode, name) in listing.items():
        if mode != _LINK and path not in now.withheld:
            continue
        if (file := root / path).is_symlink():
            same = mode == _LINK and _is_object(os.fsencode(os.readlink(file)), name)
        else:
            same = file.is_file() and _object_names(root, [path])[path] == name
        if not same and path not in submodules:
            yield path
    if submodules:
        options = ("--name-only", "--relative", "-z", "--ignore-submodules=none")
        yield from _rows(git(root, "--literal-pathspecs", "diff-index", *options, fork, "--", *submodules))


def _submodules(listing: Listing) -> list[str]:
    return [path for path, (mode, _) in listing.items() if mode == "160000"]


def _is_object(data: bytes, name: str) -> bool:
    """Whether git gives this content that name."""
    algorithm = "sha1" if len(name) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == name


def _object_names(root: Path, paths: list[str]) -> dict[str, str]:
    """The names that `git add` would give these files."""
    groups = [paths[at : at + _PATHS_AT_ONCE] for at in range(0, len(paths), _PATHS_AT_ONCE)]
    names = [name for group in groups for name in git(root, "hash-object", "--", *group).decode().split()]
    return dict(zip(paths, names, strict=True))


def _rows(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
