"""Many sessions at once on one new home, while the page is open."""

import json
import re
import time
from collections import Counter

import httpx

from support import numbered
from support.kills import report, size
from vouchgraph.graphs.store import Session, list_sessions


def test_none_is_lost_or_mixed_up(launch, server, tmp_path):
    page, root = launch("ui"), numbered.project(tmp_path / "project", 0)
    while not page.output.read_text().endswith("\n"):
        assert page.process.is_alive(), page.errors
        time.sleep(0.05)
    # Every other one fixes the same project, so that they share its workspaces and caches too.
    commands = [
        launch("fix", "-m", numbered.issue(number), "--repo", root)
        if number % 2 and size(2) > 2
        else launch("solve", numbered.task_file(tmp_path, number * 10), "--function", "shift")
        for number in range(size(2))
    ]
    counts, most = Counter(), 0
    with httpx.Client(
        base_url=json.loads(page.output.read_text())["url"], timeout=120, trust_env=False
    ) as client:
        while any(command.process.is_alive() for command in commands):
            listed = list_sessions()
            assert {one.status for one in listed} <= {"running", "done"}
            most = max(most, sum(one.status == "running" for one in listed))
            for path in ["", *(f"sessions/{one.id}" for one in listed[counts["pages"] % 32 :][:1])]:
                client.get(path).raise_for_status()
                counts["pages"] += 1
            time.sleep(0.5)
        shown = client.get("").text

    results = [command.finish().json for command in commands]
    assert [result.get("verdict", result) for result in results] == ["verified"] * len(commands)
    assert sorted(one.id for one in list_sessions()) == sorted(result["session"] for result in results)
    for number, result in enumerate(results):
        own = str(number if result["patch"] else number * 10)
        session = Session(result["session"])
        assert session.result().model_dump(mode="json") == result
        assert session.id in shown
        stored = [
            json.dumps(session.state(), default=repr),
            *(session.exchange(c.key)[0] for c in session.calls()),
        ]
        assert set(re.findall(r"(?:(?:the|its) number|high  #|return x \+) (\d+)", " ".join(stored))) == {own}
        assert [event.text.split()[0] for event in session.events() if event.node == "session"] == [
            session.id
        ]
    assert len(server.requests) == sum(result["usage"]["calls"] for result in results)
    report("a crowd", sessions=len(results), running_at_once=most, calls=len(server.requests), **counts)
