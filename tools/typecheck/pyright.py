"""pyright: the project's own if it has one, else ours."""

import os
import re
from pathlib import Path

from pydantic import AliasPath, Field

from ...core.errors import CheckerError
from ...core.results.base import Record
from ...core.results.typecheck import TypeIssue
from ..repo.project import Project
from ..repo.snapshot import Snapshot
from ..repo.workspace import Workspace
from .checker import PYTHON, Checker, Scope, conflict, execute, failure, json_output, kept
from .config import Table, beside, read_table, strings, tool_table
from .node import find_node, in_node_modules, inside, installation, package_folder
from .reach import reach
from .step import Step

_FILES = ("pyrightconfig.json", "pyproject.toml")
_MOST_ARGUMENTS = 2000
# With Node's own small nursery, much of a run goes to collecting garbage.
_HEAP = ("--min-semi-space-size=64", "--max-semi-space-size=64")
# After these complaints pyright goes on, with settings that the project did not mean. Rules come and go.
_BAD_SETTINGS = re.compile(r'(?m)^\s*(Config (?!contains unrecognized setting "report)|Pyproject file parse)')

_E, _A = '"(?P<expected>.+?)"', '"(?P<actual>.+?)"'
_CONFLICTS = (
    rf'(?m)\A(?:Argument|Expression) of type {_A} cannot be assigned to parameter (?:"\w+" )?of type {_E}'
    r'(?: in function "\w+")?$',
    rf"(?m)\A(?:Return type|Type) {_A} is not assignable to (?:declared |return |yield )?type {_E}$",
    rf'(?m)\A(?:Import symbol "\w+" has type|Expression of type) {_A},? (?:which )?is '
    rf"(?:not assignable to|incompatible with) (?:declared |return |yield )?type {_E}$",
    rf'(?m)\AFunction with declared return type {_E} must return value(?s:.*)"(?P<actual>None)"',
    rf"(?m)\A.* mismatch: expected {_E} but received {_A}$",
    rf"(?m)base (?:parameter is|method returns) type {_E}, override (?:parameter is|returns) type {_A}$",
    rf"(?m)Override type {_A} is not the same as base type {_E}$",
    # The first line names no types; the first detail that does has the outermost pair.
    rf"(?m)^\s+(?:Type )?{_A} is (?:not assignable to|incompatible with) (?:type |upper bound |protocol )?"
    rf'{_E}(?: for type variable ".*")?$',
    r'\A"\w+" is not a known attribute of "(?P<actual>None)"',
    rf'\ACannot access attribute "\w+" for class {_A}(?:\n|$)',
    rf"\AObject of type {_A} (?:is not|cannot be)",
)


class _Diagnostic(Record):
    file: str
    severity: str
    message: str
    rule: str = "syntax"
    line: int = Field(default=0, validation_alias=AliasPath("range", "start", "line"))
    character: int = Field(default=0, validation_alias=AliasPath("range", "start", "character"))


class _Report(Record):
    diagnostics: list[_Diagnostic] = Field(validation_alias="generalDiagnostics")
    analysed: int = Field(validation_alias=AliasPath("summary", "filesAnalyzed"))


def _settings(snapshot: Snapshot) -> dict[str, Table]:
    """The project's settings files, each followed by the one that it extends."""
    chain: dict[str, Table] = {}
    path = next((path for path in _FILES if path in snapshot.entries), None)
    while path and path not in chain:
        table = (
            tool_table(snapshot, path, "pyright") if path.endswith(".toml") else read_table(snapshot, path)
        )
        if table is None:
            break
        chain[path] = table
        path = next((beside(path, base) for base in strings(table.get("extends"))), None)
    return chain


def _program(project: Project) -> Path:
    sites = project.environment.interpreter.site_packages
    scripts = [
        in_node_modules(project, "pyright/index.js"),
        *(inside(site, "pyright/dist/index.js") for site in sites),
    ]
    ours = package_folder("pyright")
    script = next(filter(None, scripts), ours and ours / "dist/index.js")
    if not script or not script.is_file():
        raise CheckerError("pyright is not installed: `pip install 'pyright[nodejs]'`")
    return script.resolve()


def _scope(step: Step) -> Scope:
    scope = reach(step, "results")
    return scope if scope is None or len(scope) <= _MOST_ARGUMENTS else None


def _included(snapshot: Snapshot, paths: frozenset[str]) -> list[str]:
    """Files that are named to pyright take the place of `include`; `exclude` still holds."""
    lists = (
        [beside(path, spec) for spec in strings(table.get("include"))]
        for path, table in _settings(snapshot).items()
    )
    included = re.compile("|".join(map(_pattern, next(filter(None, lists), ["."]))))
    return sorted(path for path in paths if included.match(f"/{path}/"))


def _pattern(spec: str) -> str:
    parts = [
        "(?:/[^/]+)*?"
        if part == "**"
        else "/" + re.escape(part).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
        for part in spec.split("/")
        if part != "."
    ]
    return "".join(parts) + "/"


def _run(space: Workspace, scope: Scope) -> list[TypeIssue]:
    files: list[str] = []
    if scope is not None:
        files = [
            f"./{path}" for path in _included(space.project.snapshot, scope) if (space.path / path).exists()
        ]
        if not files:
            return []
    node, script = find_node(), _program(space.project)
    argv = [node, *_HEAP, script, "--outputjson", "--project", ".", "--pythonpath", space.python, *files]
    env = {
        "NODE_COMPILE_CACHE": str(kept(space, "pyright")),
        "PYTHONPATH": os.pathsep.join(
            str(space.path / root) for root in space.project.environment.import_roots
        ),
    }
    done = execute(space, "pyright", argv, [node, installation(script)], env)
    if done.exit_code not in (0, 1) or _BAD_SETTINGS.search(done.stderr):
        raise failure(space, "pyright", done.stderr or done.stdout)
    try:
        analysed, errors = read_report(done.stdout)
    except ValueError as error:
        raise failure(space, "pyright", done.stdout + done.stderr) from error
    if scope is None and not analysed:
        raise failure(space, "pyright", f"its settings leave no file to check. {done.stderr}")
    return errors


def read_report(output: str) -> tuple[int, list[TypeIssue]]:
    """Return how many files `--outputjson` covers, and its errors. Raises `ValueError` on other text."""
    report = _Report.model_validate(json_output(output))
    return report.analysed, [_issue(found) for found in report.diagnostics if found.severity == "error"]


def read_types(message: str) -> tuple[str | None, str | None]:
    """The expected and the actual type, where the message names them."""
    return conflict(_CONFLICTS, message)


def _issue(error: _Diagnostic) -> TypeIssue:
    message = error.message.replace("\xa0", " ")
    expected, actual = read_types(message)
    return TypeIssue(
        path=error.file,
        line=error.line + 1,
        column=error.character + 1,
        code=error.rule,
        message=message,
        expected=expected,
        actual=actual,
    )


PYRIGHT = Checker(
    "pyright",
    PYTHON,
    configured=lambda snapshot: bool(_settings(snapshot)),
    is_setting=lambda snapshot, path: path in _FILES or path in _settings(snapshot),
    program=_program,
    scope=_scope,
    run=_run,
)
