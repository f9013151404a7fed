import gzip
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langchain_core.messages import HumanMessage

from support import numbered
from support.fixing import FILES, ISSUE, REPRODUCER, edit, model
from support.projects import commit, git, run_json, write
from support.providers import MODELS, Fail, Say
from support.sessions import stored
from vouchgraph.agents.models import open_model
from vouchgraph.core.errors import BatchCapError, UsageError
from vouchgraph.core.settings import Settings
from vouchgraph.graphs.batch import items
from vouchgraph.graphs.batch import run as driver
from vouchgraph.graphs.batch.variables import Variables
from vouchgraph.graphs.pool import BatchPool, open_batch

ROWS = [
    {"id": "перший", "issue": "one\u2028two"},
    {"instance_id": 7, "question": "why?", "law": "us", "mine": 1},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture
def batch(server, tmp_path, monkeypatch):
    """Runs the items in this process, which spares each test a worker's start. tests/faults has real ones."""
    monkeypatch.setattr(driver, "spread", lambda work, orders, **_: (work(order) for order in orders))
    server.script = numbered.answer

    def ran(rows, *flags):
        file = numbered.batch_file(tmp_path / "items.jsonl", rows)
        return run_json("batch", file, "--model", MODELS["openai"], *flags)

    return ran


def statuses(result):
    return [item["verdict"] or item["status"] for item in result["items"]]


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        f"\n{LINES}\n".replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(ROWS, indent=2).encode(),
    ],
    ids=["plain", "windows", "utf-16", "gzip", "list"],
)
def test_a_file_reads_the_same_however_it_was_saved(data, tmp_path):
    (tmp_path / "file").write_bytes(data)

    found, refused = items.read_items(tmp_path / "file")

    assert [(one.id, one.issue, one.law) for one in found.values()] == [
        ("перший", "one\u2028two", None),
        ("7", None, "us"),
    ]
    assert refused == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"id,issue\n1,x\n", "line 1: not JSON"),
        ('{"issue": "ї"}'.encode("cp1251"), "not UTF-8"),
        (b'[\n{"issue": "a"},\n{"issue" "b"},\n{"issue": "c"}\n]', "line 3"),
        (b"[" * 5000, "not JSON"),
        (gzip.compress(LINES.encode())[:-9], "cannot read"),
        (gzip.compress(b" " * 10**5), "larger than the limit"),
        (b'{"issue": "x"}\n' * 4, "limit of 3 items"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_batch_is_refused_with_the_cause(data, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(items, "MAX_FILE_BYTES", 10**4)
    monkeypatch.setattr(items, "MAX_ITEMS", 3)
    (tmp_path / "file").write_bytes(data)

    with pytest.raises(UsageError, match=cause):
        items.read_items(tmp_path / "file")


def test_bad_items_cost_only_themselves_and_a_second_run_repeats_nothing(batch, server, tmp_path):
    rows = [
        "{torn",
        {"id": "typo", "issue": "x", "Repo": "."},
        {"id": "gone", "issue": "x", "repo": "nowhere"},
        numbered.task(1),
        numbered.task(2) | {"id": "task-1"},
    ]
    status, first = batch(rows, "-o", tmp_path / "out.jsonl")
    asked = len(server.requests)
    _, second = batch([{"question": ""}, *rows])

    assert (status, statuses(first)) == (1, ["refused"] * 3 + ["verified", "refused"])
    causes = ["not JSON", "did you mean 'repo'", "nowhere is not a folder", "", "line 4 has the same id"]
    assert all(cause in item["reason"] for cause, item in zip(causes, first["items"], strict=True))
    torn, typo, gone, solved = numbered.predictions(tmp_path / "out.jsonl")
    assert [(row["instance_id"], row["model_patch"]) for row in (torn, typo)] == [("1", ""), ("typo", "")]
    assert (gone["instance_id"], gone["model_patch"], "x + 1\n" in solved["code"]) == ("gone", "", True)
    assert (second["earlier"], second["usage"], len(server.requests)) == (1, first["usage"], asked)
    assert batch(rows, "-o", tmp_path / "items.jsonl")[0] == batch(rows, "-o", tmp_path / "no/out")[0] == 2


def test_swe_bench_rows_are_run_at_their_commit_and_show_the_model_no_answer(
    batch, server, tmp_path, monkeypatch
):
    origin = commit(tmp_path / "hub/acme/calc.git", FILES | {"notes.txt": "old\n"})
    base = git(origin, "rev-parse", "HEAD").strip()
    commit(origin, {"calc.py": "LEAK = 1\n"}, f"LEAK: fix {ISSUE}")
    for name, value in {
        "COUNT": "1",
        "KEY_0": f"url.{tmp_path}/hub/.insteadOf",
        "VALUE_0": "https://github.com/",
    }.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    row = {
        "instance_id": "acme__calc-1",
        "repo": "acme/calc",
        "base_commit": base,
        "problem_statement": ISSUE,
    }
    row |= dict.fromkeys(["patch", "test_patch", "hints_text", "FAIL_TO_PASS"], "LEAK")
    server.script = model(edit("old\n", "new\n", "notes.txt"), kit="none")

    _, result = batch([row], "-n", 1)
    _, missing = batch([row], "--repos", tmp_path, "--name", "again")

    (prediction,) = numbered.predictions(result["predictions"])
    assert (prediction["instance_id"], prediction["model_name_or_path"]) == ("acme__calc-1", MODELS["openai"])
    git(origin, "apply", stdin=prediction["model_patch"].encode())
    assert (origin / "notes.txt").read_text() == "new\n"
    assert not any("LEAK" in request.text for request in server.requests)
    assert "acme__calc is not a clone" in missing["items"][0]["reason"]
    home = Path(os.environ["VOUCHGRAPH_HOME"])
    assert [*home.glob("copies/*"), *home.glob("workspaces/*")] == []


def test_the_cap_is_for_the_whole_batch_and_a_higher_one_goes_on(batch, server):
    # Billed close to what a prompt holds, so that the fifth call leaves no room for a sixth, whichever goes first.
    server.script = lambda request: Say(numbered.answer(request), tokens=(400, request.max_tokens))
    rows = [numbered.task(number) for number in range(3)]

    status, first = batch(rows, "--max-tokens-total", 36_000)
    assert "the batch's --max-tokens-total" in run_json("resume", first["items"][1]["session"])[1]["error"]
    _, second = batch(rows[:2])

    assert (status, statuses(first)) == (1, ["verified", "interrupted", "pending"])
    assert first["usage"]["total_tokens"] <= 36_000
    assert "--max-tokens-total 36000" in first["stopped"]
    assert (statuses(second), second["usage"]["calls"]) == (["verified"] * 2, len(server.requests))
    assert run_json("sessions", "prune", "--older-than", 0)[1]["freed_bytes"] > 0
    assert statuses(batch(rows[:1], "--max-tokens-total", 36_000)[1]) == ["interrupted"]


def test_a_provider_that_is_down_stops_the_batch(batch, server):
    server.script = lambda request: Fail(401)

    status, result = batch([numbered.task(number) for number in range(7)])

    assert (status, statuses(result)) == (3, ["interrupted"] * 5 + ["pending"] * 2)
    assert "OPENAI_API_KEY" in result["stopped"]


@pytest.mark.usefixtures("either_database")
def test_sessions_that_call_at_once_keep_one_cap_and_one_rate(server):
    server.script = lambda request: Say("ok", tokens=(10, request.max_tokens))
    open_batch("b")
    settings, start = Settings(model=MODELS["openai"], max_tokens_total=9000), threading.Barrier(4)

    def spend(session):
        with session.owned(), pytest.raises(BatchCapError):  # noqa: PT012
            chat = open_model(settings, session, print, pool=BatchPool("b", session, None))
            start.wait()
            for number in range(99):
                chat.ask(str(number), [HumanMessage("hi")], max_tokens=1000)
        return chat.usage().total_tokens

    with ThreadPoolExecutor(4) as pool:
        assert 8000 < sum(pool.map(spend, [stored() for _ in range(4)])) <= 9000

    one, other = (BatchPool("b", stored(), requests_per_minute=0.1) for _ in range(2))
    assert [round(pool.next_turn() / 600) for pool in (one, other, one)] == [0, 1, 2]
    one.hold_off(6000)
    assert round(other.next_turn() / 600) == 10
    open_batch("b")
    assert other.next_turn() == 0


def test_an_earlier_result_counts_only_for_what_it_was_run_on(batch, server, project, tmp_path):
    server.script = lambda request: "I cannot tell."
    rows, flags = (
        [{"issue": ISSUE, "repro": "r.py"}],
        ["--repo", project, "-n", 1, "-o", project / "out.jsonl"],
    )
    write(tmp_path, {"r.py": REPRODUCER})
    first, again = batch(rows, *flags)[1], batch(rows, *flags)[1]
    write(project, {"calc.py": f"{FILES['calc.py']}# edited\n"})
    stale = batch(rows, *flags)[1]
    write(tmp_path, {"r.py": f"{REPRODUCER}# edited\n"})
    afresh = batch(rows, *flags)[1]

    assert [(one["earlier"], *one["counts"]) for one in (first, again, stale, afresh)] == [
        (0, "failed"),
        (1, "failed"),
        (1, "stale"),
        (0, "failed"),
    ]
    kept = (project / "out.jsonl").read_text()
    assert "could not write again" in batch(rows, *flags, "--name", "other")[1]["error"]
    run_json("sessions", "prune", "--older-than", 0, "--waiting")
    assert (batch(rows, *flags)[0], (project / "out.jsonl").read_text()) == (2, kept)


def test_teammates_share_a_batch_only_by_its_name(batch, team, server, tmp_path, monkeypatch):
    server.script, ids = lambda request: Fail(401), []
    for teammate in ("one", "other"):
        monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / teammate))
        ids.append([batch([numbered.task(1)], *name)[1]["batch"] for name in ([], ["--name", "ours"])])

    assert [ours == theirs for ours, theirs in zip(*ids, strict=True)] == [False, True]


def test_a_node_gets_only_the_keys_in_use_and_names_no_endpoint_of_its_own(monkeypatch):
    monkeypatch.setattr(os, "environ", {"OPENAI_API_KEY": "mine", "AWS_SECRET_ACCESS_KEY": "unused"})
    variables = Variables.needed(Settings(model="openai:x"))
    node = {
        "OPENAI_BASE_URL": "theirs",
        "VOUCHGRAPH_SANDBOX": "e2b",
        "VOUCHGRAPH_HOME": "/srv",
        "PATH": "/bin",
    }
    monkeypatch.setattr(os, "environ", node)

    variables.adopt()

    assert node == {"OPENAI_API_KEY": "mine", "VOUCHGRAPH_HOME": "/srv", "PATH": "/bin"}
