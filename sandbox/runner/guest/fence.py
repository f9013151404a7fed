"""Keeps the programs that take turns in one sandbox apart from each other, and from their parent."""

import ctypes
import os
import resource
import struct
import sys
from typing import Any, List, Optional

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_EVERY_WRITE = _WRITE_FILE | 0x3FF0 | _TRUNCATE
_SCOPE_SIGNALS = 2
_CHILD_SUBREAPER, _NO_NEW_PRIVS = 36, 38
_RESOURCE_LIMITS = [number for name, number in vars(resource).items() if name.startswith("RLIMIT_")]


class Fence:
    """A Landlock domain for each child: it cannot signal, trace or open through /proc anything outside."""

    def __init__(self, libc: Any, ruleset: int, folders: List[str]) -> None:
        self._syscall, self._ruleset, self._folders = libc.syscall, ruleset, folders
        self._clean = self._surroundings()

    def enter(self) -> None:
        if self._syscall(_RESTRICT_SELF, self._ruleset, 0):
            raise OSError("cannot enter the Landlock domain")
        os.close(self._ruleset)

    def undisturbed(self) -> bool:
        """Whether the last child left no process, file or setting that the next could meet."""
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            try:
                return self._surroundings() == self._clean
            except OSError:
                pass
        return False

    def _surroundings(self) -> List[Any]:
        return [
            [(os.stat(folder).st_mode, os.listdir(folder)) for folder in self._folders],
            [resource.getrlimit(limit) for limit in _RESOURCE_LIMITS],
            os.getpriority(os.PRIO_PROCESS, 0),
            os.sched_getaffinity(0),
            os.sched_getscheduler(0),
        ]


def build_fence(shared: bool) -> Optional[Fence]:
    """Return None before Linux 6.12. In a `shared` sandbox, children write only the folders watched here."""
    if sys.platform != "linux":
        return None
    libc = ctypes.CDLL(None)
    rules = struct.pack("QQQ", _EVERY_WRITE if shared else 0, 0, _SCOPE_SIGNALS)
    ruleset = libc.syscall(_CREATE_RULESET, rules, ctypes.c_size_t(len(rules)), 0)
    zero = ctypes.c_ulong(0)
    if ruleset < 0 or any(
        libc.prctl(flag, 1, zero, zero, zero) for flag in (_NO_NEW_PRIVS, _CHILD_SUBREAPER)
    ):
        return None
    folders = sorted({os.getcwd(), os.environ["TMPDIR"], os.environ["HOME"]}) if shared else []
    for path in [*folders, os.devnull] if shared else []:
        handle = os.open(path, os.O_PATH)
        rights = _WRITE_FILE | _TRUNCATE if path == os.devnull else _EVERY_WRITE
        refused = libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0)
        os.close(handle)
        if refused:
            return None
    return Fence(libc, ruleset, folders)
