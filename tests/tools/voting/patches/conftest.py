import difflib

import pytest

from support.fixing import FILES, REPRODUCER, make_project
from support.projects import run_json, write


@pytest.fixture
def vote(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def vote(candidates, *flags, files=None, repro=REPRODUCER, probes=None):
        old = FILES | (files or {})
        root = make_project(tmp_path / "project", files)
        for name, new in candidates.items():
            lines = [
                line
                for path, text in (new if isinstance(new, dict) else {"calc.py": new}).items()
                for line in difflib.unified_diff(
                    old.get(path, "").splitlines(True),
                    text.splitlines(True),
                    f"a/{path}" if path in old else "/dev/null",
                    f"b/{path}",
                )
            ]
            write(tmp_path, {f"{name}.diff": "".join(lines) or "not a diff"})
        for flag, source in (("repro", repro), ("probes", probes)):
            flags += (f"--{flag}", write(tmp_path, {f"{flag}.py": source}) / f"{flag}.py") if source else ()
        return run_json("vote", *(f"{name}.diff" for name in candidates), "--repo", root, *flags)[1]

    return vote
