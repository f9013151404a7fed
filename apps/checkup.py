"""Looks at each thing that `fix` needs, through the same code that `fix` uses. No provider is called."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ..agents.models import EMBEDDED, MemoryJournal, open_model
from ..agents.models.faults import hide_secrets
from ..core.errors import UsageError, VouchError
from ..core.home import home
from ..core.results.base import Check
from ..core.results.doctor import DoctorResult
from ..core.settings import Settings
from ..sandbox.backends import local_backends, open_sandbox
from ..sandbox.interpreter import Interpreter
from ..sandbox.protocol import Command, Completed, Sandbox
from ..tools.repo.environment import find_interpreter
from ..tools.repo.git import git, work_tree_prefix
from ..tools.typecheck.check import CHECKERS

_KEYS = {
    "google_genai": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "bedrock_converse": ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_PROFILE"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
}
_PYTHON_PROBE = (
    "import sys; sys.version_info >= (3, 6) or sys.exit('it is older than Python 3.6'); "
    "print(sys.version.split()[0])"
)


def examine(root: Path, settings: Settings) -> DoctorResult:
    checker = settings.checker or next(iter(CHECKERS))
    if checker not in CHECKERS:
        raise UsageError(f"there is no checker named {checker!r}; choose from {', '.join(CHECKERS)}")
    model = settings.model or EMBEDDED
    keys = {name: bool(os.environ.get(name)) for name in _KEYS.get(model.partition(":")[0], ())}
    chosen = _check("sandbox", lambda: open_sandbox(settings.sandbox).name)
    runnable = chosen.status == "passed"
    remote = runnable and open_sandbox(settings.sandbox).remote
    mypy = partial(_remote_mypy, settings) if remote else partial(_installed, "vouchgraph", "mypy")
    checks = [
        _check("git", partial(_git, root)),
        _check("state folder", _state),
        *(_check(name, partial(_backend, name), needed=False) for name in local_backends()),
        chosen,
        _check("python", partial(_python, root, settings, runnable=runnable)),
        _check("mypy", mypy, needed=checker == "mypy"),
        _check("pyright", partial(_installed, "vouchgraph", "pyright"), needed=checker == "pyright"),
        _check("tsc", partial(_tsc, root), needed=checker == "tsc"),
        _check(
            "local extra",
            partial(_installed, "vouchgraph[local]", "ctranslate2", "sentence-transformers"),
            needed=False,
        ),
        _check("model", partial(_model, settings, keys)),
    ]
    return DoctorResult(
        ready=all(check.status != "failed" for check in checks),
        sandbox=chosen.detail if runnable else None,
        model=hide_secrets(model),
        keys=keys,
        checks=checks,
    )


def _check(name: str, look: Callable[[], str], *, needed: bool = True) -> Check:
    try:
        return Check(name=name, status="passed", detail=look())
    except (VouchError, OSError) as error:
        return Check(name=name, status="failed" if needed else "short", detail=str(error))


def _git(root: Path) -> str:
    found = git(root, "--version").decode().strip()
    return f"{found}; the project is {'not ' if work_tree_prefix(root) is None else ''}in a repository"


def _state() -> str:
    tempfile.TemporaryFile(dir=home()).close()
    return str(home())


def _backend(name: str) -> str:
    open_sandbox(name)
    return "passes its self-check"


def _python(root: Path, settings: Settings, *, runnable: bool) -> str:
    interpreter = find_interpreter(root, settings.python)
    if not runnable:
        raise VouchError(f"{interpreter.executable} cannot be tried without a sandbox")
    sandbox = open_sandbox(settings.sandbox)
    done = _run(sandbox, interpreter, _PYTHON_PROBE)
    if done.exit_code or not done.stdout:
        reason = done.stderr.strip()[-300:] or f"it printed no version, and ended with {done.exit_code}"
        raise VouchError(f"cannot use {interpreter.executable} ({reason}); name another with --python")
    where = "in the template" if sandbox.remote else f"at {interpreter.executable}"
    return f"{done.stdout.split()[-1][:20]} {where}"


def _remote_mypy(settings: Settings) -> str:
    done = _run(open_sandbox(settings.sandbox), Interpreter.own(), "import mypy")
    if done.exit_code:
        raise VouchError("the template's Python lacks mypy; docs/sandbox.md says how to build one")
    return "in the template"


def _run(sandbox: Sandbox, python: Interpreter, code: str) -> Completed:
    with tempfile.TemporaryDirectory() as folder:
        return sandbox.run(Command([str(python.executable), "-c", code], Path(folder), python.readable))


def _installed(requirement: str, *packages: str) -> str:
    try:
        return ", ".join(f"{package} {version(package)}" for package in packages)
    except PackageNotFoundError as error:
        raise VouchError(f"{error.name} is missing: pip install '{requirement}'") from error


def _tsc(root: Path) -> str:
    program = root / "node_modules/typescript/bin/tsc"
    if not program.is_file():
        raise VouchError("not in the project's node_modules; only TypeScript projects need it")
    return str(program)


def _model(settings: Settings, keys: dict[str, bool]) -> str:
    name = hide_secrets(open_model(settings, MemoryJournal(), lambda _: None).name)
    if not settings.model:
        return f"{name}, which is built in and weak; choose a stronger one with --model or VOUCHGRAPH_MODEL"
    return "; ".join([name, *(f"{key} is {'set' if found else 'not set'}" for key, found in keys.items())])
