"""Sessions in Postgres. Another machine is another home, without the project's folder."""

import os
import shutil
from pathlib import Path

import pytest

from support.fixing import fix, make_project, model
from support.postgres import PASSWORD
from support.projects import run, run_json, write
from support.providers import Fail
from support.sessions import stored, stored_patch
from vouchgraph.core.errors import VouchError
from vouchgraph.core.postgres import Server
from vouchgraph.tools.repo.snapshot import Snapshot, take_snapshot


def test_a_teammate_resumes_reviews_and_applies(team, postgres, project, server, tmp_path, monkeypatch):
    url, first_home = os.environ["VOUCHGRAPH_DATABASE"], Path(os.environ["VOUCHGRAPH_HOME"])
    server.script = lambda request: Fail(400, f"a proxy repeats {url} and {PASSWORD}")
    session = fix(project, "-n", 1)[1]["session"]
    shutil.rmtree(project)
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / "second"))

    assert [one["status"] for one in run_json("sessions")[1]["sessions"]] == ["interrupted"]
    # A patch to a text file has no types to check, which keeps this quick.
    server.script = model('<edit path="notes.txt">\n<old>\n</old>\n<new>\nmade\n</new>\n</edit>', kit="none")
    assert run_json("resume", session)[1]["status"] == "waiting"
    assert any("def clamp" in request.text for request in server.requests[-3:])

    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / "third"))
    clone = make_project(tmp_path / "clone")
    assert [one["id"] for one in run_json("review")[1]["sessions"]] == [session]
    assert run_json("review", session, "--pick", "c1")[1]["status"] == "accepted"
    assert run("show", session, "--html", tmp_path / "page.html").exit_code == 0
    assert run_json("apply", session, "--repo", clone)[1]["files"] == ["notes.txt"]
    assert str(clone) in run_json("undo", session, "--repo", tmp_path)[1]["error"]

    tables = [
        name
        for (name,) in postgres.run("SELECT tablename FROM pg_tables WHERE schemaname = 'vouchgraph'", team)
    ]
    kept = repr([postgres.run(f"SELECT * FROM vouchgraph.{table}", team) for table in tables]).encode()
    files = [path for top in (tmp_path, first_home) for path in top.rglob("*") if path.is_file()]
    assert "checkpoint_blobs" in tables
    assert b"a proxy repeats" in kept
    assert PASSWORD[-9:].encode() not in kept + b"".join(path.read_bytes() for path in files)
    assert not (first_home / "stores/sessions.db").exists()


def test_an_owner_that_is_cut_off_can_write_nothing_more(team, postgres):
    session, elsewhere = stored(status="running", verdict=None), Server(postgres.url(team))

    with session.owned():
        assert (elsewhere.take(session.id), elsewhere.taken([session.id])) == (None, {session.id})
        postgres.run(f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '{team}'")
        assert session.result().status == "interrupted"
        release = elsewhere.take(session.id)
        with pytest.raises(VouchError, match="cannot use the database"):
            session.note("judge", "too late")

    assert (session.events(), session.result().status) == ([], "running")
    assert "in use" in run_json("resume", session.id)[1]["error"]
    release()


def test_tracked_keys_stay_on_their_machine(team, tmp_path, monkeypatch):
    keys = {".env": "KEY=1\n", "tests/.env": "KEY=2\n", "account.json": '"-----BEGIN PRIVATE KEY-----"'}
    others = {"a.txt": "a\n", "tests/server.key": "made for tests\n", "__init__.py": "", ".env.local": ""}
    root, session = stored_patch(tmp_path / "project", keys | others, {"a.txt": b"b\n"})
    taken = take_snapshot(root)
    assert Snapshot.load(taken.id) == taken

    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / "elsewhere"))
    fetched = Snapshot.load(taken.id)

    assert (fetched.withheld, fetched.entries.keys()) == (set(keys), others.keys())
    assert run_json("apply", session)[0] == 0


def test_a_newer_format_is_refused(team, postgres):
    run("sessions")
    postgres.run("UPDATE vouchgraph.formats SET version = 99", team)

    status, error = run_json("sessions")

    assert (status, "newer vouchgraph" in error["error"]) == (2, True)


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("postgresql://team:hunter2@127.0.0.1:{port}/postgres", 3, "password authentication failed"),
        ("postgresql://team:hunter2%zz@127.0.0.1:{port}/postgres", 2, "write @ as %40"),
        ("postgresql://team:a@hunter2@127.0.0.1:{port}/postgres", 2, "write @ as %40"),
        ("postgresql://team:hunter2/a@127.0.0.1:{port}/postgres", 2, "write @ as %40"),
        ("mysql://team:hunter2@127.0.0.1:{port}/postgres", 2, "must start with postgresql://"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(url, status, cause, postgres, monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_DATABASE", url.format(port=postgres.port))

    done = run("sessions", "--json")

    assert (done.exit_code, cause in done.stderr, "hunter2" in done.output) == (status, True, False)


def test_a_repository_cannot_name_the_database(tmp_path):
    write(tmp_path, {"pyproject.toml": '[tool.vouchgraph]\ndatabase = "postgresql:///theirs"\n'})

    assert "cannot set database" in fix(tmp_path)[1]["error"]
