"""Sessions: what was asked, what came of it, each step and each model call."""

import math
import re
import secrets
import time
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ..core.errors import UsageError
from ..core.results.base import Verdict
from ..core.results.session import Job, SessionResult, SessionSummary, Status
from ..core.stores import Database, Row, Store, marks, take, taken

_FORMAT_1 = """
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
_FORMAT_2 = """
CREATE INDEX sessions_by_status ON sessions (status, verdict);
CREATE TABLE places (session TEXT NOT NULL, place TEXT NOT NULL, PRIMARY KEY (session, place));
INSERT INTO places (session, place) SELECT id, root FROM sessions WHERE applied = 1;
CREATE TABLE spending (
    session TEXT PRIMARY KEY, batch TEXT NOT NULL,
    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, calling INTEGER NOT NULL
);
CREATE INDEX spending_by_batch ON spending (batch);
CREATE TABLE paces (batch TEXT PRIMARY KEY, next_call REAL NOT NULL)
"""
# The format also covers the graph's state in the checkpoints.
SESSIONS = Store("sessions", [_FORMAT_1, _FORMAT_2])

UNFINISHED = ("running", "interrupted")

_SUMMARY = ("id", "job", "verdict", "status", "applied", "title", "reason", "root", "created")
_ALL = 2**62
_LONGEST_SEARCH = 500


class Event(NamedTuple):
    time: float
    node: str
    text: str


class Call(NamedTuple):
    """`reply` is a `Reply` as JSON."""

    key: str
    time: float
    reply: str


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
        with SESSIONS.open() as db:
            query = "SELECT id FROM sessions WHERE substr(id, 1, CAST(? AS INT)) = ? LIMIT 2"
            found = db.run(query, len(prefix), prefix) if prefix.isalnum() else []
        if len(found) != 1:
            amount = "several sessions start" if found else "no session starts"
            raise UsageError(f"{amount} with {prefix!r}; `vouchgraph sessions` lists them")
        return cls(found[0][0])

    @contextmanager
    def owned(self, *, wait: bool = False) -> Generator[None]:
        """Only one process, on any machine, works on a session at a time. That ends with the process."""
        deadline = time.monotonic() + (math.inf if wait else 0.3)
        while not (release := take(self.id)):
            if time.monotonic() > deadline:
                raise UsageError(f"session {self.id} is in use by another process")
            time.sleep(0.1)
        try:
            yield
        finally:
            release()

    def exists(self) -> bool:
        return bool(self._read("SELECT 1 FROM sessions WHERE id = ?"))

    def create(self, job: Job, title: str, root: str, request: str, result: SessionResult) -> None:
        with self.writing() as db:
            query = (
                f"INSERT INTO sessions ({', '.join(_SUMMARY)}) VALUES (?, ?, NULL, 'running', 0, ?, '', ?, ?)"
            )
            db.run(query, self.id, job, title, root, now())
            query = "INSERT INTO documents (session, request, result) VALUES (?, ?, ?)"
            db.run(query, self.id, request, result.model_dump_json())

    def save(self, result: SessionResult) -> None:
        with self.writing() as db:
            self._save(db, result)

    def places(self) -> list[str]:
        """Where the patch is applied."""
        return [place for (place,) in self._read("SELECT place FROM places WHERE session = ?")]

    def save_places(self, result: SessionResult, places: Iterable[str]) -> None:
        rows = [(self.id, place) for place in places]
        with self.writing() as db:
            db.run("DELETE FROM places WHERE session = ?", self.id)
            db.run_many("INSERT INTO places (session, place) VALUES (?, ?)", rows)
            self._save(db, result.model_copy(update={"applied": bool(rows)}))

    def request(self) -> str:
        return self._one("SELECT request FROM documents WHERE session = ?")[0]

    def result(self) -> SessionResult:
        status, text = self._with_status("result", "documents JOIN sessions ON id = session")
        return SessionResult.model_validate_json(text).model_copy(update={"status": status})

    def summary(self) -> SessionSummary:
        status, *row = self._with_status(", ".join(_SUMMARY), "sessions")
        return _summary(row).model_copy(update={"status": status})

    def revision(self) -> str:
        """Changes with each event, call, decision and change of status."""
        counts = [f"(SELECT count(*) FROM {table} WHERE session = id)" for table in ("events", "calls")]
        return repr(self._with_status(", ".join(["verdict", "applied", "reason", *counts]), "sessions"))

    def state(self) -> dict[str, Any] | None:
        """The graph's state at its last checkpoint, as plain data."""
        from .checkpoints import last_state

        return last_state(self.id)

    def note(self, node: str, text: str) -> None:
        with self.writing() as db:
            query = "INSERT INTO events (session, time, node, text) VALUES (?, ?, ?, ?)"
            db.run(query, self.id, time.time(), node, text)

    def events(self, after: int = 0) -> list[Event]:
        """In order, without the first `after`."""
        query = "SELECT time, node, text FROM events WHERE session = ? ORDER BY rowid LIMIT ? OFFSET ?"
        return [Event(*row) for row in self._read(query, _ALL, min(max(after, 0), _ALL))]

    def calls(self) -> list[Call]:
        """The model calls that were answered, in that order."""
        query = "SELECT key, time, reply FROM calls WHERE session = ? AND key NOT LIKE ? ORDER BY rowid"
        return [Call(*row) for row in self._read(query, "hold/%")]

    def exchange(self, key: str) -> tuple[str, str] | None:
        """One call's request and reply, as JSON."""
        rows = self._read("SELECT request, reply FROM calls WHERE session = ? AND key = ?", key)
        return rows[0] if rows else None

    def get(self, key: str) -> str | None:
        rows = self._read("SELECT reply FROM calls WHERE session = ? AND key = ?", key)
        return rows[0][0] if rows else None

    def put(self, key: str, request: str, reply: str) -> None:
        query = """
            INSERT INTO calls (session, key, time, request, reply) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (session, key) DO UPDATE SET request = excluded.request, reply = excluded.reply
        """
        with self.writing() as db:
            db.run(query, self.id, key, time.time(), request, reply)

    def replies(self) -> Iterable[str]:
        return [reply for (reply,) in self._read("SELECT reply FROM calls WHERE session = ?")]

    def delete(self) -> None:
        with self.writing() as db:
            db.run("DELETE FROM sessions WHERE id = ?", self.id)
            for table in ("documents", "events", "calls", "places"):
                db.run(f"DELETE FROM {table} WHERE session = ?", self.id)
            # What it spent still counts against its batch's caps.
            db.run(
                "UPDATE spending SET session = ?, calling = 0 WHERE session = ?", Session.new().id, self.id
            )

    def writing(self) -> AbstractContextManager[Database]:
        """A transaction that fails if this process has lost the session to another."""
        return SESSIONS.open(self.id)

    def _save(self, db: Database, result: SessionResult) -> None:
        query = "UPDATE sessions SET verdict = ?, status = ?, applied = ?, reason = ? WHERE id = ?"
        db.run(query, result.verdict, result.status, int(result.applied), result.reason, self.id)
        db.run("UPDATE documents SET result = ? WHERE session = ?", result.model_dump_json(), self.id)

    def _read(self, query: str, *values: object) -> list[Row]:
        with SESSIONS.open() as db:
            return db.run(query, self.id, *values)

    def _one(self, query: str) -> Row:
        if not (rows := self._read(query)):
            raise UsageError(f"there is no session {self.id}; `vouchgraph sessions` lists them")
        return rows[0]

    def _with_status(self, columns: str, tables: str) -> Row:
        query = f"SELECT status, {columns} FROM {tables} WHERE id = ?"
        row = self._one(query)
        if row[0] != "running" or taken([self.id]):
            return row
        # Its owner was killed and could not say so, or has finished since the first look.
        row = self._one(query)
        return ("interrupted", *row[1:]) if row[0] == "running" else row


