"""What a user asked for, checked and made into a request that means the same from any folder later."""

import datetime
import unicodedata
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

LONGEST_QUESTION = 20_000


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


def ask(question: str, settings: Settings, *, date: datetime.date | None = None) -> Request:
    """Answer a question on the law of `settings.law`, as it stood on `date` or as it is last known."""
    if settings.law is None:
        raise UsageError("say whose law is asked about: --law ua, kr or us")
    if len(question) > LONGEST_QUESTION:
        raise UsageError(f"the question has {len(question):,} characters; the limit is {LONGEST_QUESTION:,}")
    question = unicodedata.normalize("NFC", question.encode(errors="replace").decode()).strip()
    if not any(map(str.isalpha, question)):
        raise UsageError("the question is empty")
    return Request(job="ask", text=question, date=date, root=str(Path.cwd()), settings=settings)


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
