"""Records how each assertion of an unvouched test ends, and lets the test go on after one that fails."""

import os
import sys
import threading
from typing import Any

from vouchgraph_django import forgive
from vouchgraph_limit import TooSlow, limit
from vouchgraph_recorder import record

_SECONDS = float(os.environ["VOUCHGRAPH_CLAIM_SECONDS"])

if "django.db.models" in sys.modules and sys.modules["django.apps"].apps.ready:
    forgive()


class Claim:
    """With no `number`, a failure is only passed over. `whole`: the block is a test's whole body."""

    def __init__(self, number: Any = None, whole: bool = False) -> None:
        self.number, self.whole = number, whole
        self.timed = whole and threading.current_thread() is threading.main_thread()

    def __enter__(self) -> None:
        if self.timed:
            limit(_SECONDS)

    def __exit__(self, kind: Any, error: Any, _: Any) -> bool:
        if self.timed:
            limit(0)
        if kind is TooSlow and not self.whole:
            return False
        if self.number is not None:
            record("claim {}".format(self.number), "failed" if kind else "passed", _describe(kind, error))
        return True


def _describe(kind: Any, error: Any) -> str:
    try:
        return "{}: {}".format(kind.__name__, str(error)[:1000]) if kind else ""
    except Exception:
        return kind.__name__
