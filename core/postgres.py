"""The team's database: connections, formats and ownership. No message from here holds the password."""

import atexit
import hashlib
import re
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from .database import newer_format
from .errors import UsageError, VouchError
from .stores import DATABASE, Row, storable

_IDLE = 4
# A machine that vanishes says no goodbye. With these, each side gives the other up within 30 s.
_CLIENT = {
    "application_name": "vouchgraph",
    "client_encoding": "UTF8",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SERVER = """
SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
SET tcp_user_timeout = 30000; SET idle_session_timeout = 0; SET search_path = vouchgraph
"""
_TYPES = {"REAL": "DOUBLE PRECISION", "BLOB": "BYTEA", "INTEGER": "BIGINT"}


@dataclass
class Line:
    """A connection, and the turns that threads take on it."""

    connection: psycopg.Connection[Any]
    turn: threading.Lock = field(default_factory=threading.Lock)

    def run(self, query: Any, *values: object) -> list[Row]:
        cursor = self.connection.execute(query.replace("?", "%s"), storable(values) or None)
        return cursor.fetchall() if cursor.description else []

    def run_many(self, query: Any, rows: Iterable[Row]) -> None:
        self.connection.cursor().executemany(query.replace("?", "%s"), map(storable, rows))

    def exclude(self, name: str, *, shared: bool = False) -> None:
        self.run(f"SELECT pg_advisory_xact_lock{'_shared' * shared}(?)", _key(f"exclude {name}"))

    def clock(self) -> float:
        return float(self.run("SELECT extract(epoch FROM clock_timestamp())")[0][0])


class Server:
    """An owner holds an advisory lock, and writes through the connection that holds it.

    So an owner that was cut off, and whose session another has taken over, can write nothing more.
    """

    def __init__(self, url: str) -> None:
        try:
            self._options: dict[str, Any] = _CLIENT | conninfo_to_dict(url)
        except psycopg.Error:
            self._options = {}
        # An unescaped @ or / puts part of the password where messages would repeat it.
        places = [str(self._options.get(part, "")) for part in ("host", "port", "dbname")]
        if not self._options or any("@" in place for place in places):
            raise UsageError(
                f"{DATABASE} is not postgresql://USER:PASSWORD@HOST:PORT/NAME; "
                "in the password, write @ as %40, / as %2F and % as %25"
            )
        self._idle: list[Line] = []
        self._owners: dict[str, Line] = {}
        self._ready: set[str] = set()
        atexit.register(lambda: [line.connection.close() for line in self._idle])

    @contextmanager
    def line(self, owned: str | None = None) -> Generator[Line]:
        """A connection outside any transaction: the one that holds `owned`, or else a free one."""
        with self._explained():
            if line := self._owners.get(owned or ""):
                yield line
                return
            line = self._borrow()
            try:
                yield line
            finally:
                self._give_back(line)

    @contextmanager
    def transaction(self, store: str, steps: Sequence[str], owned: str | None) -> Generator[Line]:
        self.set_up(store, lambda line: _upgrade(line, store, steps))
        with self.line(owned) as line, line.turn, line.connection.transaction():
            # A teammate may have upgraded since this process began.
            if _format(line, store) > len(steps):
                raise newer_format(f"the database in {DATABASE}")
            yield line

    def set_up(self, name: str, prepare: Callable[[Line], None]) -> None:
        """Run `prepare` once in this process, while no other process prepares anything."""
        if name in self._ready:
            return
        with self.line() as line:
            # To wait inside the server would deadlock with the checkpointer's CREATE INDEX CONCURRENTLY.
            while not _try_lock(line, "set up"):
                time.sleep(0.05)
            try:
                if not line.run("SELECT 1 FROM pg_namespace WHERE nspname = 'vouchgraph'"):
                    line.run("CREATE SCHEMA vouchgraph")
                line.run("CREATE TABLE IF NOT EXISTS formats (store TEXT PRIMARY KEY, version INT NOT NULL)")
                prepare(line)
            finally:
                _unlock(line, "set up")
        self._ready.add(name)

    def take(self, name: str) -> Callable[[], None] | None:
        def release() -> None:
            del self._owners[name]
            with line.turn:
                _unlock(line, name)
            self._give_back(line)

        with self._explained():
            line = self._borrow()
            # A thread here may not have noticed yet that its connection is gone.
            if name in self._owners or not _try_lock(line, name):
                self._give_back(line)
                return None
        self._owners[name] = line
        return release

    def taken(self, names: Collection[str]) -> set[str]:
        query = """
            SELECT (classid::bigint << 32) | objid::bigint
            FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE locktype = 'advisory' AND granted AND datname = current_database()
        """
        with self.line() as line:
            keys = {key for (key,) in line.run(query)}
        return {name for name in names if _key(name) in keys}

    def _borrow(self) -> Line:
        with suppress(IndexError):
            while True:
                line = self._idle.pop()
                # The server may have restarted in the meantime.
                with suppress(psycopg.OperationalError):
                    line.run("")
                    return line
        line = Line(psycopg.connect(autocommit=True, **self._options))
        line.run(_SERVER)
        return line

    def _give_back(self, line: Line) -> None:
        clean = line.connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
        if clean and len(self._idle) < _IDLE:
            self._idle.append(line)
        else:
            line.connection.close()

    @contextmanager
    def _explained(self) -> Generator[None]:
        try:
            yield
        except psycopg.Error as error:
            cause = " ".join(str(error).split())
            if password := self._options.get("password"):
                cause = cause.replace(password, "[redacted]")
            raise VouchError(f"cannot use the database in {DATABASE}: {cause}") from None


@cache
def server_at(url: str) -> Server:
    return Server(url)


def _upgrade(line: Line, store: str, steps: Sequence[str]) -> None:
    with line.connection.transaction():
        for step in steps[_format(line, store) :]:
            typed = re.sub(rf"\b({'|'.join(_TYPES)})\b", lambda match: _TYPES[match[0]], step)
            line.run(re.sub(r"CREATE TABLE \w+ \(", r"\g<0>rowid BIGSERIAL, ", typed))
            line.run("INSERT INTO formats VALUES (?, 0) ON CONFLICT DO NOTHING", store)
            line.run("UPDATE formats SET version = version + 1 WHERE store = ?", store)


def _format(line: Line, store: str) -> int:
    return line.run("SELECT coalesce(max(version), 0) FROM formats WHERE store = ?", store)[0][0]


def _try_lock(line: Line, name: str) -> bool:
    return line.run("SELECT pg_try_advisory_lock(?)", _key(name))[0][0]


def _unlock(line: Line, name: str) -> None:
    try:
        line.run("SELECT pg_advisory_unlock(?)", _key(name))
    except psycopg.Error:
        line.connection.close()


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"vouchgraph {name}".encode()).digest()[:8]) >> 1
