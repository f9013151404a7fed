"""The projects that the benchmarks check, and the checkers run plainly on them."""

import json
import re
import shutil
import sys
from collections.abc import Mapping
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import NamedTuple

from ...core.errors import UsageError
from ...core.home import home
from ...core.settings import Settings
from ...tools.repo.project import Project, open_project
from ...tools.repo.snapshot import Changes
from ...tools.repo.workspace import workspace
from ...tools.typecheck.check import CHECKERS
from ...tools.typecheck.checker import execute, failure
from ...tools.typecheck.node import find_node, installation, package_folder

_TEXT = {
    "mypy": re.compile(r"^(?P<path>\S+?):(?P<line>\d+): error: (?P<message>.*)$", re.MULTILINE),
    "pyright": re.compile(
        r"^ +(?P<path>\S+?):(?P<line>\d+):\d+ - error: (?P<message>.*(?:\n  \xa0.*)*)", re.MULTILINE
    ),
    "tsc": re.compile(
        r"^(?P<path>\S+?)\((?P<line>\d+),\d+\): error TS\d+: (?P<message>.*(?:\n .*)*)", re.MULTILINE
    ),
}


class Printed(NamedTuple):
    """An error as the checker prints it for a terminal. None of the product's readers has touched it."""

    path: str
    line: int
    message: str

    @property
    def headline(self) -> str:
        return re.sub(r" \(report\w+\)$", "", self.message.partition("\n")[0])


def package_files(name: str) -> tuple[str, dict[str, bytes]]:
    """An installed Python package: its name with its version, and its source."""
    folder = package_folder(name)
    distributions = packages_distributions().get(name)
    if folder is None or not distributions:
        raise UsageError(f"the benchmark checks the package {name}; install it")
    files = {str(path.relative_to(folder.parent)): path.read_bytes() for path in sorted(folder.rglob("*.py"))}
    return f"{name} {version(distributions[0])}", files


def npm_files(folder: Path) -> tuple[str, dict[str, bytes]]:
    """An installed npm package that ships its TypeScript in `src`."""
    paths = [
        path
        for path in sorted(folder.glob("src/**/*.ts"))
        if not {"tests", "benchmarks"} & {*path.relative_to(folder).parts}
    ]
    if not paths or not (folder / "package.json").is_file():
        raise UsageError(f"{folder} is not an npm package with TypeScript in src/")
    about = json.loads((folder / "package.json").read_bytes())
    return f"{about['name']} {about['version']}", {
        str(path.relative_to(folder)): path.read_bytes() for path in paths
    }


def project_of(name: str, files: Mapping[str, bytes], checker: str) -> Project:
    root = home("evals", "typecheck") / name
    shutil.rmtree(root, ignore_errors=True)
    for path, data in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    return open_project(root, Settings(checker=checker, python=sys.executable))


def cold_run(project: Project, changes: Changes, program: Path | None = None) -> list[Printed]:
    """Check the whole project with no cache, as its user would. `program` stands in for the checker's."""
    name = str(project.settings.checker)
    node, script = find_node(), program or CHECKERS[name].program(project)
    argv: list[str | Path] = {
        "mypy": [
            sys.executable,
            *([program] if program else ["-m", "mypy"]),
            "--cache-dir=/dev/null",
            "--hide-error-codes",
            ".",
        ],
        "pyright": [node, script, "--pythonpath", sys.executable],
        # The order of a union's members depends on `--incremental`, which the product passes too.
        "tsc": [node, script, "--noEmit", "--incremental", "--pretty", "false", "--noErrorTruncation"],
    }[name]
    readable = [node, program.parent if program and name == "mypy" else installation(script)]
    with workspace(project, changes) as space:
        done = execute(space, name, argv, readable, {"PYTHONPATH": ""})
        if done.exit_code not in (0, 2 if name == "tsc" else 1):
            raise failure(space, name, done.stdout + done.stderr)
        found = _TEXT[name].finditer(space.portable(done.stdout))
    return [Printed(error["path"], int(error["line"]), error["message"]) for error in found]
