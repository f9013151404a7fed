"""Keeps folders on two machines the same. A parcel holds a note and only the files that differ.

A file is known by its name, the POSIX path that it has inside the sandbox. `place` says where that is here.
"""

import gzip
import io
import json
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

MAX_PARCEL_BYTES = 2**30

Place = Callable[[str], str]
Listing = dict[str, os.stat_result]


def scan(roots: Iterable[str], place: Place, *, unlock: bool = False) -> Listing:
    """List the roots and all below them, following no link. `unlock` first gives the owner back access."""
    found: Listing = {}
    pending = list(roots)
    while pending:
        path = place(name := pending.pop())
        with suppress(FileNotFoundError):
            info = os.lstat(path)
            if unlock and not stat.S_ISLNK(info.st_mode) and _usable(info.st_mode) != info.st_mode & 0o7777:
                os.chmod(path, _usable(info.st_mode))
                info = os.lstat(path)
            if stat.S_ISDIR(info.st_mode):
                pending += [f"{name}/{child}" for child in os.listdir(path)]
            found[name] = info
    return found


def differing(before: Mapping[str, os.stat_result], after: Listing) -> Listing:
    return {name: info for name, info in after.items() if name not in before or _differs(before[name], info)}


def travels(info: os.stat_result) -> bool:
    """Pipes, sockets and devices do not."""
    return stat.S_IFMT(info.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)


def weight(files: Listing) -> int:
    return sum(info.st_size for info in files.values() if stat.S_ISREG(info.st_mode))


def is_below(name: str, roots: Collection[str]) -> bool:
    return any(name == root or name.startswith(f"{root}/") for root in roots)


def pack(note: Mapping[str, Any], files: Listing, removed: Iterable[str], place: Place) -> bytes:
    parcel = io.BytesIO()
    with gzip.GzipFile(fileobj=parcel, mode="wb", compresslevel=1) as stream:
        stream.write(json.dumps([note, sorted(removed, reverse=True)]).encode() + b"\n")
        for name, info in sorted(files.items()):
            with suppress(FileNotFoundError):
                data = _content(place(name), info.st_mode)
                stream.write(json.dumps([name, info.st_mode, info.st_mtime_ns, len(data)]).encode() + b"\n")
                stream.write(data)
    return parcel.getvalue()


def unpack(
    parcel: bytes, place: Place, roots: Collection[str] | None = None
) -> tuple[dict[str, Any], Listing, list[str]]:
    """Carry out a parcel. Return its note, what was written and what was removed.

    With `roots`, the sender is not trusted: ValueError is raised before anything outside them is touched.
    """
    written: Listing = {}
    room = MAX_PARCEL_BYTES
    with gzip.GzipFile(fileobj=io.BytesIO(parcel)) as stream:
        note, removed = json.loads(stream.readline(2 * MAX_PARCEL_BYTES))
        for name in removed:
            remove(place(name) if roots is None else _confined(name, 0, place, roots))
        while line := stream.readline(2**16):
            name, mode, modified, size = json.loads(line)
            if not 0 <= size <= room:
                raise ValueError(f"more than {MAX_PARCEL_BYTES // 2**20} MB of files")
            room -= size
            path = place(name) if roots is None else _confined(name, mode, place, roots)
            _write(path, mode, modified, stream.read(size))
            written[name] = os.lstat(path)
    return note, written, removed


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        (shutil.rmtree if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)


def _differs(old: os.stat_result, new: os.stat_result) -> bool:
    """A program can set a file's mtime back, but not its ctime."""
    fields = ("st_mode", "st_size", "st_ino", "st_mtime_ns", "st_ctime_ns")
    return any(getattr(old, field) != getattr(new, field) for field in fields[: 1 if _is_folder(new) else 5])


def _is_folder(info: os.stat_result) -> bool:
    return stat.S_ISDIR(info.st_mode)


def _usable(mode: int) -> int:
    return mode & 0o777 | (0o700 if stat.S_ISDIR(mode) else 0o400)


def _content(path: str, mode: int) -> bytes:
    if not stat.S_ISREG(mode):
        return os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else b""
    with open(path, "rb") as file:
        return file.read()


def _confined(name: str, mode: int, place: Place, roots: Collection[str]) -> str:
    """A root keeps its kind, and the way to anything else leads through no link."""
    path = place(name)
    folder = os.path.dirname(path)
    plain = path == os.path.normpath(path) and os.path.realpath(folder) == folder
    if not (plain and is_below(name, roots)):
        raise ValueError(f"{name!r} is outside the workspace")
    if name in roots and stat.S_IFMT(mode) != stat.S_IFMT(os.lstat(path).st_mode):
        raise ValueError(f"{name!r} cannot be replaced")
    return path


def _write(path: str, mode: int, modified: int, data: bytes) -> None:
    if os.path.islink(path) or not (stat.S_ISDIR(mode) and os.path.isdir(path)):
        remove(path)
    os.makedirs(path if stat.S_ISDIR(mode) else os.path.dirname(path), exist_ok=True)
    if stat.S_ISLNK(mode):
        os.symlink(os.fsdecode(data), path)
        if os.utime in os.supports_follow_symlinks:
            os.utime(path, ns=(modified, modified), follow_symlinks=False)
        return
    if not stat.S_ISDIR(mode):
        with open(path, "xb") as file:
            file.write(data)
        os.utime(path, ns=(modified, modified))
    os.chmod(path, _usable(mode))
