"""The SDK's client over stdio, on the real server and its workers."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from support.answering import QUESTIONS, fill
from support.fixing import BUGGY, ISSUE, REPRODUCER, make_project, model
from support.projects import git, run_json, write
from support.providers import HANG, KEY, MODELS, stand_in
from vouchgraph.core.errors import VouchError
from vouchgraph.evals.mcp.client import COMMAND, connect

FIXED = BUGGY.replace("high:\n        return low", "high:\n        return high")
MARK = "987.654"
STUCK = f"import subprocess\nsubprocess.run(['sleep', '{MARK}'])\n"


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_MODEL", MODELS["openai"])
    with stand_in(model(), monkeypatch.setenv) as running:
        yield running


def processes(word):
    return [one for one in psutil.process_iter(["cmdline"]) if word in (one.info["cmdline"] or [])]


def until(condition):
    while not (value := condition()):
        time.sleep(0.05)
    return value


def test_an_assistant_has_its_work_checked_with_no_model(project):
    write(project, {"calc.py": FIXED + "".join(f"x{n}: int = 'no'\n" for n in range(60))})
    repo = str(project)

    with connect() as mcp:
        tools = {tool.name: tool for tool in mcp.tools()}
        located = mcp.call("locate", issue=ISSUE, repo=repo)
        types = mcp.finish("typecheck", repo=repo)
        pages = [mcp.call("read", id=types["id"], field="errors")]
        while "next_offset" in pages[-1]:
            pages.append(mcp.call("read", id=types["id"], field="errors", offset=pages[-1]["next_offset"]))

        write(project, {"calc.py": BUGGY.replace("high:\n        return low", "high:\n        return 0")})
        wrong = git(project, "diff")
        write(project, {"calc.py": FIXED})
        vote = mcp.finish("vote", repo=repo, since="HEAD", patches=[wrong], repro=REPRODUCER)
        versions = [f"def double(x): return {body}" for body in ("x * x", "x + x")]
        functions = mcp.finish(
            "vote_functions", candidates=versions, function="double", task="double(3) == 6"
        )
        cited = mcp.finish("cite", law="us", text="See 42 U.S.C. § 1983 and 42 U.S.C. § 99999.")

        for tool, arguments, words in [
            ("locate", {"issue": ISSUE, "repo": "project"}, "absolute path"),
            ("locate", {"issue": " ", "repo": repo}, "empty"),
            ("result", {"id": "job0"}, "nothing has the id"),
            ("result", {"id": "../stores"}, "pattern"),
            ("read", {"id": types["id"], "field": "nope"}, "there are: checker, errors"),
            ("cite", {"law": "us", "text": "x", "date": "May"}, "YYYY-MM-DD"),
        ]:
            with pytest.raises(VouchError, match=words):
                mcp.call(tool, **arguments)

    assert all(tool.output_schema and tool.title and tool.description for tool in tools.values())
    assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == {"apply", "undo"}
    assert located["result"]["files"][0]["path"] == "calc.py"
    assert (types["ok"], types["summary"], "read(" in types["next"]) == (False, "new type errors: 60", True)
    assert [error["line"] for error in json.loads("".join(p["text"] for p in pages))] == [*range(7, 67)]
    assert (vote["ok"], vote["result"]["winner"]) == (True, "(working tree)"), vote
    assert list(vote["result"]["dropped"]) == ["patch_1"]
    assert functions["result"]["winner"] == "candidate_2"
    assert [one["status"] for one in cited["result"]["citations"]] == ["grounded", "nonexistent"]
    assert git(project, "status", "--porcelain", "--ignored") == " M calc.py\n"
    assert mcp.largest < 8000


def test_a_fix_is_cancelled_in_its_fan_out_and_resumed_and_no_key_is_kept(project, server):
    stuck = threading.Event()

    def script(request):
        if "<probes>" in request.text:
            return HANG
        if any(role == "assistant" for role, _ in request.messages):
            stuck.set()
            return HANG
        return "no edit yet"

    server.script = script
    with connect(mode="legacy") as mcp:
        job = mcp.call("fix", issue=ISSUE, repo=str(project), repro=REPRODUCER, candidates=1)["id"]
        assert stuck.wait(120)
        assert mcp.call("status", id=job)["status"] == "running"
        assert processes(job)

        assert mcp.call("cancel", id=job)["status"] == "cancelled"
        assert processes(job) == []
        assert run_json("show", job)[1]["status"] == "interrupted"

        server.script, seen = model(), len(server.requests)
        done = mcp.finish("resume", id=job)
        assert (done["ok"], done["result"]["verdict"]) == (True, "verified"), done
        assert git(project, "status", "--porcelain", "--ignored") == ""
        assert mcp.finish("apply", id=job)["result"]["files"] == ["calc.py"]
        assert (project / "calc.py").read_text() == FIXED
        assert not mcp.finish("undo", id=job)["result"]["applied"]
        assert (project / "calc.py").read_text() == BUGGY

    editing = [request for request in server.requests[seen:] if "<probes>" not in request.text]
    assert ["no edit yet" in request.text for request in editing] == [True]
    kept = [path for path in Path(os.environ["VOUCHGRAPH_HOME"]).rglob("*") if path.is_file()]
    assert any(path.parent.name == job for path in kept)
    assert [path for path in kept if KEY.encode() in path.read_bytes()] == []


def test_solve_and_ask_run_to_their_results(server, tmp_path):
    fill("us", tmp_path)
    code, answer = "def double(x):\n    return x + x\n", "Yes, under 42 U.S.C. § 1981."
    server.script = lambda request: answer if "landlord" in request.text else f"```python\n{code}```"

    with connect() as mcp:
        solved = mcp.finish("solve", task="Double it.\ndouble(3) == 6", function="double", candidates=1)
        asked = mcp.finish("ask", question=QUESTIONS["us"], law="us")
        with pytest.raises(VouchError, match="neither verified nor accepted"):
            mcp.finish("apply", id=solved["id"])

    assert solved["result"].get("code") == code, solved
    assert (asked["result"]["answer"], asked["result"]["citations"][0]["article"]) == (answer, "1981")


def test_a_long_check_outlives_its_call_and_its_server_until_it_is_cancelled(project):
    write(project, {"calc.py": FIXED})

    with connect([*COMMAND, "--wait", "0.1"]) as mcp:
        slow = mcp.call("vote", repo=str(project), repro=STUCK)
        quick = mcp.call("cite", law="us", text="42 U.S.C. § 1983")
    until(lambda: processes(MARK))

    with connect([*COMMAND, "--wait", "0.1"]) as mcp:
        assert mcp.call("result", id=slow["id"])["status"] == slow["status"] == "running"
        assert mcp.finish("result", id=quick["id"])["ok"]
        assert mcp.call("cancel", id=slow["id"]) == {"status": "cancelled", "id": slow["id"]}
    assert processes(MARK) == processes(slow["id"]) == []


NOISY = """
import os
from vouchgraph.apps import api
from vouchgraph.apps.cli.main import main

