import os
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from support.working import refuse, stubborn
from vouchgraph.core.errors import CheckerError, UsageError, VouchError
from vouchgraph.graphs import workers
from vouchgraph.graphs.workers import CancelledError, Worker


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)


def test_an_error_keeps_its_kind_and_the_users_folder_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    worker = Worker("a")

    worker.start(partial(refuse, "broken"))
    worker.wait()

    with pytest.raises(CheckerError, match="broken") as caught:
        worker.outcome()
    assert (caught.value.fields, worker.stop()) == ({"session": "s"}, False)


def test_work_that_ignores_the_signal_is_killed_with_its_children(monkeypatch):
    monkeypatch.setattr(workers, "_GRACE_SECONDS", 0.1)
    worker = Worker("a")
    worker.start(stubborn)
    worker.wait(until=worker.progress)
    child = psutil.Process(int(worker.progress()))
    with pytest.raises(UsageError, match="in use"):
        worker.start(stubborn)

    assert Worker("a").stop()

    assert not worker.alive()
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
    with pytest.raises(CancelledError):
        worker.outcome()


def test_a_process_id_that_was_used_again_is_left_alone_and_old_folders_go():
    worker = Worker("old")
    worker.keep(1)
    folder = Path(os.environ["VOUCHGRAPH_HOME"], "workers/old")
    (folder / "outcome").unlink()
    (folder / "pid").write_text(str(os.getpid()))

    assert not worker.stop()
    with pytest.raises(VouchError, match="without a result"):
        worker.outcome()

    os.utime(folder, (0, time.time() - 8 * 86400))
    Worker("new").start(partial(refuse, ""))
    Worker("new").wait()
    assert not worker.exists()
