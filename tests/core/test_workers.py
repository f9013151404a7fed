import itertools
import os
import socket
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from vouchgraph.core.errors import UsageError, VouchError
from vouchgraph.core.workers import TRIES, spread


def test_results_keep_their_order_and_an_endless_input_is_drawn_as_needed():
    drawn = itertools.count()

    with closing(spread(hex, drawn, jobs=2)) as results:
        assert list(itertools.islice(results, 50)) == list(map(hex, range(50)))

    assert next(drawn) <= 50 + 8


def test_an_item_that_kills_its_worker_is_tried_again_and_spares_the_others(tmp_path):
    log = tmp_path / "tries"
    fatal = f"open({str(log)!r}, 'ab', 0).write(b'x') and __import__('os')._exit(1)"

    results = spread(eval, ["1", fatal, "3"], jobs=2, lost=lambda item: "lost")

    assert (list(results), log.read_bytes()) == ([1, "lost", 3], b"x" * TRIES)


def test_an_error_comes_back_and_no_module_of_the_current_folder_is_imported(tmp_path, monkeypatch):
    (tmp_path / "subprocess.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)

    with pytest.raises(ValueError, match="invalid literal"):
        list(spread(int, ["one"]))


def test_workers_end_with_a_parent_that_is_killed():
    job = "print(__import__('os').getpid(), flush=True) or __import__('time').sleep(600)"
    program = f"from vouchgraph.core.workers import spread; list(spread(eval, [{job!r}]))"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stderr.readline()))
        assert worker.pid not in (parent.pid, os.getpid())
        parent.kill()

        # The stream ends when the last process that holds it has.
        assert parent.stderr.read() == b""


def test_a_wrong_address_is_told_at_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(VouchError, match="no Ray cluster answers"):
            list(spread(abs, [1], ray=f"127.0.0.1:{deaf.getsockname()[1]}"))
    with pytest.raises(UsageError, match="HOST:PORT"):
        list(spread(abs, [1], ray="head"))
