"""Appends a line per finished test to a report: a pytest plugin, and a hook for runners built on unittest.

It is imported before pytest starts, so: PYTEST_DONT_REWRITE
"""

import json
import os
import pathlib
import re
import time
import traceback
import unittest
from typing import Any, Callable, Dict, List

from vouchgraph_limit import limit

_report = os.open(os.environ["VOUCHGRAPH_REPORT"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
# A suite that a test starts is that test's business.
_nested = "PYTEST_CURRENT_TEST" in os.environ
_write, _dumps = os.write, json.dumps
_depth = [0]
_selection: Dict[str, Any] = {}
if "VOUCHGRAPH_SELECTION" in os.environ:
    # Taken out, so that it does not reach the processes that a test starts.
    with open(os.environ.pop("VOUCHGRAPH_SELECTION"), encoding="utf-8") as _stream:
        _selection = json.load(_stream)
_only = set(_selection.get("only", ()))
# Set where we, and not the user, choose the files: names of test files that pytest would not look for.
_also = os.environ.pop("VOUCHGRAPH_ALSO", None)
_starts: List[float] = []
_clock = time.process_time


def record(test: str, status: str, why: str = "") -> None:
    if not _nested and _depth[0] <= 1:
        _write(_report, (_dumps([test, status, why.strip()[-1500:]]) + "\n").encode())


def _begin() -> None:
    _starts.append(_clock())
    limit(_selection["each"])


def _spent() -> bool:
    limit(0)
    return not _only and _clock() - _starts[0] > _selection["total"]


def pytest_collection(session: Any) -> None:
    config = session.config
    if _also is not None and _depth[0] == 1:
        for name in json.loads(_also):
            config.addinivalue_line("python_files", name)
        for argument in [one for one in config.args if one.startswith("./") and one.endswith(".py")]:
            if _is_excluded(config, pathlib.Path(argument)):
                config.args.remove(argument)
                record(argument[2:], "excluded")


def _is_excluded(config: Any, file: pathlib.Path) -> bool:
    """To name a file overrides the project's word that it is no part of the suite."""
    way = [file, *list(file.parents)[:-1]]
    roots = [pathlib.Path(root) for root in config.getini("testpaths") if os.path.exists(root) or "*" in root]
    if roots and not any(not root.parts or step.match(str(root)) for root in roots for step in way):
        return True
    ask = config.pluginmanager.hook.pytest_ignore_collect
    return any(
        ask(collection_path=step.absolute(), path=config.rootdir.join(str(step)), config=config)
        for step in way
    )


def pytest_collection_modifyitems(items: List[Any]) -> None:
    if _only and _depth[0] == 1:
        items[:] = [item for item in items if item.nodeid in _only]


def pytest_runtest_call() -> None:
    if _selection and _depth[0] == 1:
        _begin()


def pytest_runtest_makereport(item: Any) -> None:
    if _starts and _depth[0] == 1 and _spent():
        item.session.shouldstop = "the time for a sample is spent"


def pytest_configure() -> None:
    _depth[0] += 1


def pytest_unconfigure() -> None:
    _depth[0] -= 1


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        record(report.nodeid, "unloaded", str(report.longrepr))
    elif report.skipped:
        _skipped(report)


def _skipped(report: Any) -> None:
    absent = re.search(r"could not import '[\w.]+'", str(report.longrepr))
    record(report.nodeid, "skipped", absent.group() if absent else "")


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        record(report.nodeid, "failed" if report.when == "call" else "unloaded", str(report.longrepr))
    elif report.skipped:
        _skipped(report)
    elif report.when == "call" and not hasattr(report, "context"):  # A subtest's report has a context.
        record(report.nodeid, "passed")


def _watch(method: str, status: str) -> None:
    original: Callable[..., None] = getattr(unittest.TestResult, method)

    def watched(self: Any, test: Any, *args: Any) -> None:
        error = args[-1] if status == "failed" else None
        if _depth[0] == 0 and (error or status != "failed"):
            # unittest stands in for a module or class that it could not set up.
            stand_in = type(test).__module__.startswith("unittest.")
            why = "".join(traceback.format_exception(*error)) if error else ""
            record(test.id(), "unloaded" if error and stand_in else status, why)
        original(self, test, *args)

    setattr(unittest.TestResult, method, watched)


def _select() -> None:
    result, loader = unittest.TestResult, unittest.TestLoader
    start, stop, names = result.startTest, result.stopTest, loader.getTestCaseNames

    def start_test(self: Any, test: Any) -> None:
        start(self, test)
        if _depth[0] == 0:
            _begin()

    def stop_test(self: Any, test: Any) -> None:
        if _starts and _depth[0] == 0 and _spent():
            self.stop()
        stop(self, test)

    def selected(self: Any, testCaseClass: Any) -> List[str]:
        prefix = "{}.{}.".format(testCaseClass.__module__, testCaseClass.__qualname__)
        return [
            name for name in names(self, testCaseClass) if _depth[0] or not _only or prefix + name in _only
        ]

    result.startTest, result.stopTest, loader.getTestCaseNames = start_test, stop_test, selected


if _selection:
    _select()
_watch("addSuccess", "passed")
_watch("addSkip", "skipped")
_watch("addFailure", "failed")
_watch("addError", "failed")
_watch("addSubTest", "failed")
