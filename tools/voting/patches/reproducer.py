"""A program that fails while the bug is there."""

import ast
import re
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from ....core.errors import UsageError
from ....core.inputs import read_text
from ....core.results.base import Record
from ....core.syntax import syntax_tree
from ...repo.project import Project
from ...repo.snapshot import Changes
from ...repo.source import parse_python
from ...repo.workspace import Workspace, workspace
from .recording import GUEST, PYTEST, checked, pytest_source, record

_SECONDS = 120
_MISTAKES = (
    "ImportError",
    "ModuleNotFoundError",
    "NameError",
    "SyntaxError",
    "ImproperlyConfigured",
    "crashed",
)
_ending = TypeAdapter(tuple[str, bool])


class Reproducer(Record):
    """`origin`: given by the user, taken from a call that the issue quotes, or written by a model."""

    origin: Literal["user", "issue", "model"]
    source: str
    path: str = "vouchgraph_repro.py"


class Attempt(Record):
    """`error` is empty for a pass; else an exception's name, `timeout` or `crashed`."""

    error: str
    in_project: bool = False
    output: str = ""
    failing: list[str] = []
    seconds: float = 0


def read_reproducer(file: Path, root: Path) -> Reproducer:
    """The user's file. One inside the project runs in its place, beside its conftest.py."""
    source = read_python(file)
    place = file.resolve()
    if place.is_relative_to(root.resolve()) and place.suffix == ".py":
        return Reproducer(origin="user", source=source, path=place.relative_to(root.resolve()).as_posix())
    return Reproducer(origin="user", source=source)


def read_python(file: Path) -> str:
    source = read_text(file)
    try:
        syntax_tree(source)
    except SyntaxError as error:
        raise UsageError(f"{file} is not valid Python: line {error.lineno}: {error.msg}") from error
    return source


def attempt(
    project: Project, reproducer: Reproducer, changes: Changes, unpatched: Attempt | None = None
) -> Attempt:
    """Run the reproducer. Given how it failed on the `unpatched` code, those very tests must now pass."""
    seconds = min(_SECONDS, project.settings.test_timeout)
    if unpatched and unpatched.error != "timeout":
        seconds = min(seconds, 20 + 10 * unpatched.seconds)
    with workspace(project, {**changes, reproducer.path: reproducer.source.encode()}) as space:
        if _is_test_file(reproducer.source):
            return _run_tests(space, reproducer.path, seconds, unpatched.failing if unpatched else [])
        return _run_script(space, reproducer.path, seconds)


def vet(project: Project, reproducer: Reproducer, issue: str) -> tuple[Attempt, str | None]:
    """Return how it ends on the unpatched code, and why it proves nothing, if so."""
    first = attempt(project, reproducer, {})
    if not first.error:
        return first, "it passes on the unpatched code"
    if reproducer.origin == "model":
        if not _asserts_behaviour(reproducer.source):
            return first, "it asserts no behaviour"
        if not _is_the_issues_failure(first, issue):
            return first, f"it fails with {first.error}, which is not what the issue reports"
    if not attempt(project, reproducer, {}).error:
        return first, "it fails only sometimes on the unpatched code"
    return first, None


def _run_script(space: Workspace, path: str, seconds: float) -> Attempt:
    argv = [
        space.python,
        str(GUEST / "vouchgraph_script.py"),
        str(space.path / path),
        str(space.scratch / "end"),
    ]
    done = checked(space.project.sandbox.run(space.command(argv, seconds, readable=[GUEST])))
    try:
        error, in_project = _ending.validate_json(space.report("end"))
    except ValidationError:
        error, in_project = "crashed", False
    error = "timeout" if done.timed_out else error or ("crashed" if done.exit_code else "")
    output = space.portable(done.stdout[-1500:] + done.stderr[-2500:]).strip()
    return Attempt(error=error, in_project=in_project, output=output, seconds=done.seconds)


def _run_tests(space: Workspace, path: str, seconds: float, must_pass: list[str]) -> Attempt:
    runner = ("-m", "unittest") if pytest_source(space) == "none" else PYTEST
    run = record(space, [space.python, *runner, path], seconds)
    failing = [test for test, status in run.statuses.items() if status == "failed"]
    error = ""
    if run.stopped:
        error = "timeout"
    elif reasons := [why for test, why in run.why.items() if run.statuses[test] != "skipped"]:
        named = re.findall(r"^(?:E +)?(?:\w+\.)*(\w+(?:Error|Exception))\b", reasons[0], re.M)
        error = named[-1] if named else "AssertionError"
    elif set(run.statuses.values()) != {"passed"} and (
        not run.passed or not run.passed.issuperset(must_pass)
    ):
        error = "skipped" if run.statuses else "crashed"
    elif run.exit_code or not run.passed.issuperset(must_pass):
        error = "crashed"
    return Attempt(error=error, output=run.output, failing=failing, seconds=run.seconds)


def _is_test_file(source: str) -> bool:
    """It defines tests and leaves calling them to a runner."""
    body = (parse_python(source) or ast.Module([], [])).body
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    tests = {
        node.name
        for node in body
        if isinstance(node, definitions)
        and any(getattr(inner, "name", "").startswith("test") for inner in (node, *node.body))
    }
    used = {
        name.id
        for node in body
        if not isinstance(node, definitions)
        for name in ast.walk(node)
        if isinstance(name, ast.Name)
    }
    return bool(tests - used)


def _asserts_behaviour(source: str) -> bool:
    for node in ast.walk(parse_python(source) or ast.Module([], [])):
        if isinstance(node, ast.Assert) and not re.match(
            r"(hasattr|callable)\(|True$", ast.unparse(node.test)
        ):
            return True
        if isinstance(node, ast.Raise) or getattr(node, "attr", "").startswith(("assert", "raises")):
            return True
    return False


def _is_the_issues_failure(failure: Attempt, issue: str) -> bool:
    if failure.error == "timeout":
        return bool(
            re.search(r"hang|forever|infinite|endless|never (end|return|finish|term)|slow", issue, re.I)
        )
    if failure.error == "AssertionError" or failure.error in issue:
        return True
    # A feature that is asked for by name is missing by that name.
    missing = re.findall(r"(?:import name|no attribute|keyword argument) '(\w+)'", failure.output[-400:])
    return any(name in issue for name in missing) or (failure.in_project and failure.error not in _MISTAKES)
