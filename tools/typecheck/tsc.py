"""tsc, from TypeScript 5 or 7: the project's own, else the one on PATH."""

import json
import re
import shutil
from pathlib import Path

from ...core.errors import CheckerError
from ...core.results.typecheck import TypeIssue
from ..repo.project import Project
from ..repo.snapshot import Snapshot, digest
from ..repo.workspace import Workspace
from .checker import JAVASCRIPT, TYPESCRIPT, Checker, Scope, conflict, execute, failure
from .config import beside, read_table, strings
from .node import find_node, in_node_modules, inside, installation
from .syntax import parse_typescript

_SETTINGS = re.compile(r"(^|/)[tj]sconfig[^/]*\.json$")
_DEFAULTS = {
    "strict": True,
    "target": "esnext",
    "module": "preserve",
    "jsx": "preserve",
    "skipLibCheck": True,
    "allowImportingTsExtensions": True,
    "moduleDetection": "force",
}
_ERROR = re.compile(r"^(?:(\S.*?)\((\d{1,9}),(\d{1,9})\): )?error (TS\d+): (.*(?:\n +.*)*)", re.MULTILINE)
_SYNTAX = re.compile(r"TS(1\d{3}|170\d\d|80\d\d|2657|2809)")
_UNKNOWN_IMPORT = re.compile(r"TS(70\d\d|1192|2305|2306|2347|2503|2614|2694|2709|2724|2749)")
_ANYTHING = "declare const anything: any;\nexport = anything;\n"

_E, _A = "'(?P<expected>.+?)'", "'(?P<actual>.+?)'"
_END = r"(?:\.$|\. [A-Z]| with 'exact| as (?:implied|required)|: )"
_CONFLICTS = (
    rf"(?m)\A(?:Argument of type|Type) {_A} is not assignable to (?:parameter of )?type {_E}{_END}",
    rf"(?m)\AProperty '.+?' is missing in type {_A} but required in type {_E}\.$",
    rf"(?m)\AType {_A} (?:is missing the following properties from|has no properties in common with|"
    rf"is not comparable to|does not satisfy the expected) type {_E}{_END}",
    rf"(?m)\AType {_A} does not satisfy the constraint {_E}\.$",
    rf"\AConversion of type {_A} to type {_E} may be a mistake",
    # The first line names no types; the first detail that does has the outermost pair.
    rf"(?m)(?:of t|^ +T)ype {_A} is not assignable to (?:parameter of |method's 'this' of )?type {_E}{_END}",
    rf"(?m)\AObject literal may only specify known properties.* in type {_E}{_END}",
    rf"(?m)\AProperty '.+?' does not exist on type {_A}{_END}",
)


def _tops(snapshot: Snapshot) -> list[str]:
    """Each `tsconfig.json` that is not below another."""
    folders = [path[:-13] for path in snapshot.entries if f"/{path}".endswith("/tsconfig.json")]
    return [f"{a}tsconfig.json" for a in folders if not any(a != b and a.startswith(b) for b in folders)]


def _projects(snapshot: Snapshot) -> dict[str, bool]:
    """Each project after those that it refers to, and whether another refers to it."""
    ordered: dict[str, bool] = {}
    entered: set[str] = set()

    def visit(path: str) -> None:
        if path not in entered:
            entered.add(path)
            try:
                targets = [
                    beside(path, item["path"]) for item in read_table(snapshot, path).get("references", [])
                ]
            except (KeyError, TypeError) as error:
                raise CheckerError(f"cannot read the references in {path}") from error
            for target in targets:
                target = target if target.endswith(".json") else beside(f"{target}/", "tsconfig.json")
                visit(target)
                ordered[target] = True
            ordered.setdefault(path, False)

    for top in _tops(snapshot):
        visit(top)
    return ordered


def _is_setting(snapshot: Snapshot, path: str) -> bool:
    if _SETTINGS.search(path) or not path.endswith(".json"):
        return bool(_SETTINGS.search(path))
    files = list(_projects(snapshot))
    for file in files:
        bases = [
            beside(file, base).removesuffix(".json")
            for base in strings(read_table(snapshot, file).get("extends"))
        ]
        files += [f"{base}.json" for base in bases if f"{base}.json" not in files]
    return path in files


