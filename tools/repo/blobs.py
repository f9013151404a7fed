"""The files of snapshots, by content. They are read here, and copied to and from a team's database.

A snapshot is the blob that lists its files. Where that blob is, so are all that it lists, but for keys.
"""

import hashlib
import json
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator

from ...core.errors import VouchError
from ...core.stores import Database, Store, marks, server
from .keys import START_BYTES, stays_here

_FORMAT_1 = """
CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE seen (project TEXT PRIMARY KEY, files TEXT NOT NULL)
"""
_FORMAT_2 = "CREATE TABLE leases (snapshot TEXT PRIMARY KEY, holders INTEGER NOT NULL, time REAL NOT NULL)"
BLOBS = Store("snapshots", [_FORMAT_1, _FORMAT_2])

_LEASE_SECONDS = 24 * 3600
_INSERT = "INSERT INTO blobs (id, data) VALUES (?, ?) ON CONFLICT DO NOTHING"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def put(db: Database, data: bytes) -> str:
    blob = digest(data)
    if not _has(db, blob):
        db.run(_INSERT, blob, zlib.compress(data, 1))
    return blob


def get(db: Database, blob: str) -> bytes:
    rows = db.run("SELECT data FROM blobs WHERE id = ?", blob)
    if not rows:
        raise VouchError(f"this session's files are no longer in {BLOBS.path}, or in a shared database")
    return zlib.decompress(rows[0][0])


def lease(db: Database, snapshot: str) -> None:
    """Keep a snapshot that no local session names, such as that of a running vote, from `sweep` for a day."""
    query = """
        INSERT INTO leases (snapshot, holders, time) VALUES (?, 1, ?)
        ON CONFLICT (snapshot) DO UPDATE SET holders = holders + 1, time = excluded.time
    """
    db.run(query, snapshot, time.time())


def release(snapshot: str) -> None:
    """End a lease, now that a stored session names the snapshot. Sessions in Postgres do not count here."""
    if not server():
        with BLOBS.open_local() as db:
            db.run("UPDATE leases SET holders = holders - 1 WHERE snapshot = ? AND holders > 0", snapshot)


def share(snapshot: str) -> None:
    """Copy a snapshot to the team's database, if there is one, without its files of keys."""
    if server():
        with BLOBS.open_local() as local, BLOBS.open() as shared:
            shared.exclude("blobs", shared=True)
            _copy(snapshot, local, shared)


def fetch(snapshot: str) -> set[str]:
    """Copy a snapshot from the team's database, if there is one. Return the blobs that stayed elsewhere."""
    if not server():
        return set()
    with BLOBS.open_local() as local, BLOBS.open() as shared:
        local.exclude("blobs")
        _copy(snapshot, shared, local)
        lease(local, snapshot)
        return {blob for part in _parts(_listed(local, snapshot)) for blob in _absent(local, part)}


def sweep(db: Database, named: Callable[[], Iterable[str]]) -> int:
    """Delete the files of all snapshots but the leased and the `named` ones, and return their bytes."""
    db.exclude("blobs")
    db.run("DELETE FROM leases WHERE holders = 0 OR time < ?", time.time() - _LEASE_SECONDS)
    kept = {name for (name,) in db.run("SELECT snapshot FROM leases")}.union(named())
    needed = kept.copy()
    for snapshot in kept:
        needed.update(_listed(db, snapshot) if _has(db, snapshot) else ())
    unused = [row for row in db.run("SELECT id, length(data) FROM blobs") if row[0] not in needed]
    db.run_many("DELETE FROM blobs WHERE id = ?", [(blob,) for blob, _ in unused])
    if unused:
        db.run("DELETE FROM seen")
    return sum(size for _, size in unused)


def _has(db: Database, blob: str) -> bool:
    return bool(db.run("SELECT 1 FROM blobs WHERE id = ?", blob))


def _listed(db: Database, snapshot: str) -> dict[str, list[str]]:
    """Each blob of a snapshot, with the paths that have it."""
    paths: dict[str, list[str]] = {}
    for path, (blob, _) in json.loads(get(db, snapshot))[0].items():
        paths.setdefault(blob, []).append(path)
    return paths


def _parts(blobs: Iterable[str]) -> Iterator[list[str]]:
    # In one order, or two machines that send the same files could each wait for the other.
    ordered = sorted(blobs)
    return (ordered[start : start + 64] for start in range(0, len(ordered), 64))


def _absent(db: Database, blobs: Collection[str]) -> set[str]:
    return set(blobs) - {
        blob for (blob,) in db.run(f"SELECT id FROM blobs WHERE id IN {marks(blobs)}", *blobs)
    }


def _copy(snapshot: str, source: Database, target: Database) -> None:
    if _has(target, snapshot):
        return
    paths = _listed(source, snapshot)

    def may_leave(blob: str, packed: bytes) -> bool:
        start = zlib.decompressobj().decompress(packed, START_BYTES)
        return blob == snapshot or not all(stays_here(path, start) for path in paths[blob])

    for part in _parts({*paths, snapshot}):
        some = _absent(target, part)
        rows = source.run(f"SELECT id, data FROM blobs WHERE id IN {marks(some)}", *some)
        target.run_many(_INSERT, sorted(row for row in rows if may_leave(*row)))
