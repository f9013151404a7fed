"""Where state lives: under `VOUCHGRAPH_HOME`, never in the user's repository."""

import errno
import hashlib
import os
import shutil
from pathlib import Path

from platformdirs import user_data_path

from .errors import UsageError, disk_full

_LEAST_FREE_BYTES = 4 * 2**20


def home(*parts: str) -> Path:
    """Return the state folder or a folder below it. It exists, and a new one is the user's alone."""
    root = Path(os.environ.get("VOUCHGRAPH_HOME") or user_data_path("vouchgraph")).expanduser().resolve()
    folder = root.joinpath(*parts)
    try:
        for depth in range(len(parts) + 1):
            root.joinpath(*parts[:depth]).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(root) from error
        raise UsageError(f"cannot keep state in {root} ({error.strerror}); set VOUCHGRAPH_HOME") from error
    return folder


def require_room(folder: Path) -> None:
    """Tests that fail for lack of room say nothing of the code, so what ran on a full disk is not used."""
    usage = shutil.disk_usage(folder)
    if usage.total and usage.free < _LEAST_FREE_BYTES:
        raise disk_full(folder)


def project_key(root: Path) -> str:
    """Return a stable folder name for the state that belongs to the project at `root`."""
    return hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
