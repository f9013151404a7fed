"""One run of some of the project's tests, by the project's own runner."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from filelock import FileLock

from ....core.home import home, project_key
from ...repo.project import Project
from ...repo.snapshot import Changes, digest, signature
from ...repo.testing import runner_folder
from ...repo.workspace import Workspace, workspace
from .reach import unittest_names
from .recording import PYTEST, Selection, SuiteRun, pytest_source, record

COMMAND = "the test command"


@dataclass(frozen=True)
class Stage:
    """The tests in `files`, or with `rest` all the others."""

    files: Sequence[str] = ()
    rest: bool = False
    selection: Selection | None = None

    def argv(self, space: Workspace) -> list[str]:
        project = space.project
        labels = [] if self.rest else [path.removesuffix(".py").replace("/", ".") for path in self.files]
        if runner_folder(project.snapshot):
            labels = [label.removeprefix("tests.") for label in labels]
            return [space.python, "tests/runtests.py", "--parallel=1", "--noinput", *labels]
        sites = project.environment.interpreter.site_packages
        managed = b"django" in (project.snapshot.read("manage.py") or b"").lower()
        if managed and not any((site / "pytest_django").exists() for site in sites):
            return [space.python, "manage.py", "test", "--noinput", *labels]
        if pytest_source(space) == "none":
            return [space.python, "-m", "unittest", *labels]
        return [
            space.python,
            *PYTEST,
            # Rewriting a large file's assertions and printing tracebacks can take longer than its tests.
            *(["--assert=plain", "--tb=line"] if self.selection else []),
            *(f"--ignore={path}" if self.rest else f"./{path}" for path in self.files),
        ]


def run_stage(project: Project, stage: Stage, changes: Changes, seconds: float) -> SuiteRun:
    """The user's `--test` command stands for any stage."""
    command = project.settings.test
    with workspace(project, changes) as space:
        argv = ["/bin/sh", "-c", command] if command else stage.argv(space)
        env = {} if command else {"VOUCHGRAPH_ALSO": json.dumps(unittest_names(project.snapshot))}
        run = record(space, argv, seconds, stage.selection, env)
        if not changes:
            space.keep_bytecode()
    # A command can fail in ways that no single test shows, and only Python's tests are seen one by one.
    if command and not run.stopped:
        status = "failed" if run.exit_code else "passed"
        return run.model_copy(update={"statuses": run.statuses | {COMMAND: status}})
    return run


def run_unpatched(project: Project, stage: Stage) -> SuiteRun:
    """Cached until the files, the installed packages or a setting that bears on the run changes."""
    environment, settings = project.environment, project.settings
    outside = [*environment.interpreter.site_packages, *(project.root / p for p in environment.products)]
    outside += [project.root / path for path in environment.linked]
    stamps = [signature(path.stat()) for path in outside if path.exists()]
    key = [project.snapshot.id, str(environment.interpreter.executable), stamps, project.sandbox.identity]
    key += [repr(stage), settings.test, settings.setup, settings.test_timeout, version("vouchgraph")]
    file = home("cache", "tests", project_key(project.root)) / digest(json.dumps(key).encode())
    with FileLock(f"{file}.lock"):
        if not file.exists():
            draft = file.with_suffix(".new")
            draft.write_text(run_stage(project, stage, {}, settings.test_timeout).model_dump_json(), "utf-8")
            draft.replace(file)
        return SuiteRun.model_validate_json(file.read_bytes())
