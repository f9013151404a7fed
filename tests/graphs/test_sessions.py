"""What outlives a run: resuming, the review pool, `apply` and `undo`."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support.fixing import BUGGY, ISSUE, KIT, RIGHT, edit, fix, model, returning
from support.projects import commit, git, run, run_json, write
from support.providers import HANG, MODELS, Fail

COMMAND = [str(Path(sys.executable).with_name("vouchgraph"))]


def test_a_dead_provider_is_exit_3_and_the_session_resumes(project, server):
    server.script = lambda request: KIT if "<probes>" in request.text else Fail(503)

    status, error = fix(project)
    assert status == 3
    assert "503" in error["error"]
    assert run_json("sessions")[1]["sessions"][0]["status"] == "interrupted"

    server.script = model()
    write(project, {"calc.py": "edited in the meantime"})
    status, result = run_json("resume", error["session"])
    assert (status, result["verdict"]) == (0, "verified")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_during_the_fan_out_repeats_no_finished_call(how, project, server):
    stuck = threading.Event()
    flawed_then_stuck = ["no edit yet", HANG]

    def script(request):
        turn = sum(role == "assistant" for role, _ in request.messages)
        if "<probes>" in request.text:
            return HANG
        if turn:
            stuck.set()
        return flawed_then_stuck[turn]

    server.script = script
    argv = [*COMMAND, "fix", "-m", ISSUE, "--repo", project, "--model", MODELS["openai"], "-n", "1"]
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as process:
        assert stuck.wait(120)
        (session,) = run_json("sessions")[1]["sessions"]
        assert session["status"] == "running"
        assert "in use" in run_json("resume", session["id"])[1]["error"]
        process.send_signal(how)
    assert run_json("sessions")[1]["sessions"][0]["status"] == "interrupted"

    server.script, seen = model(), len(server.requests)
    _, result = run_json("resume", session["id"])

    assert "+        return high" in result["patch"]
    editing = [request for request in server.requests[seen:] if "<probes>" not in request.text]
    assert ["no edit yet" in request.text for request in editing] == [True]


def test_the_pool_takes_each_decision(project, server):
    def waiting():
        server.script = model(returning("9"), RIGHT)
        return fix(project, "-n", 3)[1]

    first, second, third = waiting(), waiting(), waiting()
    pool = run_json("review")[1]["sessions"]
    assert [one["id"] for one in pool] == [third["session"], second["session"], first["session"]]
    assert "candidates disagree" in pool[0]["reason"]
    assert "+        return 9" in run("review", first["session"]).stdout

    _, accepted = run_json("review", first["session"], "--accept")
    _, rejected = run_json("review", second["session"][:8], "--reject")
    _, picked = run_json("review", third["session"], "--pick", third["clusters"][1]["members"][0])

    assert (accepted["status"], accepted["verdict"], accepted["patch"]) == (
        "accepted",
        "review",
        first["patch"],
    )
    assert [(one["action"], bool(one["time"])) for one in rejected["decisions"]] == [("reject", True)]
    assert "+        return 9" in picked["patch"]
    assert run_json("review")[1] == {"sessions": []}
    assert run_json("apply", second["session"])[0] == run_json("review", first["session"], "--reject")[0] == 2


def test_guidance_goes_on_from_the_checkpoint_in_another_process(project, server):
    server.script = model("I cannot tell.")
    _, result = fix(project, "-n", 2)
    assert result["verdict"] == "failed"

    server.script, seen = model(), len(server.requests)
    done = subprocess.run(
        [*COMMAND, "review", result["session"], "--guide", "Look at the second branch."], check=False
    )

    assert done.returncode == 0
    assert all("Look at the second branch." in request.text for request in server.requests[seen:])
    assert run_json("show", result["session"])[1]["verdict"] == "verified"


def test_apply_and_undo_refuse_whole_when_a_file_has_changed(project, server):
    commit(project, {"notes.txt": "old\n"})
    server.script = model(RIGHT + edit("old\n", "new\n", "notes.txt") + edit("", "made\n", "docs/new.txt"))
    session = fix(project)[1]["session"]

    write(project, {"notes.txt": "mine\n"})
    status, error = run_json("apply", session)
    assert (status, "notes.txt" in error["error"], (project / "calc.py").read_text()) == (2, True, BUGGY)

    write(project, {"notes.txt": "old\n"})
    assert run_json("apply", session)[1]["files"] == ["calc.py", "docs/new.txt", "notes.txt"]
    assert "already applied" in run_json("apply", session)[1]["error"]
    patched = (project / "calc.py").read_text()

    write(project, {"docs/new.txt": "mine\n"})
    status, error = run_json("undo", session)
    assert (status, "docs/new.txt" in error["error"], (project / "calc.py").read_text()) == (2, True, patched)

    write(project, {"docs/new.txt": "made\n"})
    assert run_json("undo", session)[0] == 0
    assert git(project, "status", "--porcelain", "--ignored") == ""
    assert not (project / "docs").exists()
    assert "not applied" in run_json("undo", session)[1]["error"]


def test_a_subfolders_patch_applies_with_git_and_with_apply(tmp_path, server):
    root = commit(tmp_path, {"pkg/calc.py": BUGGY, "other/calc.py": BUGGY}) / "pkg"
    session = fix(root)[1]["session"]

    for folder in (root, tmp_path):
        git(folder, "apply", stdin=run("show", session, "--patch").stdout_bytes)
        assert git(tmp_path, "status", "--porcelain") == " M pkg/calc.py\n"
        git(tmp_path, "checkout", ".")
    run("apply", session)
    assert git(tmp_path, "status", "--porcelain") == " M pkg/calc.py\n"


def test_a_store_of_a_newer_format_is_refused():
    run("sessions")
    with sqlite3.connect(Path(os.environ["VOUCHGRAPH_HOME"], "stores/sessions.db")) as db:
        db.execute("PRAGMA user_version = 99")

    status, error = run_json("sessions")

    assert (status, "newer vouchgraph" in error["error"]) == (2, True)


def test_deciding_needs_no_key_and_undo_leaves_an_edit_by_hand(project, server, monkeypatch):
    session = fix(project, "-n", 1, provider="gemini")[1]["session"]
    monkeypatch.delenv("GOOGLE_API_KEY")
    git(project, "apply", stdin=run("show", session, "--patch").stdout_bytes)

    assert run_json("review", session, "--accept")[1]["status"] == "accepted"
    assert "not applied" in run_json("undo", session)[1]["error"]
    assert "return high" in (project / "calc.py").read_text()


def test_a_session_can_be_closed_after_its_folder_is_gone(project, server):
    waiting = fix(project, "-n", 1)[1]
    server.script = lambda request: Fail(401)
    interrupted = fix(project)[1]["session"]
    shutil.rmtree(project)

    assert run_json("review", waiting["session"], "--accept")[1]["patch"] == waiting["patch"]
    assert run_json("review", interrupted, "--reject")[1]["status"] == "rejected"
    assert {one["status"] for one in run_json("sessions")[1]["sessions"]} == {"accepted", "rejected"}


def test_stores_are_private_in_a_home_that_others_can_read(project, server):
    home = Path(os.environ["VOUCHGRAPH_HOME"])
    home.chmod(0o755)
    server.script = model("I cannot tell.")

    fix(project, "-n", 1)

    assert {entry.stat().st_mode & 0o77 for entry in home.iterdir()} == {0}