def list_sessions(*, limit: int = -1, offset: int = 0, **filters: Any) -> list[SessionSummary]:
    """The newest first. The filters are `waiting` (the review pool), `job`, `verdict`, `status` and `search`.

    A search finds the sessions that have each of its words in their id, title, reason or folder.
    """
    source, values = _matching(**filters)
    columns = ", ".join("standing" if column == "status" else column for column in _SUMMARY)
    page = _ALL if limit < 0 else min(limit, _ALL), min(max(offset, 0), _ALL)
    with SESSIONS.open() as db:
        rows = db.run(f"SELECT {columns} FROM {source} ORDER BY number DESC LIMIT ? OFFSET ?", *values, *page)
    return list(map(_summary, rows))


def count_sessions(**filters: Any) -> int:
    return sum(tally_sessions(**filters).values())


def tally_sessions(**filters: Any) -> dict[tuple[Status, Verdict | None], int]:
    source, values = _matching(**filters)
    with SESSIONS.open() as db:
        rows = db.run(f"SELECT standing, verdict, count(*) FROM {source} GROUP BY 1, 2", *values)
    return {(status, verdict): count for status, verdict, count in rows}


def _matching(
    *,
    waiting: bool = False,
    job: Job | None = None,
    verdict: Verdict | None = None,
    status: Status | None = None,
    search: str = "",
) -> tuple[str, list[object]]:
    """What follows FROM, and its values. `standing` is the status, corrected for owners that were killed."""
    with SESSIONS.open() as db:
        running = {name for (name,) in db.run("SELECT id FROM sessions WHERE status = 'running'")}
    # Looked for before the rows are read, so that a session that ends in between has its true status.
    dead = running - taken(running)
    wanted = [("standing", waiting and "waiting"), ("job", job), ("verdict", verdict), ("standing", status)]
    tests = [(f"{column} = ?", value) for column, value in wanted if value]
    text = "lower(id || ' ' || title || ' ' || reason || ' ' || root)"
    for word in search[:_LONGEST_SEARCH].split():
        tests.append((f"{text} LIKE lower(?) ESCAPE '!'", "%" + re.sub("[!%_]", r"!\g<0>", word) + "%"))
    source = f"""(
        SELECT rowid AS number, sessions.*, CASE WHEN status = 'running' AND id IN {marks(dead)}
        THEN 'interrupted' ELSE status END AS standing FROM sessions
    ) AS found WHERE {" AND ".join(["1 = 1", *(test for test, _ in tests)])}"""
    return source, [*dead, *(value for _, value in tests)]


def _summary(row: Iterable[object]) -> SessionSummary:
    return SessionSummary.model_validate(dict(zip(_SUMMARY, row, strict=True)))
