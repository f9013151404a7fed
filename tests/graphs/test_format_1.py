"""Stores that version 0.1.0 wrote, on a machine whose project and interpreter are not here."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.fixing import BUGGY
from support.projects import run, run_json

STORES = Path(__file__).with_name("format1") / "stores"
INTERRUPTED, WAITING, APPLIED = "6d4372ba82", "d1e34cc75a", "108c5adca7"


@pytest.fixture(autouse=True)
def stores():
    return shutil.copytree(STORES, Path(os.environ["VOUCHGRAPH_HOME"], "stores"))


def rows(path, table):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(f"SELECT * FROM {table}").fetchall()


def test_it_lists_and_shows_and_the_upgrade_changes_no_row(stores):
    tables = [("sessions.db", name) for name in ("sessions", "documents", "events", "calls")]
    tables.append(("snapshots.db", "blobs"))
    before = [rows(stores / file, table) for file, table in tables]

    listed = run_json("sessions")[1]["sessions"]

    assert [(one["id"], one["verdict"], one["status"], one["applied"]) for one in listed] == [
        (INTERRUPTED, None, "interrupted", False),
        (WAITING, "review", "waiting", False),
        (APPLIED, "verified", "done", True),
    ]
    assert "+        return high" in run("show", APPLIED, "--patch").stdout
    assert "+        return 9" in run("show", WAITING).stdout
    assert run_json("sessions", "prune", "--older-than", 0)[1]["removed"] == []
    assert [rows(stores / file, table) for file, table in tables] == before


def test_the_interrupted_one_resumes_without_repeating_its_call(server):
    status, result = run_json("resume", INTERRUPTED)

    assert (status, result["verdict"], result["usage"]["calls"]) == (0, "verified", 3)
    assert ["<probes>" in request.text for request in server.requests] == [False, False]
    assert "/srv/project is not here" in " ".join(result["notes"])


def test_the_waiting_one_is_decided_and_applied_to_a_clone(project):
    assert run_json("review", WAITING, "--accept")[1]["status"] == "accepted"
    assert "--repo" in run_json("apply", WAITING)[1]["error"]

    assert run_json("apply", WAITING, "--repo", project)[0] == 0
    assert "return high" in (project / "calc.py").read_text()
    assert run_json("undo", WAITING, "--repo", project)[0] == 0
    assert (project / "calc.py").read_text() == BUGGY


def test_the_waiting_one_takes_guidance(server, project):
    server.script = lambda request: "I cannot tell."

    _, result = run_json("review", WAITING, "--guide", "Return the bound.", "--repo", project)

    assert (result["verdict"], result["decisions"][0]["text"]) == ("failed", "Return the bound.")
    assert all("Return the bound." in request.text for request in server.requests)
    assert any("def clamp" in request.text for request in server.requests)


def test_the_applied_one_can_still_be_undone(stores, project):
    with closing(sqlite3.connect(stores / "sessions.db")) as db, db:
        db.execute("UPDATE sessions SET root = ?", [str(project)])
    (project / "calc.py").write_text(BUGGY.replace("high:\n        return low", "high:\n        return high"))

    assert run_json("undo", APPLIED, "--repo", project)[0] == 0
    assert (project / "calc.py").read_text() == BUGGY
