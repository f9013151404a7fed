"""The folders under the home that can be made again."""

import shutil
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from ..core.home import home, project_key
from ..tools.repo.mirror import empty


def copy_lock(session: str) -> BaseFileLock:
    """Held while the copy is in use. A file, whichever database holds the session."""
    return FileLock(home("locks") / f"copy-{session}")


def discard_copy(session: str) -> None:
    """Remove a session's own copy of its project, and what was kept to run that copy."""
    copy = home("copies") / session
    key = project_key(copy / "project")
    for folder in (copy, home("workspaces") / key, home("cache", "tests") / key):
        remove(folder)


def remove(folder: Path) -> None:
    """Whatever permissions a project's code has set inside it."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        with suppress(OSError):
            empty(folder)
            folder.rmdir()
