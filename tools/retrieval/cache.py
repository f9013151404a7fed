"""A store of whatever can be computed again. Keys name content, so an entry is never stale."""

import json
import marshal
import sqlite3
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from ...core.database import transaction
from ...core.errors import VouchError
from ...core.home import home

# Raise this with any change to what a key stands for: terms, symbols, kinds, documents or history.
FORMAT = 2
MAX_BYTES = 4 * 2**30

_SCHEMA = "CREATE TABLE entries (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL)"
_Result = TypeVar("_Result")


def load(keys: Collection[str]) -> dict[str, Any]:
    """Return the entries that are there."""
    query = "SELECT e.key, e.value FROM json_each(?) AS j JOIN entries AS e ON e.key = j.value"
    return _use(
        lambda db: {key: marshal.loads(value) for key, value in db.execute(query, [json.dumps([*keys])])}
    )


def save(entries: Mapping[str, Any]) -> None:
    """Keep values made of Python's built-in types. Past `MAX_BYTES`, the older half of the store goes."""

    def write(db: sqlite3.Connection) -> None:
        pages, free, size = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        if (pages - free) * size > MAX_BYTES:
            db.execute(
                "DELETE FROM entries WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM entries)"
            )
        rows = ((key, marshal.dumps(value, 4)) for key, value in entries.items())
        db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    if entries:
        _use(write)


def _use(action: Callable[[sqlite3.Connection], _Result], *, again: bool = True) -> _Result:
    path = home("cache") / f"index-{FORMAT}.sqlite"
    try:
        with transaction(path, _SCHEMA, FORMAT) as db:
            return action(db)
    except (VouchError, EOFError, ValueError) as error:
        # An operational error is a full disk or a lock. Anything else is damage, and a cache can start again.
        if not again or isinstance(error.__cause__, sqlite3.OperationalError):
            raise
        for suffix in ("", "-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)
        return _use(action, again=False)
