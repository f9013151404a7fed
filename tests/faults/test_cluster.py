"""A batch on two Ray nodes, one of which dies midway."""

import itertools
import threading
import time

from support import numbered
from support.cluster import ray_cluster
from support.fixing import edit, model
from support.kills import report, size
from support.postgres import PASSWORD
from support.projects import git
from support.providers import KEY
from vouchgraph.graphs.store import Session, list_sessions


def test_each_item_has_one_result_equal_to_the_local_one(launch, server, tmp_path, monkeypatch):
    root = numbered.project(tmp_path / "project", 0)
    rows = [
        {"id": f"issue-{number}", "issue": numbered.issue(number), "repo": str(root)}
        if number % 20 == 15
        else numbered.task(number)
        for number in range(size(0))
    ]
    verdicts = ["review" if number % 10 == 9 else "verified" for number in range(len(rows))]
    if not rows:
        # The smallest run has SWE-bench rows, whose checkouts die with the node.
        base = {"repo": str(root), "base_commit": git(root, "rev-parse", "HEAD").strip()}
        rows = [{"id": name, "issue": numbered.issue(number), **base} for number, name in enumerate("ab")]
        verdicts = ["review"] * 2
        server.script = model(edit("", "made\n", "notes.txt"), kit="none")
        monkeypatch.setenv("VOUCHGRAPH_CANDIDATES", "1")
    file = numbered.batch_file(tmp_path / "items.jsonl", rows)
    local = launch("batch", file, "--name", "local", "--jobs", 1 + bool(size(0))).finish()
    calls, midway, killed = itertools.count(), threading.Event(), threading.Event()
    half, waiting, answer = len(server.requests) // 2 * bool(size(0)), set(), server.script

    def script(request):
        # Both nodes are held in a call, so that the one that dies is surely at work.
        if next(calls) >= half - 2 and not killed.is_set():
            waiting.add(numbered.number_of(request))
            if len(waiting) == 2:
                midway.set()
            killed.wait()
        return answer(request)

    server.script = script
    with ray_cluster(monkeypatch.setenv, nodes=2) as cluster:
        spread = launch("batch", file, "--name", "ray", "--ray", cluster.address)
        while spread.process.is_alive() and not midway.is_set():
            time.sleep(0.05)
        cluster.kill(node=1)
        killed.set()
        spread.finish()
        logs = b"".join(path.read_bytes() for path in cluster.logs.rglob("*") if path.is_file())

    assert logs
    assert not any(secret.encode() in logs for secret in (KEY, PASSWORD[-9:]))

    own = {"session": None, "batch": None}
    here, there = (numbered.predictions(command.json["predictions"]) for command in (local, spread))
    assert [row["instance_id"] for row in there] == [row["id"] for row in rows]
    assert [row | own for row in there] == [row | own for row in here]
    assert [row["verdict"] for row in there] == verdicts
    assert sorted(one.id for one in list_sessions()) == sorted(row["session"] for row in [*here, *there])
    assert spread.json["usage"] == local.json["usage"]
    starts = [sum(event.node == "session" for event in Session(row["session"]).events()) for row in there]
    assert sorted(starts) == [1] * (len(rows) - 1) + [2]
    report(
        "a cluster",
        **spread.json["counts"],
        calls=spread.json["usage"]["calls"],
        requests=len(server.requests),
    )
