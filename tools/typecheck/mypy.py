"""mypy: the project's own if it is recent enough to print JSON, else ours."""

import json
import os
import posixpath
import re
import sys
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from ...core.results.base import Record
from ...core.results.typecheck import TypeIssue
from ...sandbox.interpreter import Interpreter
from ..repo.project import Project
from ..repo.snapshot import Snapshot
from ..repo.workspace import Workspace
from .checker import PYTHON, Checker, Scope, conflict, execute, failure, json_output, kept
from .config import Table, strings, tool_table
from .reach import reach
from .step import Step

_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_DRIVER = Path(__file__).parent / "guest/run_mypy.py"
_FIRST_WITH_JSON = (1, 11)

_E, _A = '"(?P<expected>.+?)"', '"(?P<actual>.+?)"'
# A few types, such as Module and overloaded function, are printed without quotes.
_BARE_E, _BARE_A = (f'(?:"(?P<{role}>.+?)"|(?P<{role}_>[^",]+?))' for role in ("expected", "actual"))
_CONFLICTS = (
    r'(?m)\ADict entry \d+ has incompatible type (?P<actual>".+?": ".+?"); '
    r'expected (?P<expected>".+?": ".+?")$',
    r"(?m)\A\w+ comprehension has incompatible type \w+\[(?P<actual>.+?)\]; "
    r"expected \w+\[(?P<expected>.+)\]$",
    rf"(?m)\A.* has incompatible (?:item )?type {_BARE_A}; expected (?:type )?{_BARE_E}$",
    rf"(?m)\A.*\((?:got|actual type|expression has type|\w+ has type|imported name has type) {_BARE_A}, "
    rf"(?:expected type|expected|base class \S+ defined the type as|.+? has type) {_BARE_E}\)$",
    rf'(?m)\AInvalid index type {_A} for ".+"; expected type {_E}$',
    rf"(?m)\AReturn type {_A} of \S+ incompatible with return type {_E} in supertype",
    rf"(?m)\AArgument \d+ of .* supertype defines the argument type as {_E}$",
    rf"(?m)\AReturning (?P<actual>Any) from function declared to return {_E}$",
    rf"(?m)\AExpression is of type {_A}, not {_E}$",
    rf"(?m)\AType argument {_A} of \S+ must be a subtype of {_E}$",
    r"(?m)\ASignature of .*\n\s*Superclass:\n\s*(?:@.*\n\s*)*(?P<expected>.+)"
    r"\n\s*Subclass:\n\s*(?:@.*\n\s*)*(?P<actual>.+)",
    rf'\AItem ".+?" of {_A} has no attribute',
    rf"\A(?:Value of type )?{_A} (?:has no attribute|is not indexable|not callable)",
    rf"(?m)\AValue of type variable .* cannot be {_A}$",
)


class _Error(Record):
    file: str
    line: int
    message: str
    code: str | None
    column: int = 0
    hint: str | None = None


_errors = TypeAdapter(list[_Error])


def _settings(snapshot: Snapshot) -> tuple[str, Table]:
    """The file that mypy would read, or "", and its main section."""
    for path in _FILES:
        table = tool_table(snapshot, path, "mypy")
        if table is not None or (path.endswith(".ini") and path in snapshot.entries):
            return path, table or {}
    return "", {}


def _plugins(snapshot: Snapshot) -> list[str]:
    listed = ",".join(strings(_settings(snapshot)[1].get("plugins")))
    return [name.strip().partition(":")[0] for name in listed.split(",") if name.strip()]


def _is_setting(snapshot: Snapshot, path: str) -> bool:
    """A plugin that the project holds decides what is an error, as its settings do."""
    if path.endswith(".gitignore"):
        return "exclude_gitignore" in _settings(snapshot)[1]
    return path in _FILES or any(
        f"/{path}".endswith(
            f"/{posixpath.normpath(name)}" if name.endswith(".py") else f"/{name.replace('.', '/')}.py"
        )
        for name in _plugins(snapshot)
    )


def _installed(project: Project) -> Path | None:
    for site in project.environment.interpreter.site_packages:
        for record in site.glob("mypy-*.dist-info"):
            if tuple(map(int, re.findall(r"\d+", record.name)[:2])) >= _FIRST_WITH_JSON:
                return site / "mypy/__init__.py"
    return None


def _program(project: Project) -> Path:
    return _installed(project) or Path(str(files("mypy") / "__init__.py"))


def _scope(step: Step) -> Scope:
    if _plugins(step.snapshot):
        return None
    return reach(step, "attributes" if _settings(step.snapshot)[0] else "declared")


def _run(space: Workspace, scope: Scope) -> list[TypeIssue]:
    project, environment = space.project, space.project.environment
    config, table = _settings(project.snapshot)
    roots = environment.import_roots
    job = {
        "config": config,
        "has_version": "python_version" in table,
        "roots": roots,
        "compiled": _compiled_modules(project),
        "scope": None if scope is None else [path for path in scope if (space.path / path).exists()],
    }
    (space.scratch / "job.json").write_text(json.dumps(job))
    python = space.python if _installed(project) else sys.executable
    # `packages` and `modules` are looked up by name, as if the project were installed.
    env = {"MYPYPATH": os.pathsep.join(roots)} if table.keys() & {"packages", "modules"} else {}
    argv = [python, "-I", _DRIVER, space.scratch / "job.json", space.python, kept(space, "mypy")]
    done = execute(space, "mypy", argv, [_DRIVER, *Interpreter.own().readable], env)
    if done.exit_code:
        raise failure(space, "mypy", done.stdout + done.stderr)
    try:
        return read_errors(done.stdout)
    except ValueError as error:
        raise failure(space, "mypy", done.stdout + done.stderr) from error


def _compiled_modules(project: Project) -> list[str]:
    """mypy cannot read a built extension, and would call it missing."""
    return [
        path.removeprefix(f"{root}/").partition(".")[0].replace("/", ".")
        for path in project.environment.products
        for root in project.environment.import_roots
        if path.endswith(".so")
    ]


def read_errors(output: str) -> list[TypeIssue]:
    """Read the driver's last line, a list of what `mypy -O json` prints. Raises `ValueError` otherwise."""
    issues: list[TypeIssue] = []
    for error in _errors.validate_python(json_output(output.rstrip().rpartition("\n")[2])):
        message = "\n".join(filter(None, [error.message, error.hint]))
        expected, actual = read_types(message)
        issues.append(
            TypeIssue(
                path=error.file,
                line=max(error.line, 1),
                column=max(error.column, 0) + 1,
                code=error.code or "misc",
                message=message,
                expected=expected,
                actual=actual,
            )
        )
    return issues


def read_types(message: str) -> tuple[str | None, str | None]:
    """The expected and the actual type, where the message names them."""
    expected, actual = conflict(_CONFLICTS, message)
    if expected and actual and message.startswith("Dict entry"):
        expected, actual = (pair[1:-1].replace('": "', ": ") for pair in (expected, actual))
    return expected, actual


MYPY = Checker(
    "mypy",
    PYTHON,
    configured=lambda snapshot: bool(_settings(snapshot)[0]),
    is_setting=_is_setting,
    program=_program,
    scope=_scope,
    run=_run,
    demands=("import-untyped", "var-annotated"),
)
