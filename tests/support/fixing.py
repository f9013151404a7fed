"""A project with one bug, and a scripted model that fixes it."""

import itertools
import threading

from support.projects import commit, run_json
from support.providers import MODELS

BUGGY = """def clamp(value: int, low: int, high: int) -> int:
    if value < low:
        return low
    if value > high:
        return low
    return value
"""
TESTS = """from calc import clamp


def test_inside():
    assert clamp(5, 0, 9) == 5


def test_below():
    assert clamp(-1, 0, 9) == 0
"""
FILES = {"calc.py": BUGGY, "test_calc.py": TESTS}
ISSUE = "clamp gives the lower bound for values that are too high"
REPRODUCER = "from calc import clamp\n\nassert clamp(12, 0, 9) == 9\n"
PROBES = """from calc import clamp


def probe_far():
    return clamp(100, 2, 7)


def probe_negative():
    return clamp(-1, -9, -4)


def probe_keep_edge():
    return clamp(7, 2, 7)
"""
KIT = f"<reproducer>\n{REPRODUCER}</reproducer>\n<probes>\n{PROBES}</probes>"
WRONG_LINES = "    if value > high:\n        return low\n"


def edit(old, new, path="calc.py"):
    return f'<edit path="{path}">\n<old>\n{old}</old>\n<new>\n{new}</new>\n</edit>\n'


def returning(expression):
    return edit(WRONG_LINES, f"    if value > high:\n        return {expression}\n")


RIGHT = returning("high")


def model(*candidates, kit=KIT, repairs=()):
    """A script that gives the candidates in turn, then the last one again; likewise the repairs."""
    lock = threading.Lock()
    turns = {
        name: itertools.chain(replies, itertools.repeat(replies[-1]))
        for name, replies in (("candidate", candidates or [RIGHT]), ("repair", repairs or ["no idea"]))
    }

    def script(request):
        if "<probes>" in request.messages[0][1]:
            return kit
        with lock:
            return next(turns["repair" if "The type checker reports" in request.text else "candidate"])

    return script


def make_project(root, files=None):
    return commit(root, FILES | (files or {}))


def fix(root, *flags, issue=ISSUE, provider="openai"):
    return run_json("fix", "-m", issue, "--repo", root, "--model", MODELS[provider], *flags)


def check(result, name):
    return next(row for row in result["evidence"] if row["name"] == name)
