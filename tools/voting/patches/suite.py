"""The project's own tests, before and after a change."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ....core.home import home, project_key
from ....core.results.base import Record
from ...repo.project import Project
from ...repo.snapshot import Changes, digest, signature
from ...repo.workspace import Workspace, workspace
from .reach import suite_files, tests_reaching
from .recording import PYTEST, SuiteRun, pytest_source, record

COMMAND = "the test command"

# What a test says when the sandbox, or a package that is not installed, kept it from its subject.
_BLOCKED = re.compile(
    r"PermissionError|Operation not permitted|Permission denied|Read-only file system|Network is unreachable"
    r"|gaierror|name resolution|Name or service not known|Connection refused|ConnectionError|URLError"
    r"|ModuleNotFoundError|MemoryError|FileNotFoundError: [^\n]*'/"
)
_OTHER_TESTS = re.compile(
    r"\.(test|spec)\.[cm]?[jt]sx?$|(^|/)(tests?|__tests__)/.*\.([cm]?[jt]sx?|sh|bats|rs)$"
)


class SuiteReport(Record):
    """`kept` passed before and after. `blocked` could not run. `unfinished`: time ran out."""

    kept: int = 0
    fixed: list[str] = []
    broken: list[str] = []
    blocked: list[str] = []
    unfinished: bool = False

    def __add__(self, other: "SuiteReport") -> "SuiteReport":
        return SuiteReport(
            kept=self.kept + other.kept,
            fixed=sorted({*self.fixed, *other.fixed}),
            broken=sorted({*self.broken, *other.broken}),
            blocked=sorted({*self.blocked, *other.blocked}),
            unfinished=self.unfinished or other.unfinished,
        )


@dataclass(frozen=True)
class _Stage:
    """The tests in `files`, or with `rest` all the others."""

    files: Sequence[str] = ()
    rest: bool = False

    def argv(self, space: Workspace) -> list[str]:
        project = space.project
        if project.settings.test:
            return ["/bin/sh", "-c", project.settings.test]
        labels = [] if self.rest else [path.removesuffix(".py").replace("/", ".") for path in self.files]
        if b"django" in (project.snapshot.read("tests/runtests.py") or b""):
            labels = [label.removeprefix("tests.") for label in labels if label.startswith("tests.")]
            return [space.python, "tests/runtests.py", "--parallel=1", "--noinput", *labels]
        sites = project.environment.interpreter.site_packages
        if "manage.py" in project.snapshot.entries and not any((s / "pytest_django").exists() for s in sites):
            return [space.python, "manage.py", "test", "--noinput", *labels]
        if pytest_source(space) == "none":
            return [space.python, "-m", "unittest", *labels]
        return [
            space.python,
            *PYTEST,
            *(f"--ignore={path}" if self.rest else f"./{path}" for path in self.files),
        ]


def run_closest(project: Project, changes: Changes) -> SuiteReport:
    """Run the tests that reach the change, or the user's `--test` command."""
    files = [] if project.settings.test else tests_reaching(project.snapshot, changes)
    if not files and not project.settings.test:
        return SuiteReport()
    stage = _Stage(files)
    before = _unpatched(project, stage)
    patience = min(project.settings.test_timeout, 20 + 10 * before.seconds)
    return _compare(project, stage, before, _run(project, stage, changes, patience), required=True)


def run_rest(project: Project, changes: Changes) -> SuiteReport:
    """Run all other tests, as far as `--test-timeout` allows."""
    if project.settings.test:
        return SuiteReport()
    if others := [path for path in changes if not path.endswith(".py")]:
        foreign = [path for path in project.snapshot.entries if _OTHER_TESTS.search(path)]
        if foreign and {Path(path).suffix for path in others} & {Path(path).suffix for path in foreign}:
            return SuiteReport(blocked=[f"{foreign[0]} (name the command that runs it with --test)"])
    stage = _Stage(tests_reaching(project.snapshot, changes), rest=True)
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(_unpatched, project, stage)
        after = _run(project, stage, changes, project.settings.test_timeout)
    # Where no test is known to reach the change, any might.
    required = not stage.files and bool(suite_files(project.snapshot) or before.result().statuses)
    return _compare(project, stage, before.result(), after, required=required)


