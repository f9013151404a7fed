"""Copies of the usual devices, for root.

Root owns /dev/null and needs no capability to change its mode, as `shutil.copy(file, os.devnull)` does.
bwrap cannot mount a device read-only, so root's commands get copies instead.
"""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..core.errors import UsageError
from .system import DEVICES


def _state_folder() -> Path:
    from ..core.home import home  # A remote machine has only the standard library.

    return home("devices")


def device_copies(where: Callable[[], Path] = _state_folder) -> dict[str, str]:
    """Map each device that this user owns to a copy, as far as the folder can hold devices."""
    copies: dict[str, str] = {}
    with suppress(OSError, UsageError):
        for device in (*DEVICES, "/dev/tty"):
            original = os.stat(device)
            if original.st_uid != os.geteuid() or os.statvfs(folder := where()).f_flag & os.ST_NODEV:
                break
            copy = folder / os.path.basename(device)
            with suppress(FileExistsError):
                os.mknod(copy, stat.S_IFCHR, original.st_rdev)
            copy.chmod(0o666)
            copies[device] = str(copy)
    return copies
