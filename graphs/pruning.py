"""`sessions prune`: removes old sessions that are closed, and what can be made again."""

import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import UsageError
from ..core.home import home
from ..core.results.batch import Pruned
from ..core.results.session import SessionSummary
from ..core.stores import Database, forget_lock, server, take
from ..tools.repo.blobs import BLOBS, sweep
from .checkpoints import checkpoint_file, checkpointed, checkpoints
from .folders import copy_lock, discard_copy, remove
from .store import SESSIONS, Session, list_sessions

_DAY = 24 * 3600


def prune(
    older_than: float, *, waiting: bool = False, applied: bool = False, dry_run: bool = False
) -> Pruned:
    """Remove the sessions on which nothing has happened for `older_than` days.

    One that waits for review or `resume` goes only with `waiting`, and one whose patch can be undone only
    with `applied`. It is safe while other sessions run.
    """
    if not older_than >= 0:
        raise UsageError("--older-than is a number of days, 0 or more")
    cutoff, size = time.time() - older_than * _DAY, 0 if dry_run else _size()
    removed: list[str] = []
    kept = Counter[str]()

    def why_kept(one: SessionSummary) -> str | None:
        if one.applied and not applied:
            return "applied"
        if one.status in ("waiting", "interrupted") and not waiting:
            return one.status
        return "recent" if _last_active(one) > cutoff else None

    # First what needs no write, since on a full disk the stores cannot even delete.
    if not dry_run:
        _clear_folders(cutoff)
    for one in list_sessions():
        why = "running" if one.status == "running" else why_kept(one)
        if not why and not dry_run:
            why = _remove(Session(one.id), one)
        if why:
            kept[why] += 1
        else:
            removed.append(one.id)
    if not dry_run:
        _clear_stores()
    freed = 0 if dry_run else max(size - _size(), 0)
    return Pruned(removed=removed, kept=dict(kept), freed_bytes=freed, dry_run=dry_run)


def _last_active(one: SessionSummary) -> float:
    with SESSIONS.open() as db:
        ((latest,),) = db.run("SELECT max(time) FROM events WHERE session = ?", one.id)
    return latest or datetime.fromisoformat(one.created).timestamp()


def _remove(session: Session, listed: SessionSummary) -> str | None:
    """Return why it stays after all: someone may have taken it up since it was listed."""
    if not (release := take(session.id)):
        return "running"
    try:
        found = session.summary() if session.exists() else listed
        # One that was killed reads as running while we own it.
        if found not in (listed, listed.model_copy(update={"status": "running"})):
            return "recent"
        session.delete()
        with checkpoints(session.id) as saver:
            saver.delete_thread(session.id)
    finally:
        release()
    forget_lock(session.id)
    return None


def _clear_folders(cutoff: float) -> None:
    for copy in home("copies").iterdir():
        with suppress(Timeout), copy_lock(copy.name).acquire(blocking=False):
            discard_copy(copy.name)
    for project in home("workspaces").iterdir():
        with suppress(FileNotFoundError):
            _clear_project(project, cutoff)


def _clear_project(project: Path, cutoff: float) -> None:
    # A running session relies on what is kept for its project, so that goes only after a day without use.
    used = max(path.stat().st_mtime for path in [project, *project.glob("*/scratch")])
    if used < min(cutoff, time.time() - _DAY):
        remove(project / "bytecode")
        remove(home("cache", "tests") / project.name)
    for slot in filter(Path.is_dir, project.glob("[0-9]*")):
        with suppress(Timeout), FileLock(f"{slot}.lock", blocking=False):
            remove(slot)


def _clear_stores() -> None:
    # Left by a prune that was killed. A session is stored before its first checkpoint, hence the order.
    for orphan in checkpointed() - {one.id for one in list_sessions()}:
        with checkpoints() as saver:
            saver.delete_thread(orphan)
    # This machine's own sessions keep their files also while a team's database is in use.
    with BLOBS.open_local() as blobs, SESSIONS.open_local() as sessions:
        sweep(blobs, lambda: _snapshots(sessions))
    if server():
        with BLOBS.open() as blobs, SESSIONS.open() as sessions:
            sweep(blobs, lambda: _snapshots(sessions))
    for path in filter(Path.exists, (SESSIONS.path, BLOBS.path, checkpoint_file())):
        # Without room or a turn for this, the freed pages are still used again.
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, timeout=5)) as db:
            if db.execute("PRAGMA freelist_count").fetchone()[0]:
                db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _snapshots(db: Database) -> Iterator[str]:
    for (session,) in db.run("SELECT id FROM sessions"):
        for (request,) in db.run("SELECT request FROM documents WHERE session = ?", session):
            yield json.loads(request).get("snapshot", "")


def _size() -> int:
    total = 0
    for part in ("stores", "workspaces", "copies", "cache"):
        for folder, _, names in os.walk(home(part)):
            for name in names:
                with suppress(OSError):
                    total += os.lstat(f"{folder}/{name}").st_size
    return total