def run_as_delivered(project: Project, changes: Changes) -> SuiteReport:
    """With a candidate's edits to tests in place, no test may vanish or break. A pass counts for nothing."""
    known = set(suite_files(project.snapshot))
    whole = not known.issuperset(changes) and any(
        path in project.snapshot.entries for path in changes.keys() - known
    )
    stage = _Stage(rest=True) if whole else _Stage(sorted(known.intersection(changes)))
    if gone := [path for path in stage.files if changes[path] is None]:
        return SuiteReport(broken=gone)
    if not whole and not stage.files:
        return SuiteReport()
    before = _unpatched(project, stage)
    after = _run(project, stage, changes, project.settings.test_timeout)
    return SuiteReport(broken=_compare(project, stage, before, after, required=False).broken)


def _compare(
    project: Project, stage: _Stage, before: SuiteRun, after: SuiteRun, *, required: bool
) -> SuiteReport:
    lost = before.passed - after.passed
    if after.stopped and (before.stopped or before.seconds > after.seconds / 2):
        lost &= after.statuses.keys()  # The others were not reached in time, which is no fault of the change.
    if lost:
        lost &= _run(project, stage, {}, project.settings.test_timeout).passed  # Leaves out flaky tests.
    blocked: list[str] = []
    if required:
        blocked = [
            f"{test} ({_last_line(after.why.get(test, ''))})"
            for test, status in after.statuses.items()
            if test not in before.passed
            and (status == "unloaded" or (status == "failed" and _BLOCKED.search(after.why.get(test, ""))))
        ]
        subject = ", ".join(stage.files) if stage.files else project.settings.test or "the test suite"
        if before.stopped or (after.stopped and not lost):
            blocked.append(
                f"{subject} (not finished within --test-timeout {project.settings.test_timeout:g})"
            )
        elif not after.passed and not lost and not blocked:
            blocked.append(f"{subject} (no test passed: {_last_line(after.output)})")
    return SuiteReport(
        kept=len(before.passed & after.passed),
        fixed=sorted(test for test in after.passed - before.passed if test in before.statuses),
        broken=sorted(lost),
        blocked=blocked,
        unfinished=before.stopped or after.stopped,
    )


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].removeprefix("E ").strip()[:200]


def _run(project: Project, stage: _Stage, changes: Changes, seconds: float) -> SuiteRun:
    with workspace(project, changes) as space:
        run = record(space, stage.argv(space), seconds)
        if not changes:
            space.keep_bytecode()
    # A command can fail in ways that no single test shows, and only Python's tests are seen one by one.
    if project.settings.test and not run.stopped:
        status = "failed" if run.exit_code else "passed"
        return run.model_copy(update={"statuses": run.statuses | {COMMAND: status}})
    return run


def _unpatched(project: Project, stage: _Stage) -> SuiteRun:
    """Cached until the files, the installed packages or a setting that bears on the run changes."""
    environment, settings = project.environment, project.settings
    outside = [*environment.interpreter.site_packages, *(project.root / p for p in environment.products)]
    outside += [project.root / path for path in environment.linked]
    stamps = [signature(path.stat()) for path in outside if path.exists()]
    key = [project.snapshot.id, str(environment.interpreter.executable), stamps, project.sandbox.name]
    key += [repr(stage), settings.test, settings.setup, settings.test_timeout]
    file = home("cache", "tests", project_key(project.root)) / digest(json.dumps(key).encode())
    with FileLock(f"{file}.lock"):
        if not file.exists():
            draft = file.with_suffix(".new")
            draft.write_text(_run(project, stage, {}, settings.test_timeout).model_dump_json(), "utf-8")
            draft.replace(file)
        return SuiteRun.model_validate_json(file.read_bytes())
