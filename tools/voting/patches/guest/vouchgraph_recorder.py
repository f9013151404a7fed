"""Appends a line per finished test to a report: a pytest plugin, and a hook for runners built on unittest."""

import json
import os
import traceback
import unittest
from typing import Any, Callable

_report = os.open(os.environ["VOUCHGRAPH_REPORT"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
# A suite that a test starts is that test's business.
_nested = "PYTEST_CURRENT_TEST" in os.environ
_write, _dumps = os.write, json.dumps
_depth = [0]


def _record(test: str, status: str, why: str = "") -> None:
    if not _nested and _depth[0] <= 1:
        _write(_report, (_dumps([test, status, why.strip()[-1500:]]) + "\n").encode())


def pytest_configure() -> None:
    _depth[0] += 1


def pytest_unconfigure() -> None:
    _depth[0] -= 1


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _record(report.nodeid, "unloaded", str(report.longrepr))


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        _record(report.nodeid, "failed" if report.when == "call" else "unloaded", str(report.longrepr))
    elif report.skipped:
        _record(report.nodeid, "skipped")
    elif report.when == "call" and not hasattr(report, "context"):  # A subtest's report has a context.
        _record(report.nodeid, "passed")


def _watch(method: str, status: str) -> None:
    original: Callable[..., None] = getattr(unittest.TestResult, method)

    def watched(self: Any, test: Any, *args: Any) -> None:
        error = args[-1] if status == "failed" else None
        if _depth[0] == 0 and (error or status != "failed"):
            # unittest stands in for a module or class that it could not set up.
            stand_in = type(test).__module__.startswith("unittest.")
            why = "".join(traceback.format_exception(*error)) if error else ""
            _record(test.id(), "unloaded" if error and stand_in else status, why)
        original(self, test, *args)

    setattr(unittest.TestResult, method, watched)


_watch("addSuccess", "passed")
_watch("addSkip", "skipped")
_watch("addFailure", "failed")
_watch("addError", "failed")
_watch("addSubTest", "failed")
