"""A session on a machine that lacks its project's folder, or its interpreter."""

import os
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from ..agents.state import Request
from ..core.errors import UsageError
from ..core.home import home
from ..tools.repo.git import git
from ..tools.repo.mirror import mirror
from ..tools.repo.snapshot import Snapshot
from .folders import copy_lock, discard_copy
from .store import Session


@contextmanager
def copy_folder(session: Session) -> Generator[Path]:
    """An empty folder for the project of a session that this process owns, removed afterwards."""
    with copy_lock(session.id):
        discard_copy(session.id)
        try:
            yield home("copies", session.id, "project")
        finally:
            discard_copy(session.id)


@contextmanager
def on_this_machine(
    session: Session, request: Request, repo: Path | None, tell: Callable[[str], None]
) -> Generator[Request]:
    """The request with a folder and an interpreter that are here. Its files stay those that it began with."""
    python = request.settings.python
    if python and not os.access(python, os.X_OK):
        tell(f"{python} is not here, so the session goes on with another interpreter; --python names one.")
        request = request.model_copy(
            update={"settings": request.settings.model_copy(update={"python": None})}
        )
    if repo and not repo.is_dir():
        raise UsageError(f"{repo} is not a folder")
    root = repo.resolve() if repo else Path(request.root)
    # A copy that a killed process left behind may be only half there.
    usable = os.access(root, os.R_OK | os.X_OK) and (repo or not root.is_relative_to(home("copies")))
    if usable or not request.snapshot:
        yield request.model_copy(update={"root": str(root)})
        return
    tell(f"{root} is not here, so the session goes on in a copy of its files; --repo names a clone.")
    with copy_folder(session) as folder:
        mirror(folder, Snapshot.load(request.snapshot), {}, {}, {})
        # Otherwise git would look above the folder, and might find a repository that holds the home.
        git(folder, "init", "--quiet", "--template=", configured=False)
        yield request.model_copy(update={"root": str(folder)})
