"""The commands that start a session, and so call a model.

With `background`, each returns as soon as the session runs in a process of its own.
"""

from __future__ import annotations

import datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import UsageError
from . import requests, stored
from .given import File, Folder, Issue, OnProgress, lines

if TYPE_CHECKING:
    from ...agents.state import Request
    from ...core.results.batch import BatchResult
    from ...core.results.session import SessionResult


def fix(
    issue: Issue,
    repo: Folder = ".",
    *,
    repro: File | None = None,
    apply: bool = False,
    background: bool = False,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> SessionResult:
    """Turn an issue into a patch, with the evidence for it. With `apply`, a verified patch is written."""
    return _run(requests.fix(issue, repo, repro, settings), background, on_progress, apply=apply)


def solve(
    task: File,
    function: str,
    *,
    background: bool = False,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> SessionResult:
    """Write a function for a task, with the evidence for it."""
    return _run(requests.solve(task, function, settings), background, on_progress)


def ask(
    question: str,
    law: str,
    *,
    date: datetime.date | str | None = None,
    background: bool = False,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> SessionResult:
    """Answer a legal question, and check each citation in the answer."""
    return _run(requests.ask(question, law, date, settings), background, on_progress)


def repair(
    repo: Folder = ".",
    *,
    apply: bool = False,
    background: bool = False,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> SessionResult:
    """Repair a project's type errors, as `typecheck --fix` does."""
    return _run(requests.repair(repo, settings), background, on_progress, apply=apply)


def batch(
    file: str | PathLike[str],
    *,
    output: str | PathLike[str] | None = None,
    repo: Folder = ".",
    repos: Folder | None = None,
    name: str = "",
    jobs: int | None = None,
    ray: str | None = None,
    requests_per_minute: float | None = None,
    on_progress: OnProgress | None = None,
    **settings: object,
) -> BatchResult:
    """Run each item of `file` that has no result yet. The caps are for the whole batch."""
    from ...graphs.batch.run import run_batch

    return run_batch(
        Path(file),
        output=Path(output) if output else None,
        repo=Path(repo),
        repos=Path(repos) if repos else None,
        name=name,
        jobs=jobs,
        ray=ray,
        requests_per_minute=requests_per_minute,
        progress=lines("batch", on_progress),
        **settings,
    )


def _run(
    request: Request, background: bool, on_progress: OnProgress | None, *, apply: bool = False
) -> SessionResult:
    from ...graphs import running

    if background and apply:
        raise UsageError("a session in the background applies nothing; call `apply` when it has ended")
    if background:
        return stored.resume(running.create(request).id, background=True)
    result = running.start(request, on_progress)
    if apply and result.verdict == "verified" and result.patch:
        stored.apply(result.session)
        return stored.show(result.session)
    return result
