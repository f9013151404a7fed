"""Keeps the programs that take turns in one sandbox apart from each other, and from their parent."""

import ctypes
import mmap
import os
import resource
import struct
import sys
from typing import Any, List, Optional

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_EVERY_WRITE = _WRITE_FILE | 0x3FF0 | _TRUNCATE
_SCOPE_SIGNALS = 2
_MADV_REMOVE = 9
_CHILD_SUBREAPER, _NO_NEW_PRIVS = 36, 38
_RESOURCE_LIMITS = [number for name, number in vars(resource).items() if name.startswith("RLIMIT_")]


class Fence:
    """A Landlock domain for each child: it cannot signal, trace or open through /proc anything outside."""

    def __init__(self, libc: Any, ruleset: int, folders: List[str]) -> None:
        self._libc, self._syscall, self._ruleset, self._folders = libc, libc.syscall, ruleset, folders
        self._settings, self._files = _settings(), self._listing()

    def adopt_orphans(self) -> None:
        """The forking process calls this, so that `alone` sees what its children leave running."""
        zero = ctypes.c_ulong(0)
        if self._libc.prctl(_CHILD_SUBREAPER, 1, zero, zero, zero):
            raise OSError("cannot adopt orphans")

    def enter(self) -> None:
        if self._syscall(_RESTRICT_SELF, self._ruleset, 0):
            raise OSError("cannot enter the Landlock domain")
        os.close(self._ruleset)

    def alone(self) -> bool:
        """Whether the last child left no process, and no setting in its parent, that the next could meet."""
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return _settings() == self._settings
        return False

    def undisturbed(self) -> bool:
        """Whether it left no file, and no setting in the zygote."""
        try:
            return self._listing() == self._files and _settings() == self._settings
        except OSError:
            return False

    def wipe(self, memory: mmap.mmap) -> bool:
        """Zero all of a shared mapping, at the cost of only the pages that were used."""
        start = ctypes.byref(ctypes.c_char.from_buffer(memory))
        return not self._libc.madvise(start, ctypes.c_size_t(len(memory)), _MADV_REMOVE)

    def _listing(self) -> List[Any]:
        return [(os.stat(folder).st_mode, os.listdir(folder)) for folder in self._folders]


def _settings() -> List[Any]:
    """What another process of the same user can change in this one."""
    return [
        *map(resource.getrlimit, _RESOURCE_LIMITS),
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
    if ruleset < 0 or libc.prctl(_NO_NEW_PRIVS, 1, zero, zero, zero):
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
