"""The files to search, each with the id of its content: a folder as it is now, or a commit."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from ...core.errors import UsageError
from ...core.home import project_key
from ..repo.files import MAX_FILES, list_files
from ..repo.git import GitError, git, work_tree_prefix
from . import cache
from .kinds import marked_foreign, searchable

MAX_FILE_BYTES = 2 * 2**20
_BATCH_BYTES = 16 * 2**20
# A file system's clock can be this coarse, so a younger file may change again and keep its times.
_SETTLED_NS = 2 * 10**9


class Tree(Protocol):
    """`blobs` maps paths to git's ids of their content. `prefix` is the folder's place in `commit`.

    `listed` also has the files that are left out.
    """

    root: Path
    commit: str | None
    prefix: str
    blobs: dict[str, str]
    listed: list[str]

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, str, bytes]]:
        """Yield the path, id and content of each file that can be read and is within the size limit."""
        ...


def open_tree(root: Path, rev: str | None, meanwhile: Callable[[], object] = lambda: None) -> Tree:
    """Secret, vendored and binary names are left out, and so are links.

    Where no file of the previous call has changed, `meanwhile` runs while git still looks for new ones.
    """
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder")
    tree = _folder(root.resolve(), meanwhile) if rev is None else _commit(root.resolve(), rev)
    names = [path for path in tree.blobs if path.endswith(".gitattributes")]
    for path in marked_foreign({path: content for path, _, content in tree.read(names)}, tree.blobs):
        del tree.blobs[path]
    return tree


def is_bare(root: Path) -> bool:
    return (root / "HEAD").is_file() and (root / "objects").is_dir() and (root / "refs").is_dir()


def resolve(root: Path, rev: str) -> str | None:
    """Return the id of the commit that `rev` names, if it names one."""
    if "\0" in rev:
        return None
    # In two steps, since a suffix would become part of a name such as `:/text`.
    for suffix in ("", "^{commit}"):
        found = git(root, "rev-parse", "-q", "--verify", "--end-of-options", rev + suffix, accept=(0, 1))
        if not (rev := found.decode().strip()).isalnum():
            return None
    return rev


@dataclass
class _Folder:
    root: Path
    commit: str | None
    prefix: str
    blobs: dict[str, str]
    listed: list[str]

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, str, bytes]]:
        for path in paths:
            place = f"{self.root}/{path}"
            try:
                with open(place, "rb") as stream:
                    content = stream.read(MAX_FILE_BYTES + 1)
            except OSError:
                continue
            if len(content) <= MAX_FILE_BYTES:
                yield path, hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest(), content


_Stamp = tuple[int, ...]


@dataclass(frozen=True)
class _Seen:
    """A folder as a call left it. `known` has the stamp and the id of each file that had settled by then."""

    root: Path
    known: dict[str, tuple[_Stamp, str]]
    listed: list[str]

    @cached_property
    def paths(self) -> list[str]:
        return [*filter(searchable, self.known)]

    @cached_property
    def stamps(self) -> dict[str, _Stamp]:
        return {path: self.known[path][0] for path in self.paths}

    @cached_property
    def blobs(self) -> dict[str, str]:
        return {path: self.known[path][1] for path in self.listed if path in self.stamps}

    @cached_property
    def others(self) -> list[str]:
        return [path for path in self.listed if path not in self.known and searchable(path)]


_latest: _Seen | None = None


def _folder(root: Path, meanwhile: Callable[[], object]) -> _Folder:
    global _latest
    if is_bare(root) and work_tree_prefix(root) is None:
        raise UsageError(f"{root} is a bare repository; name a commit with --rev, such as --rev HEAD")
    settled, entry = time.time_ns() - _SETTLED_NS, f"stamps:{project_key(root)}"
    # While git looks for untracked files, those that were here the last time are checked.
    with ThreadPoolExecutor(2) as pool:
        listing, place = pool.submit(list_files, root), pool.submit(_place, root)
        if (seen := _latest) is None or seen.root != root:
            seen = _Seen(root, cache.load([entry]).get(entry, {}), [])
        stamps = _stamps(root, seen.paths)
        if seen is _latest and stamps == seen.stamps:
            meanwhile()
    tree = _Folder(root, *place.result(), {}, listing.result())
    if relisted := tree.listed != seen.listed:
        seen = _Seen(root, seen.known, tree.listed)
    stamps |= _stamps(root, seen.others)
    if not relisted and stamps == seen.stamps:
        tree.blobs = dict(seen.blobs)
        return tree
    linked = tuple(f"{folder}/" for folder in _folders(stamps) if os.path.islink(f"{root}/{folder}"))
    stamps = {path: stamps[path] for path in tree.listed if path in stamps and not path.startswith(linked)}
    same = {path: seen.known[path] for path, stamp in stamps.items() if seen.stamps.get(path) == stamp}
    fresh = {path: (stamps[path], blob) for path, blob, _ in tree.read(stamps.keys() - same.keys())}
    if lasting := {path: value for path, value in fresh.items() if max(value[0][:2]) < settled}:
        cache.save({entry: same | lasting})
    every = same | fresh
    tree.blobs = {path: every[path][1] for path in stamps if path in every}
    _latest = _Seen(root, same | lasting, tree.listed)
    return tree


def _place(root: Path) -> tuple[str | None, str]:
    """The commit that the folder is at, and its prefix there."""
    prefix = work_tree_prefix(root)
    return (None, "") if prefix is None else (resolve(root, "HEAD"), prefix)


def _stamps(root: Path, paths: list[str]) -> dict[str, _Stamp]:
    base = f"{root}/"
    stamps: dict[str, _Stamp] = {}
    for path in paths:
        try:
            status = os.lstat(base + path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
            stamps[path] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return stamps


def _folders(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - folders - {""}:
        folders |= paths
    return folders


@dataclass
class _Commit:
    root: Path
    commit: str | None
    prefix: str
    blobs: dict[str, str]
    listed: list[str]

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, str, bytes]]:
        if not (paths := list(paths)):
            return
        batch: list[str] = []
        total = 0
        for path, line in zip(paths, self._ask("--batch-check", paths).splitlines(), strict=True):
            size = line.split()[-1]
            if size.isdigit() and int(size) <= MAX_FILE_BYTES:
                batch.append(path)
                total += int(size)
            if total > _BATCH_BYTES:
                yield from self._contents(batch)
                batch, total = [], 0
        yield from self._contents(batch)

    def _ask(self, mode: str, paths: list[str]) -> bytes:
        ids = "".join(f"{self.blobs[path]}\n" for path in paths)
        return git(self.root, "cat-file", mode, "--buffer", stdin=ids.encode())

    def _contents(self, paths: list[str]) -> Iterator[tuple[str, str, bytes]]:
        output, at = self._ask("--batch", paths) if paths else b"", 0
        for path in paths:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            yield path, self.blobs[path], output[start:end]
            at = end + 1


def _commit(root: Path, rev: str) -> _Commit:
    try:
        commit = resolve(root, rev)
    except GitError as error:
        raise UsageError(
            f"cannot read --rev {rev} in {root}: {str(error) or 'there is no such commit'}"
        ) from error
    if commit is None:
        raise UsageError(f"--rev {rev} is not a commit in {root}")
    entries = os.fsdecode(git(root, "ls-tree", "-r", "-z", commit)).split("\0")[:-1]
    if len(entries) > MAX_FILES:
        raise UsageError(f"{rev} has more than {MAX_FILES:,} files; name the project's folder with --repo")
    # Regular files' lines read "100644 blob ID<tab>PATH".
    split = [entry[12:].partition("\t") for entry in entries if entry.startswith("100")]
    blobs = dict(sorted((path, blob) for blob, _, path in split if searchable(path)))
    prefix = os.fsdecode(git(root, "rev-parse", "--show-prefix")).removesuffix("\n")
    return _Commit(root, commit, prefix, blobs, [path for _, _, path in split])
