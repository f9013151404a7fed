"""SIGKILL at random moments."""

import itertools
import random
import re
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from support import numbered
from support.kills import report, size
from support.projects import git, run_json
from support.sessions import stored_patch, tree
from vouchgraph.graphs.store import Session, list_sessions

BEFORE = {f"pkg{n % 4}/old{n}.txt": b"old %d\n" % n * 200 for n in range(40)}
CHANGES = (
    {path: data + b"new\n" for path, data in BEFORE.items()}
    | {f"made/deep/{n}.txt": b"made\n" for n in range(5)}
    | {path: None for path in BEFORE if path.startswith("pkg3")}
)


def test_fix_and_resume(launch, server, tmp_path):
    rng, serials, counts = random.Random(1), itertools.count(), Counter()
    answered = []

    def script(request):
        time.sleep(rng.uniform(0, 0.3))
        answered.append(next(serials))
        return f"Answer {answered[-1]}.\n{numbered.answer(request)}"

    server.script, seconds = script, 2.0
    for number in itertools.takewhile(lambda _: counts["kills"] < size(1), itertools.count()):
        root = numbered.project(tmp_path / "project", number)
        session, journal, spent = None, [], 0.0
        while True:
            fresh = ("fix", "-m", numbered.issue(number), "--repo", root)
            asked, command = len(server.requests), launch(*(("resume", session.id) if session else fresh))
            # A session is killed up to three times, each time somewhere in what is left of its work.
            lethal = counts["kills"] < size(1) and counts[number] < 3
            killed = lethal and command.kill_after(rng.uniform(0, max(seconds - spent, seconds / 3)))
            spent += command.finish().seconds
            assert launch.left() == []
            assert git(root, "status", "--porcelain", "--ignored") == ""
            found = list_sessions(search=f"number {number}.")
            found = [one for one in found if one.title == numbered.issue(number)]
            assert len(found) == 1 or not (found or session or command.errors or server.requests[asked:])
            session = Session(found[0].id) if found else None
            earlier, journal = journal, session.calls() if session else []
            # An answer carries a serial number, so a call that was made again would differ.
            assert journal[: len(earlier)] == earlier
            if not killed:
                break
            assert not found or found[0].status in ("interrupted", "done")
            node = session.events()[-1].node if session and session.events() else "start"
            counts.update(["kills", number, f"after {node}"])
        result = command.json
        assert (result.get("verdict"), result.get("usage", {}).get("calls")) == ("verified", 3), result
        assert f"+        return high  # {number}\n" in result["patch"]
        assert len(re.findall(r"^[+-] ", result["patch"], re.MULTILINE)) == 2
        seconds = spent * 0.9 if number == 0 else (seconds + spent * 0.8) / 2
        counts.update(["sessions", *["calls stored"] * len(journal)])
    figures = {name: count for name, count in counts.items() if isinstance(name, str)}
    report("fix", **figures, calls_cut_short=len(server.requests) - counts["calls stored"])


def test_among_the_calls(launch, server, tmp_path):
    """Few random moments fall here, since the stand-in answers so quickly."""
    rng, counts, answered = random.Random(6), Counter(), []

    def script(request):
        time.sleep(rng.uniform(0, 1))
        answered.append(request)
        return numbered.answer(request)

    server.script = script
    for number in range(0, size(1) * 10, 10):
        command = launch("solve", numbered.task_file(tmp_path, number), "--function", "shift")
        while command.process.is_alive() and len(server.requests) == len(answered):
            time.sleep(0.01)
        counts["kills"] += command.kill_after(rng.uniform(0, 1))
        session = Session(list_sessions(limit=1)[0].id)
        journal = session.calls()
        result = launch("resume", session.id).finish().json

        assert (result["verdict"], session.calls()[: len(journal)]) == ("verified", journal)
        again = sum(numbered.number_of(request) == number for request in server.requests) - 3
        assert again <= 3 - len(journal)
        counts.update({"stored before the kill": len(journal), "made again": again})
        while len(answered) < len(server.requests):
            time.sleep(0.01)
    report("among the calls", **counts)


def test_apply_and_undo(launch, tmp_path):
    rng, counts = random.Random(2), Counter()
    root, session = stored_patch(tmp_path / "project", BEFORE, CHANGES)
    trees, seconds = {"undo": tree(root)}, {}
    for verb in ("apply", "undo"):
        seconds[verb] = launch(verb, session).finish().seconds
        assert trees.setdefault(verb, tree(root)) == tree(root)
    assert trees["apply"] != trees["undo"]

    for verb in itertools.cycle(("apply", "undo")):
        if counts["apply"] + counts["undo"] >= size(2):
            break
        killed = launch(verb, session).kill_after(rng.uniform(0, seconds[verb]))
        assert launch.left() == []
        assert tree(root) in trees.values()
        assert Session(session).result().applied or tree(root) == trees["undo"]
        counts.update([verb, "written all the same" if tree(root) == trees[verb] else "untouched"] * killed)
        status, again = run_json(verb, session)
        assert status == 0 or re.search("already applied|not applied", again["error"])
        assert (tree(root), Session(session).result().applied) == (trees[verb], verb == "apply")
    report("apply and undo", **counts)


@pytest.mark.parametrize("power_cut", [False, True])
def test_a_kill_among_the_writes(power_cut, launch, tmp_path):
    root, session = stored_patch(tmp_path / "project", BEFORE, CHANGES)
    original = tree(root)

    command = launch("apply", session)
    while command.process.is_alive() and not (root / "pkg0/.vouchgraph-5.tmp").exists():
        pass
    with suppress(psutil.NoSuchProcess):
        for writer in psutil.Process(command.process.pid).children() if power_cut else []:
            writer.kill()
    command.kill_after(0)
    assert launch.left() == []
    if power_cut:
        run_json("apply", session)

    files = {path: data for path, data in tree(root).items() if data is not None}
    assert files == {path: data for path, data in CHANGES.items() if data}
    assert (run_json("undo", session)[0], tree(root)) == (0, original)
