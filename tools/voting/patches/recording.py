"""One run of a test command, with each test's outcome."""

import importlib.util
import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ....core.errors import UsageError
from ....core.home import home
from ....core.results.base import Record
from ....sandbox.protocol import Completed
from ...repo.workspace import Workspace

GUEST = Path(__file__).parent / "guest"
PYTEST = ("-m", "pytest", "-q", "--tb=short", "--rootdir=.", "--continue-on-collection-errors")

# `unloaded`: the test's module, class or fixture failed, so the test itself never ran.
# `excluded`: a file that the project's settings keep out of its suite.
Status = Literal["passed", "skipped", "failed", "unloaded", "excluded"]

_line = TypeAdapter(tuple[str, Status, str])
_PYTEST_AND_ITS_NEEDS = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
# Where our own environment stands in for the project's, these would take several times pytest's own start.
_WITHOUT_OUR_PLUGINS = "-p no:langsmith_plugin -p no:huggingface_hub -p no:platformdirs"
_has_pytest: dict[tuple[str, str], Literal["own", "lent", "none"]] = {}


class Selection(Record):
    """Run `only` these tests or, with none named, as many as fit in `total`, and interrupt one after `each`.

    Both are seconds of processor time.
    """

    each: float
    total: float = 0
    only: list[str] = []


class SuiteRun(Record):
    statuses: dict[str, Status]
    why: dict[str, str]
    exit_code: int
    stopped: bool
    seconds: float
    output: str

    @property
    def passed(self) -> set[str]:
        return {test for test, status in self.statuses.items() if status == "passed"}

    @property
    def failed(self) -> set[str]:
        return {test for test, status in self.statuses.items() if status == "failed"}


def record(
    space: Workspace,
    argv: Sequence[str],
    seconds: float,
    selection: Selection | None = None,
    env: Mapping[str, str] | None = None,
) -> SuiteRun:
    """Run a test command. A test that is reported more than once has passed only if it always did."""
    env = {
        **(env or {}),
        "VOUCHGRAPH_REPORT": str(space.scratch / "tests.jsonl"),
        "VOUCHGRAPH_STARTUP": "vouchgraph_recorder",
        "PYTEST_PLUGINS": "vouchgraph_recorder",
        "PYTEST_ADDOPTS": "--maxfail=0 " + _WITHOUT_OUR_PLUGINS * (space.python == sys.executable),
    }
    if selection:
        env["VOUCHGRAPH_SELECTION"] = str(space.scratch / "selection.json")
        Path(env["VOUCHGRAPH_SELECTION"]).write_text(selection.model_dump_json(), "utf-8")
    imports = [GUEST, *([_lent_pytest()] if pytest_source(space) == "lent" else [])]
    done = checked(space.project.sandbox.run(space.command(argv, seconds, env=env, imports=imports)))
    statuses: dict[str, Status] = {}
    why: dict[str, str] = {}
    for line in space.portable(space.report("tests.jsonl")).splitlines():
        try:
            test, status, reason = _line.validate_python(json.loads(line))
        except (ValueError, ValidationError):
            continue
        if statuses.get(test, "passed") in ("passed", "skipped") and (
            test not in statuses or status != "passed"
        ):
            statuses[test] = status
            why |= {test: reason.encode(errors="replace").decode()} if reason else {}
    return SuiteRun(
        statuses=statuses,
        why=why,
        exit_code=done.exit_code,
        stopped=done.timed_out or done.truncated,
        seconds=done.seconds,
        output=space.portable(done.stdout[-2000:] + done.stderr[-2000:]).strip(),
    )


def checked(done: Completed) -> Completed:
    """A `--setup` that fails is the user's to mend, and says nothing of a candidate."""
    if done.exit_code == 125 and done.stderr.startswith("--setup failed:"):
        raise UsageError(done.stderr[:2000].strip())
    return done


def pytest_source(space: Workspace) -> Literal["own", "lent", "none"]:
    """A project without pytest borrows ours, where its Python is new enough for it."""
    for root in space.project.environment.import_roots:
        if Path(root, "_pytest/__init__.py").as_posix() in space.project.snapshot.entries:
            return "own"  # The project is pytest itself.
    key = space.python, space.project.sandbox.identity
    if key not in _has_pytest:
        question = (
            "import sys, importlib.util as u; print(bool(u.find_spec('pytest')), sys.version_info >= (3, 11))"
        )
        done = space.project.sandbox.run(space.command([space.python, "-I", "-c", question], 60, setup=False))
        if done.exit_code:
            raise UsageError(
                f"{space.python} does not run in the sandbox; use --python: {done.stderr[-500:]}"
            )
        own, new_enough = done.stdout.split()[-2:]
        _has_pytest[key] = "own" if own == "True" else "lent" if new_enough == "True" else "none"
    return _has_pytest[key]


def _lent_pytest() -> Path:
    folder = home("lent") / f"pytest-{version('pytest')}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            draft = home("lent", "draft")
            for name in _PYTEST_AND_ITS_NEEDS:
                spec = importlib.util.find_spec(name)
                origin = Path(spec.origin) if spec and spec.origin else None
                if origin and origin.name == "__init__.py":
                    shutil.copytree(origin.parent, draft / name, dirs_exist_ok=True)
                elif origin:
                    shutil.copy(origin, draft)
            draft.rename(folder)
    return folder