def locate(*args, real=api.locate, **options):
    print("noise", end="")
    os.write(1, b"noise\\n")
    os.system("echo noise")
    return real(*args, **options)

api.locate = locate
main()
"""


def test_printing_leaves_the_stream_clean_and_a_call_that_is_given_up_stops_its_work(project):
    write(project, {"calc.py": FIXED})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    with subprocess.Popen([sys.executable, "-c", NOISY, "mcp"], text=True, **pipes) as process:

        def send(method, params, **more):
            print(
                json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}),
                file=process.stdin,
                flush=True,
            )

        send("initialize", hello, id=1)
        lines = [process.stdout.readline()]
        send("notifications/initialized", {})
        send("tools/call", {"name": "locate", "arguments": {"issue": ISSUE, "repo": str(project)}}, id=2)
        lines.append(process.stdout.readline())
        send("tools/call", {"name": "vote", "arguments": {"repo": str(project), "repro": STUCK}}, id=3)
        until(lambda: processes(MARK))
        send("notifications/cancelled", {"requestId": 3})
        until(lambda: not processes(MARK))
        rest, errors = process.communicate()

    messages = [json.loads(line) for line in [*lines, *rest.splitlines()]]
    assert messages[1]["result"]["structuredContent"]["result"]["files"][0]["path"] == "calc.py"
    assert errors.count("noise") == 3
