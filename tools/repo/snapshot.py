"""A project's files at one moment, kept by content so that a session outlives later edits."""

import json
import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ...core.errors import UsageError
from ...core.home import project_key
from ...core.stores import Database
from .blobs import BLOBS, digest, fetch, get, lease, put
from .files import list_files

MAX_FILE_BYTES = 100 * 2**20
MAX_TOTAL_BYTES = 4 * 2**30

# The new content of each file that a candidate touches; None deletes the file.
Changes = Mapping[str, bytes | None]

__all__ = ["Changes", "Entry", "Snapshot", "digest", "signature", "take_snapshot"]


class Entry(NamedTuple):
    blob: str
    kind: Literal["file", "executable", "link"]


@dataclass(frozen=True)
class Snapshot:
    """Paths are relative and use `/`. A link's content is its target, always inside the project.

    `withheld` names what is there but was left out: links that lead outside, files over the limit, and
    keys that stayed on the machine where it was taken.
    """

    id: str
    entries: Mapping[str, Entry] = field(repr=False)
    withheld: frozenset[str] = frozenset()

    @classmethod
    def load(cls, snapshot_id: str) -> "Snapshot":
        absent = fetch(snapshot_id)
        with BLOBS.open_local() as db:
            listing, withheld = json.loads(get(db, snapshot_id))
        entries = {path: Entry(*entry) for path, entry in listing.items() if entry[0] not in absent}
        return cls(snapshot_id, entries, frozenset([*withheld, *listing.keys() - entries.keys()]))

    def read(self, path: str, changes: Changes | None = None) -> bytes | None:
        """Return a file's content with `changes` on top, or None if there is no such file."""
        if changes and path in changes:
            return changes[path]
        return dict(self.read_many([path]))[path] if path in self.entries else None

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        with BLOBS.open_local() as db:
            for path in paths:
                yield path, get(db, self.entries[path].blob)

    def changed(self, changes: Changes, executable: Collection[str] = ()) -> "Snapshot":
        """Store and return this snapshot with `changes` on top."""
        entries = {path: entry for path, entry in self.entries.items() if path not in changes}
        with BLOBS.open_local() as db:
            db.exclude("blobs")
            for path, data in changes.items():
                if data is not None:
                    entries[path] = Entry(put(db, data), "executable" if path in executable else "file")
            return _stored(db, dict(sorted(entries.items())), sorted(self.withheld - changes.keys()))


def take_snapshot(root: Path) -> Snapshot:
    """Record the project as it is on disk, uncommitted work included. Unchanged files are not read again."""
    root = root.resolve()
    # A file written just now could be written again within the same tick of the file system's clock.
    settled = time.time_ns() - 2 * 10**9
    found, withheld = _stat_files(root)
    entries: dict[str, Entry] = {}
    with BLOBS.open_local() as db:
        db.exclude("blobs")
        rows = db.run("SELECT files FROM seen WHERE project = ?", project_key(root))
        before: dict[str, list[str]] = json.loads(rows[0][0]) if rows else {}
        now: dict[str, list[str]] = {}
        for path, info in found.items():
            link = stat.S_ISLNK(info.st_mode)
            known, blob = before.get(path, ("", ""))
            if link or known != signature(info):
                blob = put(db, _link_target(root, path) if link else _read(root / path))
            if info.st_ctime_ns < settled:
                now[path] = [signature(info), blob]
            entries[path] = Entry(blob, "link" if link else "executable" if info.st_mode & 0o100 else "file")
        if now != before:
            db.run("REPLACE INTO seen VALUES (?, ?)", project_key(root), json.dumps(now))
        return _stored(db, entries, withheld)


def _stored(db: Database, entries: dict[str, Entry], withheld: list[str]) -> Snapshot:
    listing = put(db, json.dumps([entries, withheld]).encode())
    lease(db, listing)
    return Snapshot(listing, entries, frozenset(withheld))


def signature(info: os.stat_result) -> str:
    """Differs after any write or `chmod`: a program can set a file's mtime back, but not its ctime."""
    return f"{info.st_size}:{info.st_ino}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def _stat_files(root: Path) -> tuple[dict[str, os.stat_result], list[str]]:
    paths = list_files(root)
    folders = {path.rpartition("/")[0] for path in paths}
    # git still lists what it tracked in a folder that has since become a link.
    real = {folder for folder in folders if os.path.realpath(root / folder) == str(root / folder)}
    found: dict[str, os.stat_result] = {}
    withheld: list[str] = []
    for path in paths:
        try:
            info = os.lstat(f"{root}/{path}")
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISLNK(info.st_mode):
            belongs = Path(os.path.realpath(root / path)).is_relative_to(root)
        else:
            belongs = stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE_BYTES
        if belongs and path.rpartition("/")[0] in real:
            found[path] = info
        else:
            withheld.append(path)
    if sum(info.st_size for info in found.values()) > MAX_TOTAL_BYTES:
        raise UsageError(
            f"{root} holds more than {MAX_TOTAL_BYTES // 2**30} GB; ignore its data or use --repo"
        )
    return found, withheld


def _link_target(root: Path, path: str) -> bytes:
    return os.fsencode(os.path.relpath(os.path.realpath(root / path), (root / path).parent))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
