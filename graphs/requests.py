"""What a user asked for, checked and made into a request that means the same from any folder later."""

from pathlib import Path
from typing import Any

from ..agents.state import Request
from ..core.errors import UsageError
from ..core.settings import Settings
from ..sandbox.backends import open_sandbox
from ..tools.repo.environment import find_interpreter
from ..tools.repo.project import open_project
from ..tools.voting.functions import check_choices
from ..tools.voting.patches.reproducer import read_reproducer
from ..tools.voting.task import read_task


def fix(issue: str, root: Path, settings: Settings, *, repro: Path | None = None) -> Request:
    """Turn an issue into a patch with its evidence. The project's folder is left as it is."""
    check_choices(settings.rule, settings.input_strategy)
    reproducer = read_reproducer(repro, root) if repro else None
    return _on_project(root, settings, job="fix", text=issue, reproducer=reproducer)


def solve(task: str, function: str, settings: Settings) -> Request:
    """Write the function that a task asks for. The task is text, or a Python stub."""
    check_choices(settings.rule, settings.input_strategy)
    if not read_task(task, function).text.strip():
        raise UsageError("the task is empty")
    open_sandbox(settings.sandbox)
    python = str(find_interpreter(Path(), settings.python).executable) if settings.python else None
    settings = settings.model_copy(update={"python": python})
    return Request(job="solve", text=task, function=function, root=str(Path.cwd()), settings=settings)


def repair(root: Path, settings: Settings) -> Request:
    """Repair a project's type errors. The project's folder is left as it is."""
    settings = settings.model_copy(update={"law": None})
    return _on_project(root, settings, job="repair", text="Repair the type errors")


def _on_project(root: Path, settings: Settings, **fields: Any) -> Request:
    """The request holds the project as it is now."""
    project = open_project(root, settings)
    if not project.snapshot.entries:
        raise UsageError(f"{project.root} has no files")
    settings = settings.model_copy(update={"python": str(project.environment.interpreter.executable)})
    return Request(
        root=str(project.root),
        settings=settings,
        snapshot=project.snapshot.id,
        prefix=project.prefix,
        **fields,
    )
