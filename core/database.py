"""SQLite stores that carry a format version."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from .errors import UsageError, VouchError


@contextmanager
def transaction(path: Path, schema: str, version: int) -> Generator[sqlite3.Connection]:
    """Open the store, made from `schema` if new, and commit on leaving. A newer format is refused."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            if _version(db) == 0:
                # Switching to WAL does not wait for other connections, so first users take turns.
                with FileLock(f"{path}.lock"):
                    if _version(db) == 0:
                        db.execute("PRAGMA journal_mode = WAL")
                        db.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
            if _version(db) > version:
                raise UsageError(f"{path} was written by a newer vouchgraph; upgrade to open it")
            _hold_open(path)
            db.execute("PRAGMA synchronous = NORMAL")
            with db:
                yield db
    except sqlite3.DatabaseError as error:
        raise VouchError(f"cannot use {path}: {error}") from error


@lru_cache(maxsize=16)
def _hold_open(path: Path) -> sqlite3.Connection:
    """Closing the last connection folds the log into the file and syncs it, which is too slow to repeat."""
    db = sqlite3.connect(path, timeout=60, check_same_thread=False)
    _version(db)
    return db


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]
