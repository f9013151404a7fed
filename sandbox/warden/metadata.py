"""Changes of mode, owner and times, which Landlock does not govern.

The warden makes them itself, on a file that it has opened and found to be writable. So a command gains
nothing by changing its arguments, or the links on the way, after the check.
"""

import errno
import os

from .kernel import call

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_EMPTY_PATH = -100, 0x100, 0x1000
_PATH_MAX = 4096

# Each call's arguments, in order. A `link` is a path whose last part is not followed.
SIGNATURES = {
    "chmod": "path mode",
    "fchmod": "fd mode",
    "fchmodat": "fd path mode",
    "fchmodat2": "fd path mode flags",
    "chown": "path user group",
    "lchown": "link user group",
    "fchown": "fd user group",
    "fchownat": "fd path user group flags",
    "utime": "path utimbuf",
    "utimes": "path timeval",
    "futimesat": "fd path timeval",
    "utimensat": "fd path timespec flags",
}


def signed(word: int) -> int:
    """The C int in the low half of a register."""
    return (word + 2**31) % 2**32 - 2**31


def change(name: str, pid: int, words: list[int], writable: list[str]) -> None:
    """Carry out a call for thread `pid`, or raise OSError. The paths in `writable` hold no links."""
    arguments = dict(zip(SIGNATURES[name].split(), words, strict=False))
    fd = _open(pid, arguments)
    try:
        file = f"/proc/self/fd/{fd}"
        place = os.readlink(file) + "/"
        if not any(place.startswith(root.rstrip("/") + "/") for root in writable):
            raise OSError(errno.EPERM, place)
        if "mode" in arguments:
            os.chmod(file, arguments["mode"] & 0o7777)
        elif "user" in arguments:
            call("fchownat", _AT_FDCWD, file.encode(), arguments["user"], arguments["group"])
        elif "timespec" in arguments:
            call("utimensat", _AT_FDCWD, file.encode(), _times(pid, arguments["timespec"], 32))
        elif "timeval" in arguments:
            call("utimes", file.encode(), _times(pid, arguments["timeval"], 32))
        else:
            call("utime", file.encode(), _times(pid, arguments["utimbuf"], 16))
    finally:
        os.close(fd)


def _open(pid: int, arguments: dict[str, int]) -> int:
    """Open the file that the call names, as its caller sees it."""
    fd, flags = signed(arguments.get("fd", _AT_FDCWD)), arguments.get("flags", 0)
    start = f"/proc/{pid}/cwd" if fd == _AT_FDCWD else f"/proc/{pid}/fd/{fd}"
    address = arguments.get("path") or arguments.get("link")
    path = os.fsdecode(_memory(pid, address, _PATH_MAX).partition(b"\0")[0]) if address else ""
    if not path:
        if address and not flags & _AT_EMPTY_PATH:
            raise OSError(errno.ENOENT, path)
        if not os.path.lexists(start):
            raise OSError(errno.EBADF, start)
        return os.open(start, os.O_PATH)
    if path.startswith("/proc/self/"):
        path = path.replace("self", str(pid), 1)
    follow = "link" not in arguments and not flags & _AT_SYMLINK_NOFOLLOW
    return os.open(os.path.join(start, path), os.O_PATH | (0 if follow else os.O_NOFOLLOW))


def _times(pid: int, address: int, size: int) -> bytes | int:
    """A copy of the times at `address`, or the null pointer that means now."""
    return _memory(pid, address, size).ljust(size, b"\0") if address else 0


def _memory(pid: int, address: int, size: int) -> bytes:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address % 2**56)
