"""Copies of the usual devices, for root.

Root owns /dev/null and needs no capability to change its mode, as `shutil.copy(file, os.devnull)` does.
bwrap cannot mount a device read-only, so root's commands get copies instead.
"""

import os
import stat
from contextlib import suppress

from ..core.errors import UsageError
from ..core.home import home

DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")


def device_copies() -> dict[str, str]:
    """Map each device that this user owns to a copy, as far as the state folder can hold devices."""
    copies: dict[str, str] = {}
    with suppress(OSError, UsageError):
        for device in (*DEVICES, "/dev/tty"):
            original = os.stat(device)
            if original.st_uid != os.geteuid() or os.statvfs(folder := home("devices")).f_flag & os.ST_NODEV:
                break
            copy = folder / os.path.basename(device)
            with suppress(FileExistsError):
                os.mknod(copy, stat.S_IFCHR, original.st_rdev)
            copy.chmod(0o666)
            copies[device] = str(copy)
    return copies
