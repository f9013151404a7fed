"""What a team can share: in SQLite under the home, or in the Postgres that `VOUCHGRAPH_DATABASE` names.

Queries are written once, in the SQL that both understand, with `?` for values. Each table has a `rowid`.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from filelock import FileLock, Timeout

from .database import transaction
from .errors import UsageError, missing_extra
from .home import home

if TYPE_CHECKING:
    from .postgres import Server

# Not a field of `Settings`: those are stored with each session, and this holds a password.
DATABASE = "VOUCHGRAPH_DATABASE"

Row = tuple[Any, ...]


class Database(Protocol):
    """One transaction."""

    def run(self, query: str, *values: object) -> list[Row]: ...

    def run_many(self, query: str, rows: Iterable[Row]) -> None: ...

    def exclude(self, name: str, *, shared: bool = False) -> None:
        """Take turns with other transactions that name `name`; `shared` ones need not. It must come first."""
        ...

    def clock(self) -> float:
        """The time, on one clock for all who use the database."""
        ...


@dataclass(frozen=True)
class Store:
    """`steps[n]` leads from format n to the next, so a released step never changes."""

    name: str
    steps: Sequence[str]

    @property
    def path(self) -> Path:
        return home("stores") / f"{self.name}.db"

    @contextmanager
    def open(self, owned: str | None = None) -> Generator[Database]:
        """A transaction. If this process took `owned`, it fails once that has been lost."""
        shared = server()
        with shared.transaction(self.name, self.steps, owned) if shared else self.open_local() as db:
            yield db

    @contextmanager
    def open_local(self) -> Generator[Database]:
        with transaction(self.path, self.steps[0], 1, self.steps[1:]) as connection:
            yield _Sqlite(connection)


def server() -> "Server | None":
    """The team's database, if one is set."""
    url = os.environ.get(DATABASE, "").strip()
    if not url:
        return None
    if not url.startswith(("postgresql://", "postgres://")):
        raise UsageError(f"{DATABASE} must start with postgresql://; unset it for SQLite")
    try:
        from .postgres import server_at
    except ImportError as error:
        raise missing_extra(DATABASE, "postgres") from error
    return server_at(url)


def take(name: str) -> Callable[[], None] | None:
    """Become the one owner of `name`, and return how to let go; or None. Ownership dies with the process."""
    if shared := server():
        return shared.take(name)
    lock = FileLock(home("locks") / name)
    with _looking(), suppress(Timeout):
        lock.acquire(blocking=False)
        return lock.release
    return None


def taken(names: Collection[str]) -> set[str]:
    """Those of `names` that have an owner."""
    if not names:
        return set()
    if shared := server():
        return shared.taken(names)
    folder, found = home("locks"), set[str]()
    with _looking():
        for name in names:
            try:
                with FileLock(folder / name, blocking=False):
                    pass
            except Timeout:
                found.add(name)
    return found


def forget_lock(name: str) -> None:
    """Remove the file that is left of a lock, unless that has an owner again."""
    with _looking(), suppress(Timeout):
        with FileLock(home("locks") / name, blocking=False):
            pass
        (home("locks") / name).unlink(missing_ok=True)


def storable(values: Iterable[object]) -> list[object]:
    """Postgres takes no NUL in a text, and neither database takes half a surrogate pair."""
    return [
        value.replace("\0", "\ufffd").encode(errors="replace").decode() if isinstance(value, str) else value
        for value in values
    ]


def marks(values: Collection[object]) -> str:
    """The placeholders of an `IN` list, which may be empty."""
    return f"({', '.join('?' * len(values)) or 'NULL'})"


def _looking() -> FileLock:
    """To see whether a lock is held is to hold it for a moment, which another must not take for an owner."""
    return FileLock(home("locks") / "looking.lock", poll_interval=0.002)


class _Sqlite:
    def __init__(self, connection: sqlite3.Connection) -> None:
        # SQLite's own knows only ASCII.
        connection.create_function("lower", 1, str.lower, deterministic=True)
        self._connection = connection

    def run(self, query: str, *values: object) -> list[Row]:
        return self._connection.execute(query, storable(values)).fetchall()

    def run_many(self, query: str, rows: Iterable[Row]) -> None:
        self._connection.executemany(query, map(storable, rows))

    def exclude(self, name: str, *, shared: bool = False) -> None:
        self._connection.execute("BEGIN IMMEDIATE")

    def clock(self) -> float:
        return time.time()
