"""A disk that fills up at a random moment, and has room again later."""

import random
import re
from collections import Counter

import pytest

from support import numbered
from support.disks import small_disk
from support.kills import report, size
from support.projects import run_json
from support.sessions import stored_patch, tree
from vouchgraph.graphs.store import Session, list_sessions

FULL = re.compile(r"disk is full|No space left")


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk", 96) as small:
        yield small


def test_under_the_home(launch, server, disk, tmp_path, monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(disk.path / "home"))
    rng, counts, seconds = random.Random(3), Counter(), 0.5
    for number in range(size(1)):
        root = numbered.project(tmp_path / "project", number)
        fresh = ("fix", "-m", numbered.issue(number), "--repo", root)
        command = launch(*fresh)
        command.process.join(rng.uniform(0, seconds))
        disk.fill(leaving=rng.choice([0, 0, 4096, 32768, 131072]))
        result = command.finish().json
        disk.make_room()
        assert launch.left() == []
        spent = command.seconds
        if command.status:
            # Above all, no verdict may come of a run that the disk has spoilt.
            assert FULL.search(result.get("error", "")), result
            found = [Session(one.id) for one in list_sessions(limit=1) if one.title == fresh[2]]
            assert [one.id for one in found] == [result["session"]] if "session" in result else not found
            journal = found[0].calls() if found else []
            command = launch(*(("resume", found[0].id) if found else fresh)).finish()
            assert not found or found[0].calls()[: len(journal)] == journal
            counts["resumed" if found else "refused at the start"] += 1
            result, spent = command.json, spent + command.seconds
        else:
            counts["fitted"] += 1
        assert result.get("verdict") == "verified", result
        assert f"return high  # {number}\n" in result["patch"]
        seconds = (seconds + spent * 0.7) / 2
    report("a full home", **counts)


def test_under_the_project(disk):
    before = {f"old{number}.txt": b"old\n" * 2000 for number in range(6)}
    changes = {path: b"new\n" + data for path, data in before.items()} | {"made/new.txt": b"new\n"}
    root, session = stored_patch(disk.path / "project", before, changes)
    counts = Counter()
    for verb in ("apply", "undo"):
        for leaving in random.Random(4).choices(range(0, 40_000, 4096), k=size(1)):
            was = tree(root), Session(session).result().applied
            disk.fill(leaving)
            status, result = run_json(verb, session)
            disk.make_room()
            assert (status, bool(FULL.search(result["error"]))) == (3, True)
            assert (tree(root), Session(session).result().applied) == was
            counts[f"{verb} refused whole"] += 1
        assert run_json(verb, session)[0] == 0
    assert tree(root) == before
    report("a full project", **counts)
