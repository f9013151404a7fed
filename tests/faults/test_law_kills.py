"""`law import`, killed at random moments and on a full disk: the store has all of the import, or none."""

import random
import shutil
from collections import Counter

import pytest

from support.disks import small_disk
from support.kills import report, size
from support.law import ACT, decision, import_rows, provisions, write_rows
from vouchgraph.tools.law.importer import import_paths
from vouchgraph.tools.law.store import open_store
from vouchgraph.tools.law.store.reader import store_folder

TABLES = ("acts", "lives", "provision_terms", "decisions", "cases", "counts", "pairs", "terms")


def contents():
    """A digest of every file that the manifest names."""
    with open_store("kr", bundled=False) as store:
        docs = [doc for (doc,) in store.rows(f"SELECT doc FROM {store.table('decisions')}")]
        return [
            store.rows(f"SELECT sum(hash(t)) FROM {store.table(name)} t") for name in TABLES
        ], store.edges(docs)


class Import:
    """One that changes the book, replaces decisions and adds more."""

    def __init__(self, folder):
        import_rows(folder, "kr", [*provisions(), *map(decision, range(50))])
        self.before, self._saved = contents(), shutil.copytree(store_folder("kr"), folder / "saved")
        rows = [*provisions(), {"act": ACT, "article": "4"}, *(decision(n, "2") for n in range(25, 400))]
        self.file = write_rows(folder / "more.jsonl", rows)
        self.arguments = ("law", "import", "--law", "kr", self.file)
        import_paths("kr", [self.file])
        self.after = contents()
        assert self.after != self.before

    def rewind(self):
        shutil.rmtree(store_folder("kr"))
        shutil.copytree(self._saved, store_folder("kr"), dirs_exist_ok=True)


@pytest.fixture
def job(tmp_path):
    return Import(tmp_path)


def test_kills(launch, job):
    rng, counts = random.Random(1), Counter()
    job.rewind()
    seconds = launch(*job.arguments).finish().seconds
    job.rewind()
    while counts["kills"] < size(2):
        command = launch(*job.arguments)
        killed, state = command.kill_after(rng.uniform(0, seconds)), contents()
        assert launch.left() == []
        assert state in (job.before, job.after) if killed else (command.status, state) == (0, job.after)
        if killed:
            writing = any(store_folder("kr").glob("staging/*-*"))
            counts.update(
                ["kills", "after" if state == job.after else "while writing" if writing else "before"]
            )
        else:
            seconds = command.seconds
        # Otherwise the next import starts among what the killed one left.
        if state == job.after:
            job.rewind()
    assert launch(*job.arguments).finish().status == 0
    assert contents() == job.after
    assert not (store_folder("kr") / "staging").exists()
    report("law import", **counts)


def test_a_kill_between_the_new_files_and_the_manifest(job):
    """The moment is too short for a random kill to meet."""
    job.rewind()
    manifest = store_folder("kr") / "manifest.json"
    earlier = manifest.read_bytes()
    import_paths("kr", [job.file])
    manifest.write_bytes(earlier)
    assert contents() == job.before
    import_paths("kr", [job.file])
    assert contents() == job.after


def test_a_full_disk(launch, job, tmp_path, monkeypatch):
    rng, counts = random.Random(1), Counter()
    with small_disk(tmp_path / "disk", 4) as disk:
        monkeypatch.setenv("VOUCHGRAPH_HOME", str(disk.path))
        for number in range(size(2)):
            job.rewind()
            disk.fill(leaving=number and rng.randrange(300_000))
            command = launch(*job.arguments).finish()
            if command.status:
                assert (command.status, contents()) == (3, job.before)
                assert "no space left" in command.json["error"].lower()
                assert not (store_folder("kr") / "staging").exists()
            else:
                assert contents() == job.after
            counts[(command.status and "refused") or "fitted"] += 1
            disk.make_room()
        assert launch(*job.arguments).finish().status == 0
        assert (contents(), counts["refused"] > 0) == (job.after, True)
    report("law import on a full disk", **counts)
