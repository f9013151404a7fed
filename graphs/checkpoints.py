"""LangGraph's own checkpointer, on the database that holds the sessions."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver

from ..core.database import unusable
from ..core.home import home
from ..core.stores import server

if TYPE_CHECKING:
    from ..core.postgres import Server


@contextmanager
def checkpoints(owned: str | None = None) -> Generator[BaseCheckpointSaver[str]]:
    """With `owned`, a session that this process owns, it writes only while that lasts."""
    shared = server()
    with _in_postgres(shared, owned) if shared else _in_sqlite() as saver:
        yield saver


def last_state(session: str) -> dict[str, Any] | None:
    with checkpoints() as saver:
        found = saver.get({"configurable": {"thread_id": session}})
    return found["channel_values"] if found and "request" in found["channel_values"] else None


def checkpointed() -> set[str]:
    """The sessions that have checkpoints. The checkpointer itself could say so only by loading them all."""
    with checkpoints() as saver:
        connection: Any = vars(saver)["conn"]
        return {name for (name,) in connection.execute("SELECT DISTINCT thread_id FROM checkpoints")}


def checkpoint_file() -> Path:
    return home("stores") / "checkpoints.db"


@contextmanager
def _in_sqlite() -> Generator[SqliteSaver]:
    path = checkpoint_file()
    try:
        with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as db:
            saver = SqliteSaver(db)
            with FileLock(f"{path}.lock"):
                saver.setup()
            yield saver
    except sqlite3.DatabaseError as error:
        raise unusable(path, error) from error


@contextmanager
def _in_postgres(shared: "Server", owned: str | None) -> Generator[BaseCheckpointSaver[str]]:
    from langgraph.checkpoint.postgres import PostgresSaver

    shared.set_up("checkpoints", lambda line: PostgresSaver(line.connection).setup())
    with shared.line(owned) as line:
        saver = PostgresSaver(line.connection)
        saver.lock = line.turn
        yield saver
