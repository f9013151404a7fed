"""From a caller's arguments to the request of a new session."""

from __future__ import annotations

import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.inputs import parse_day
from .given import File, Folder, Issue, maybe_on_disk, read_issue, read_text

if TYPE_CHECKING:
    from ...agents.state import Request


def fix(issue: Issue, repo: Folder, repro: File | None, settings: dict[str, object]) -> Request:
    from ...core.settings import load_settings
    from ...graphs import requests

    with maybe_on_disk(repro, "repro.py") as path:
        return requests.fix(read_issue(issue), Path(repo), load_settings(Path(repo), **settings), repro=path)


def solve(task: File, function: str, settings: dict[str, object]) -> Request:
    from ...core.settings import load_settings
    from ...graphs import requests

    return requests.solve(read_text(task, "task"), function, load_settings(None, **settings))


def ask(question: str, law: str, date: datetime.date | str | None, settings: dict[str, object]) -> Request:
    from ...core.settings import load_settings
    from ...graphs import requests

    return requests.ask(question, load_settings(None, law=law, **settings), date=parse_day(date, "--date"))


def repair(repo: Folder, settings: dict[str, object]) -> Request:
    from ...core.settings import load_settings
    from ...graphs import requests

    return requests.repair(Path(repo), load_settings(Path(repo), **settings))
