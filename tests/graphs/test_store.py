"""The same queries and the same pruning, on both databases."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from support.projects import commit, run, run_json, write
from support.sessions import stored, stored_patch
from vouchgraph.core.errors import UsageError
from vouchgraph.core.home import home
from vouchgraph.graphs.folders import copy_lock
from vouchgraph.graphs.store import Session, count_sessions, list_sessions, tally_sessions
from vouchgraph.tools.repo.blobs import BLOBS
from vouchgraph.tools.repo.snapshot import Snapshot, take_snapshot

pytestmark = pytest.mark.usefixtures("either_database")


def titles(**filters):
    return [one.title for one in list_sessions(**filters)]


def test_searching_filtering_and_paging():
    stored("Договір ОРЕНДИ", job="ask", status="waiting", verdict="review", reason="100% short")
    stored("a_b isn't a\\b!")
    stored("axb \0 \udc80", verdict="failed", status="rejected")
    stored("killed", status="running", verdict=None)
    alive = stored("alive", status="running", verdict=None)

    with alive.owned():
        assert titles(status="running") == ["alive"]
        assert titles(status="interrupted") == ["killed"]
        assert tally_sessions()["running", None] == tally_sessions()["interrupted", None] == 1
    assert titles(search="оренди ДОГОВІР") == titles(search="%") == titles(waiting=True) == ["Договір ОРЕНДИ"]
    assert (
        titles(search="A_B") == titles(search="' \\ !") == titles(verdict="verified") == ["a_b isn't a\\b!"]
    )
    assert titles(limit=2, offset=1) == ["killed", "axb \ufffd ?"]
    assert (
        count_sessions(),
        count_sessions(job="fix", search="/srv"),
        count_sessions(search="x " * 9999),
    ) == (5, 4, 1)
    assert Session.find(alive.id[:9]).summary().status == "interrupted"


def test_events_calls_and_the_revision():
    session = stored(status="running", verdict=None)
    revisions = [session.revision()]
    for write_one in (
        lambda: session.note("judge", "first"),
        lambda: session.note("cite", "second"),
        lambda: session.put("b", '"asked"', '"said"'),
        lambda: session.put("hold/1", "{}", "{}"),
        lambda: session.put("a", "1", "2"),
    ):
        write_one()
        revisions.append(session.revision())
    with session.owned():
        revisions.append(session.revision())

    assert len(set(revisions)) == len(revisions)
    assert [(event.node, event.text) for event in session.events(after=1)] == [("cite", "second")]
    assert [(call.key, call.reply) for call in session.calls()] == [("b", '"said"'), ("a", "2")]
    assert (session.exchange("b"), session.exchange("c"), session.state()) == (
        ('"asked"', '"said"'),
        None,
        None,
    )
    assert abs(session.events()[0].time - time.time()) < 60


def test_one_owner_and_onlookers_are_not_taken_for_one():
    session = stored(status="running", verdict=None)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: session.result().status, range(60))) == {"interrupted"}
        with session.owned(), pytest.raises(UsageError, match="in use"):
            pool.submit(session.owned().__enter__).result()


def test_prune_takes_only_what_it_is_told_to(tmp_path):
    done, rejected = stored().id, stored(status="rejected").id
    waiting, killed = stored(status="waiting").id, stored(status="running").id
    root, applied = stored_patch(tmp_path, {"a.txt": "old\n"}, {"a.txt": b"new\n"})
    run("apply", applied)
    running = stored(status="running")

    def prune(*flags):
        return sorted(run_json("sessions", "prune", *flags)[1]["removed"])

    with running.owned():
        assert prune("--waiting", "--applied") == []
        assert prune("--older-than", 0, "--dry-run") == prune("--older-than", 0) == sorted([done, rejected])
        assert run_json("sessions", "prune")[1]["kept"] == {
            "waiting": 1,
            "interrupted": 1,
            "applied": 1,
            "running": 1,
        }
        assert prune("--older-than", 0, "--waiting") == sorted([waiting, killed])
        assert (run_json("undo", applied)[0], (root / "a.txt").read_text()) == (0, "old\n")
        run("apply", applied)
        assert prune("--older-than", 0, "--waiting", "--applied") == [applied]
    assert [one["id"] for one in run_json("sessions", "--limit", 5)[1]["sessions"]] == [running.id]
    assert run_json("sessions", "prune", "--older-than", "-1")[0] == 2


def test_prune_frees_files_but_none_that_are_in_use(tmp_path, monkeypatch):
    noise = random.Random(0).randbytes(2**20)
    root, _ = stored_patch(tmp_path / "old", {"big.bin": noise, "a.txt": "a\n"}, {"a.txt": b"b\n"})
    voting = take_snapshot(commit(tmp_path / "voting", {"a.txt": "a\n", "own.txt": "own\n"}))
    with monkeypatch.context() as before_postgres:
        before_postgres.delenv("VOUCHGRAPH_DATABASE", raising=False)
        _, local = stored_patch(tmp_path / "local", {"l.txt": "l\n"}, {"l.txt": b"m\n"}, status="waiting")
    slots = write(home("workspaces", "project"), {"0/tree/busy": "x", "1/tree/idle": noise})

    copies = write(home("copies"), {"busy/project/a": "x", "left/project/a": "x"})

    with FileLock(slots / "0.lock"), copy_lock("busy"):
        _, pruned = run_json("sessions", "prune", "--older-than", 0)

    with BLOBS.open() as db:
        assert db.run("SELECT id FROM blobs WHERE length(data) > 9999") == []
    assert pruned["freed_bytes"] >= 2**20 * (1 if "VOUCHGRAPH_DATABASE" in os.environ else 2)
    assert [path.relative_to(slots) for path in slots.glob("*/tree/*")] == [Path("0/tree/busy")]
    assert [copy.name for copy in copies.iterdir()] == ["busy"]
    assert take_snapshot(root).read("big.bin") == noise
    monkeypatch.delenv("VOUCHGRAPH_DATABASE", raising=False)
    assert dict(Snapshot.load(voting.id).read_many(voting.entries)) == {"a.txt": b"a\n", "own.txt": b"own\n"}
    assert run_json("apply", local)[0] == 0