def _program(project: Project) -> Path:
    found = in_node_modules(project, "typescript/bin/tsc") or shutil.which("tsc")
    if not found:
        raise CheckerError(
            "tsc is neither in the project's node_modules nor on PATH: `npm install -D typescript`"
        )
    return Path(found).resolve()


def _run(space: Workspace, _: Scope) -> list[TypeIssue]:
    projects = _projects(space.project.snapshot)
    if not projects:
        (space.path / "tsconfig.json").write_text(json.dumps({"compilerOptions": _DEFAULTS}))
    errors: list[TypeIssue] = []
    for config, referred_to in (projects or {"tsconfig.json": False}).items():
        found = _compile(space, config, referred_to)
        # While any file has broken syntax, tsc checks no types at all.
        if all(_SYNTAX.fullmatch(error.code) for error in found) and (broken := _set_aside(space, found)):
            others = [error for error in _compile(space, config, referred_to) if error.path not in broken]
            found = [error for error in found if error.path in broken]
            found += [error for error in others if not _for_lack_of(broken, space, error)]
        # Projects that share a file each report its errors.
        known = set(errors)
        errors += [error for error in found if error not in known]
    return errors


def _set_aside(space: Workspace, errors: list[TypeIssue]) -> set[str]:
    """Replace the files that do not parse. Many other errors have a code like a syntax error's."""
    paths = {error.path for error in errors}
    broken = {path for path in paths if parse_typescript(path, _content(space, path)).has_error}
    for path in broken:
        (space.path / path).write_text("" if path.endswith(JAVASCRIPT) else _ANYTHING)
    return broken


def _for_lack_of(broken: set[str], space: Workspace, error: TypeIssue) -> bool:
    """Whether the error may come only from importing a file that was replaced."""
    if not _UNKNOWN_IMPORT.fullmatch(error.code):
        return False
    stems = {Path(path).parent.name if Path(path).stem == "index" else Path(path).stem for path in broken}
    text = _content(space, error.path).decode(errors="replace")
    return not stems.isdisjoint(re.findall(r"/([\w.-]+?)(?:\.[cm]?[jt]sx?)?[\"']", text))


def _content(space: Workspace, path: str) -> bytes:
    """The path comes from a program that the project may have supplied."""
    file = inside(space.path, path)
    return file.read_bytes() if file else b""


def _compile(space: Workspace, config: str, referred_to: bool) -> list[TypeIssue]:
    node, script = find_node(), _program(space.project)
    with script.open("rb") as stream:
        runner = [node] if b"node" in stream.readline(200) else []
    # A project that is referred to is read through the declarations that it emits.
    emit = ["--noEmitOnError", "false"] if referred_to else ["--noEmit"]
    record = space.scratch / f"{digest(ascii(config).encode())}.tsbuildinfo"
    argv = [*runner, script, "-p", f"./{config}", *emit, "--incremental", "--tsBuildInfoFile", record]
    argv += ["--pretty", "false", "--noErrorTruncation", "--locale", "en"]
    done = execute(space, "tsc", argv, [node, installation(script)])
    errors = read_errors(done.stdout)
    if done.exit_code not in (0, 1, 2) or (done.exit_code and (not errors or done.stderr.strip())):
        raise failure(space, "tsc", done.stdout + done.stderr)
    if complaints := [
        error for error in errors if not error.path or _is_setting(space.project.snapshot, error.path)
    ]:
        raise failure(
            space, "tsc", "\n".join(f"{error.path} {error.code}: {error.message}" for error in complaints)
        )
    return errors


def read_errors(output: str) -> list[TypeIssue]:
    """Read what `tsc --pretty false` prints. An error that belongs to no file has an empty path."""
    errors: list[TypeIssue] = []
    for path, line, column, code, message in _ERROR.findall(output):
        expected, actual = conflict(_CONFLICTS, message)
        errors.append(
            TypeIssue(
                path=path,
                line=int(line or 1),
                column=int(column or 1),
                code=code,
                message=message,
                expected=expected,
                actual=actual,
            )
        )
    return errors


TSC = Checker(
    "tsc",
    TYPESCRIPT,
    configured=lambda snapshot: bool(_tops(snapshot)),
    is_setting=_is_setting,
    program=_program,
    scope=lambda step: None,
    run=_run,
)
