"""One item, in a worker. It may be run again, or twice at once: its session has one owner and one result."""

import os
import socket
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import UsageError, VouchError, explained
from ...core.inputs import parse_day, read_issue
from ...core.settings import load_settings
from ...core.stores import DATABASE
from ...sandbox.backends import close_sandboxes
from ...tools.repo.checkout import check_out, github_clone, holds
from ..pool import BatchPool, is_open
from ..stopping import interruptible
from ..store import UNFINISHED, Session
from .items import Item
from .variables import Variables

if TYPE_CHECKING:
    from ...agents.state import Request

# These may differ from one run of a batch to the next. Any other setting makes it another batch.
LIMITS = {"max_tokens_total", "max_cost", "price_in", "price_out", "model_timeout"}


@dataclass(frozen=True)
class Plan:
    """What all items share. `folder` is where their relative paths start."""

    batch: str
    folder: Path
    repo: Path
    repos: Path | None
    flags: dict[str, object]
    requests_per_minute: float | None
    variables: Variables

    def path(self, name: str) -> Path:
        return self.folder / os.path.expanduser(name)

    def root(self, item: Item) -> Path:
        return self.path(item.repo) if item.repo else self.repo


class Failure(NamedTuple):
    reason: str
    kind: type[VouchError]


def run_item(plan: Plan, order: tuple[Session, Item]) -> tuple[Session, Failure | None]:
    """What comes of the item is in its session. Only a fault that all items would meet is raised."""
    plan.variables.adopt()
    from ...agents.models.faults import describe
    from ..running import stop_models

    session, item = order
    if not is_open(plan.batch):
        raise UsageError(f"{socket.gethostname()} does not see this batch's sessions; set {DATABASE}")
    try:
        with interruptible(stop_models), explained(), session.owned(wait=True):
            _run(plan, session, item)
    except VouchError as error:
        return session, Failure(str(error).partition("\nTo go on")[0], type(error))
    except Exception as error:
        return session, Failure(f"{type(error).__name__}: {describe(error)}", VouchError)
    finally:
        # A worker is ended, and so never comes to what a program does on its way out.
        close_sandboxes()
    return session, None


def _run(plan: Plan, session: Session, item: Item) -> None:
    from ...agents.state import Request
    from ..copies import copy_folder, on_this_machine
    from ..running import run_owned

    begun = session.exists()
    if begun and session.result().status not in UNFINISHED:
        return
    with ExitStack() as stack:
        tree = None
        if item.issue and item.base_commit:
            tree = stack.enter_context(copy_folder(session))
            check_out(_clone(plan, item.repo, item.base_commit), item.base_commit, tree)
        if begun:
            stored = Request.model_validate_json(session.request())
            limits = load_settings(None, **plan.flags).model_dump(include=LIMITS)
            stored = stored.model_copy(update={"settings": stored.settings.model_copy(update=limits)})
            here = on_this_machine(session, stored, tree, lambda note: session.note("session", note))
            request = stack.enter_context(here)
        else:
            request = _request(plan, item, tree)
        pool = BatchPool(plan.batch, session, plan.requests_per_minute)
        pool.join()
        run_owned(session, request, pool=pool)


def _request(plan: Plan, item: Item, tree: Path | None) -> "Request":
    from .. import requests

    flags = plan.flags | item.model_dump(include={"test", "setup", "law", "python"}, exclude_none=True)
    if item.python and os.sep in item.python:
        flags["python"] = str(plan.path(item.python))
    if item.question:
        return requests.ask(item.question, load_settings(None, **flags), date=parse_day(item.date, "date"))
    if item.task and item.function:
        return requests.solve(item.task, item.function, load_settings(None, **flags))
    root = tree or plan.root(item)
    repro = plan.path(item.repro) if item.repro else None
    return requests.fix(read_issue(None, item.issue), root, load_settings(root, **flags), repro=repro)


def _clone(plan: Plan, repo: str | None, commit: str) -> Path:
    if not repo:
        return plan.repo
    if plan.repos:
        names = [repo.replace("/", "__"), repo, repo.rpartition("/")[2]]
        return next(filter(Path.is_dir, (plan.repos / name for name in names)), plan.repos / names[0])
    if plan.path(repo).is_dir():
        return plan.path(repo)
    # Only a full hash means the same in every clone.
    return plan.repo if len(commit) >= 40 and holds(plan.repo, commit) else github_clone(repo, commit)
