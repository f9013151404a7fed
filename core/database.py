"""SQLite stores that carry a format version."""

import sqlite3
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from .errors import UsageError, VouchError


@contextmanager
def transaction(
    path: Path, schema: str, version: int, upgrades: Sequence[str] = ()
) -> Generator[sqlite3.Connection]:
    """Open the store, and commit on leaving. A newer format is refused.

    A new store is made from `schema`, which is format `version`; each of `upgrades` leads to the next format.
    """
    newest = version + len(upgrades)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            if _version(db) < newest:
                # Switching to WAL does not wait for other connections, so first users take turns.
                with FileLock(f"{path}.lock"):
                    if (found := _version(db)) < newest:
                        steps = "; ".join(upgrades[found - version :] if found else [schema, *upgrades])
                        db.execute("PRAGMA journal_mode = WAL")
                        db.executescript(f"BEGIN IMMEDIATE; {steps}; PRAGMA user_version = {newest}; COMMIT")
            if _version(db) > newest:
                raise newer_format(str(path))
            _hold_open(path)
            db.execute("PRAGMA synchronous = NORMAL")
            with db:
                yield db
    except sqlite3.DatabaseError as error:
        raise unusable(path, error) from error


def newer_format(store: str) -> UsageError:
    return UsageError(f"{store} was written by a newer vouchgraph; upgrade to open it")


def unusable(path: Path, error: sqlite3.Error) -> VouchError:
    # SQLite reports a full disk as an I/O error where it cannot grow its index of the log.
    full = getattr(error, "sqlite_errorname", "") == "SQLITE_IOERR_SHMSIZE"
    return VouchError(f"cannot use {path}: {'the disk is full' if full else error}")


@lru_cache(maxsize=16)
def _hold_open(path: Path) -> sqlite3.Connection:
    """Closing the last connection folds the log into the file and syncs it, which is too slow to repeat."""
    db = sqlite3.connect(path, timeout=60, check_same_thread=False)
    _version(db)
    return db


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]
