"""A batch's one budget and one rate limit, kept where all its workers can see them."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from ..core.stores import Database, taken
from .store import SESSIONS, Session


def open_batch(batch: str) -> None:
    with SESSIONS.open() as db:
        db.run("INSERT INTO paces (batch, next_call) VALUES (?, 0) ON CONFLICT DO NOTHING", batch)
        sessions = [name for (name,) in db.run("SELECT session FROM spending WHERE batch = ?", batch)]
        running = {name for (name,) in db.run("SELECT id FROM sessions WHERE status = 'running'")}
        # Turns that a stopped run has booked would hold this one up.
        if not taken(running.intersection(sessions)):
            db.run("UPDATE paces SET next_call = 0 WHERE batch = ?", batch)


def pool_of(session: Session) -> "BatchPool | None":
    """An item spends its batch's budget also when it is resumed or guided by itself."""
    with SESSIONS.open() as db:
        rows = db.run("SELECT batch FROM spending WHERE session = ?", session.id)
    return BatchPool(rows[0][0], session, None) if rows else None


def is_open(batch: str) -> bool:
    with SESSIONS.open() as db:
        return bool(db.run("SELECT 1 FROM paces WHERE batch = ?", batch))


@dataclass(frozen=True)
class BatchPool:
    batch: str
    session: Session
    requests_per_minute: float | None

    def join(self) -> None:
        query = """
            INSERT INTO spending (session, batch, input_tokens, output_tokens, calling) VALUES (?, ?, 0, 0, 0)
            ON CONFLICT DO NOTHING
        """
        with self.session.writing() as db:
            db.run(query, self.session.id, self.batch)

    @contextmanager
    def account(self) -> Generator["_Account"]:
        with self.session.writing() as db:
            db.exclude(self.batch)
            yield _Account(db, self.batch, self.session.id)

    def next_turn(self) -> float:
        return self._book(0, 60 / self.requests_per_minute if self.requests_per_minute else 0)

    def hold_off(self, seconds: float) -> None:
        self._book(seconds, 0)

    def _book(self, earliest: float, length: float) -> float:
        with self.session.writing() as db:
            db.exclude(self.batch)
            ((free,),) = db.run("SELECT next_call FROM paces WHERE batch = ?", self.batch)
            now = db.clock()
            turn = max(free, now + earliest)
            db.run("UPDATE paces SET next_call = ? WHERE batch = ?", turn + length, self.batch)
        return turn - now


@dataclass(frozen=True)
class _Account:
    db: Database
    batch: str
    session: str

    def others(self) -> tuple[int, int]:
        query = "SELECT sum(input_tokens), sum(output_tokens) FROM spending WHERE batch = ? AND session != ?"
        ((used_in, used_out),) = self.db.run(query, self.batch, self.session)
        return int(used_in or 0), int(used_out or 0)

    def others_calling(self) -> bool:
        query = "SELECT session FROM spending WHERE batch = ? AND session != ? AND calling = 1"
        # What a killed session holds is never given back, so there is no waiting for that.
        return bool(taken([name for (name,) in self.db.run(query, self.batch, self.session)]))

    def record(self, input_tokens: int, output_tokens: int, *, calling: bool) -> None:
        query = """
            INSERT INTO spending (session, batch, input_tokens, output_tokens, calling) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (session) DO UPDATE SET input_tokens = excluded.input_tokens,
            output_tokens = excluded.output_tokens, calling = excluded.calling
        """
        self.db.run(query, self.session, self.batch, input_tokens, output_tokens, int(calling))
