import inspect
import json
import pkgutil
import re
from pathlib import Path

import pytest
import typer
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from support.fixing import BUGGY, REPRODUCER, TESTS, make_project, model
from support.projects import commit, run_json, write
from support.providers import MODELS, stand_in
from vouchgraph.apps import api
from vouchgraph.apps.cli.main import app
from vouchgraph.core.results.base import Check
from vouchgraph.core.results.typecheck import UNCHANGED
from vouchgraph.core.results.vote import VoteResult

ROOT = Path(__file__).parents[3]
DOCS = (ROOT / "docs/python.md").read_text()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_MODEL", MODELS["openai"])
    monkeypatch.setenv("VOUCHGRAPH_CANDIDATES", "1")
    with stand_in(model(), monkeypatch.setenv) as running:
        yield running


def test_every_command_is_a_function_that_the_docs_describe():
    commands = typer.main.get_command(app).commands
    names = {
        f"{name}_{inner}".rstrip("_")
        for name, command in commands.items()
        for inner in getattr(command, "commands", [""])
        if name not in ("ui", "eval")
    }

    for name in names - {"sessions_prune"} | {"sessions", "prune", "repair"}:
        parameters = inspect.signature(getattr(api, name)).parameters
        (listed,) = re.findall(rf"(?:\| |, )`{name}\(([^)]*)\)`", DOCS)
        assert re.findall(r"\w+", listed) == list(parameters), name


def test_the_example_that_needs_no_model_runs():
    names = {}

    exec(re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1], names)

    assert (names["vote"].winner, names["checked"].cp) == ("sum", 1)


def test_a_change_cannot_switch_off_the_tests_that_it_breaks(tmp_path):
    root = make_project(tmp_path)
    loosened = "[tool.vouchgraph]\ntest = 'python -m pytest -k inside'\n"
    fixed = BUGGY.replace("return low", "return high")
    write(root, {"calc.py": fixed, "test_calc.py": TESTS.replace("== 0", "== 9"), "pyproject.toml": loosened})

    result = api.vote(repo=root, since="HEAD", repro=api.Text(REPRODUCER))

    assert result.verdict != "verified"
    assert "test_below" in result.model_dump_json()
    commit(root, {})
    assert run_json("vote", "--since", "HEAD", "--repo", root) == (
        2,
        {"error": "nothing has changed since HEAD"},
    )


def test_work_that_cannot_be_judged_stands_in_the_way_of_verified(tmp_path, monkeypatch):
    root = write(make_project(tmp_path), {"calc.py": "changed"})
    (root / "link.py").symlink_to("calc.py")
    passed = [Check(name="tests", status="passed", detail="all pass")]
    verified = VoteResult(verdict="verified", reason="", winner=api.WORKING_TREE, evidence=passed)
    monkeypatch.setattr("vouchgraph.tools.voting.patches.vote.vote_patches", lambda *_, **__: verified)

    result = api.vote(repo=root, since="HEAD")

    assert (result.verdict, result.reason.endswith("cannot be judged: link.py")) == ("review", True)


@pytest.mark.parametrize(
    ("files", "notes"),
    [
        ({"calc.py": BUGGY + "x = 1\n", "data.json": "{}"}, []),
        ({}, [UNCHANGED]),
        (
            {"calc.py": BUGGY + "x: int = ''  # type: ignore\n"},
            ["calc.py: adds a comment that silences the checker"],
        ),
        (
            {"calc.py": "", "mypy.ini": "[mypy]\nignore_errors = True\n"},
            ["mypy.ini: changes the checker's settings"],
        ),
    ],
)
def test_typecheck_says_when_no_new_error_proves_little(files, notes, tmp_path, monkeypatch):
    monkeypatch.setattr("vouchgraph.tools.typecheck.check.new_errors", lambda *_: [])

    assert api.typecheck(repo=write(make_project(tmp_path), files), since="HEAD").notes == notes


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.vote(), "give the candidates"),
        (lambda: api.vote([api.Text("x")]), "mapping from names"),
        (lambda: api.vote({"a": api.Text("x")}, function="f", since="HEAD"), "--since does not apply"),
        (lambda: api.vote({"a": api.Text("x")}, function="f", inputs=api.Text("(")), "^inputs, line 1"),
        (lambda: api.cite("See 42 U.S.C. § 1983", "us"), "cannot read"),
        (lambda: api.cite(api.Text("x" * (2**23 + 1)), "us"), "^text is larger than"),
        (lambda: api.typecheck(modle="x"), "setting modle"),
        (lambda: api.review("abc", "approve"), "cannot decide"),
    ],
)
def test_bad_arguments_are_usage_errors(call, words):
    with pytest.raises(api.UsageError, match=words):
        call()


def test_the_graph_in_langgraph_json_runs_on_plain_data_and_waits_for_review(server):
    (target,) = json.loads((ROOT / "langgraph.json").read_text())["graphs"].values()
    graph = pkgutil.resolve_name(target).copy({"checkpointer": InMemorySaver()})
    config = {"configurable": {"thread_id": "t"}}
    server.script = lambda request: "```python\ndef double(x):\n    return x + x\n```"

    waiting = graph.invoke({"job": "solve", "text": "Double it.", "function": "double"}, config)
    calls = len(server.requests)
    result = graph.invoke(Command(resume={"action": "accept"}), config)["result"]

    assert "__interrupt__" in waiting
    assert (result["status"], result["usage"]["calls"], len(server.requests)) == ("accepted", calls, calls)
    assert "session:judge" in graph.get_graph(xray=True).nodes
