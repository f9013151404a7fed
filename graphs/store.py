"""Sessions: what was asked, what came of it, each step and each model call."""

import secrets
import sqlite3
import time
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from ..core.database import transaction
from ..core.errors import UsageError
from ..core.home import home
from ..core.results.session import Job, SessionResult, SessionSummary, Status

# The version also covers the graph's state in checkpoints.db.
FORMAT = 1

_SCHEMA = """
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, verdict TEXT, status TEXT NOT NULL, applied INTEGER NOT NULL,
    title TEXT NOT NULL, reason TEXT NOT NULL, root TEXT NOT NULL, created TEXT NOT NULL
);
CREATE TABLE documents (session TEXT PRIMARY KEY, request TEXT NOT NULL, result TEXT NOT NULL);
CREATE TABLE events (session TEXT NOT NULL, time REAL NOT NULL, node TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX events_by_session ON events (session);
CREATE TABLE calls (
    session TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL,
    PRIMARY KEY (session, key)
)
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Session:
    """A handle on one stored session. It is also that session's journal of model calls."""

    id: str

    @classmethod
    def new(cls) -> "Session":
        return cls(secrets.token_hex(5))

    @classmethod
    def find(cls, prefix: str) -> "Session":
        """The one session whose id starts with `prefix`."""
        with _store() as db:
            query = "SELECT id FROM sessions WHERE substr(id, 1, ?) = ? LIMIT 2"
            found = db.execute(query, [len(prefix), prefix]).fetchall() if prefix.isalnum() else []
        if len(found) != 1:
            amount = "several sessions start" if found else "no session starts"
            raise UsageError(f"{amount} with {prefix!r}; `vouchgraph sessions` lists them")
        return cls(found[0][0])

    @contextmanager
    def owned(self) -> Generator[None]:
        """Only one process works on a session at a time. The lock dies with its process."""
        lock = FileLock(home("locks") / self.id)
        try:
            lock.acquire(timeout=0.3)
        except Timeout as error:
            raise UsageError(f"session {self.id} is in use by another process") from error
        try:
            yield
        finally:
            lock.release()

    def create(self, job: Job, title: str, root: str, request: str, result: SessionResult) -> None:
        with _store() as db:
            row = [self.id, job, title, root, now()]
            db.execute("INSERT INTO sessions VALUES (?, ?, NULL, 'running', 0, ?, '', ?, ?)", row)
            db.execute("INSERT INTO documents VALUES (?, ?, ?)", [self.id, request, result.model_dump_json()])

    def save(self, result: SessionResult) -> None:
        with _store() as db:
            row = [result.verdict, result.status, result.applied, result.reason, self.id]
            db.execute(
                "UPDATE sessions SET verdict = ?, status = ?, applied = ?, reason = ? WHERE id = ?", row
            )
            db.execute(
                "UPDATE documents SET result = ? WHERE session = ?", [result.model_dump_json(), self.id]
            )

    def request(self) -> str:
        with _store() as db:
            return db.execute("SELECT request FROM documents WHERE session = ?", [self.id]).fetchone()[0]

    def result(self) -> SessionResult:
        with _store() as db:
            (text,) = db.execute("SELECT result FROM documents WHERE session = ?", [self.id]).fetchone()
        result = SessionResult.model_validate_json(text)
        return result.model_copy(update={"status": _true_status(self.id, result.status)})

    def note(self, node: str, text: str) -> None:
        with _store() as db:
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", [self.id, time.time(), node, text])

    def get(self, key: str) -> str | None:
        with _store() as db:
            row = db.execute(
                "SELECT reply FROM calls WHERE session = ? AND key = ?", [self.id, key]
            ).fetchone()
        return row[0] if row else None

    def put(self, key: str, request: str, reply: str) -> None:
        with _store() as db:
            db.execute(
                "REPLACE INTO calls VALUES (?, ?, ?, ?, ?)", [self.id, key, time.time(), request, reply]
            )

    def replies(self) -> Iterable[str]:
        with _store() as db:
            return [row[0] for row in db.execute("SELECT reply FROM calls WHERE session = ?", [self.id])]


def list_sessions(*, waiting: bool = False, limit: int = -1) -> list[SessionSummary]:
    """The newest first. With `waiting`, the review pool."""
    with _store() as db:
        db.row_factory = sqlite3.Row
        query = "SELECT * FROM sessions WHERE status = 'waiting' OR NOT ? ORDER BY rowid DESC LIMIT ?"
        rows = db.execute(query, [waiting, limit]).fetchall()
    return [
        SessionSummary.model_validate({**row, "status": _true_status(row["id"], row["status"])})
        for row in rows
    ]


def _true_status(session: str, status: Status) -> Status:
    """A process that was killed could not say so."""
    if status != "running":
        return status
    try:
        with FileLock(home("locks") / session, blocking=False):
            return "interrupted"
    except Timeout:
        return status


def _store() -> AbstractContextManager[sqlite3.Connection]:
    return transaction(home("stores") / "sessions.db", _SCHEMA, FORMAT)
