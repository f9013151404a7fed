"""Replaces a set of files. It is a program of its own, so that a caller that is killed leaves no half."""

import os
import pickle
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ...core.errors import UsageError, VouchError

Files = Mapping[str, bytes | None]


def differing(root: Path, expected: Files, wanted: Files) -> list[str]:
    """The files that are as `expected` and not yet as `wanted`. One that is neither is an error."""
    try:
        current = {path: _content(root, path) for path in wanted}
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}; nothing was written") from error
    if moved := [path for path, data in current.items() if data not in (expected[path], wanted[path])]:
        raise UsageError(f"{', '.join(moved)} changed in the meantime; nothing was written")
    return [path for path, data in wanted.items() if data != current[path]]


def write(root: Path, expected: Files, wanted: Files, modes: Mapping[str, int]) -> list[str]:
    pending = differing(root, expected, wanted)
    # A run has the same names as one that the machine did not survive, and so clears its drafts away.
    drafts = {
        path: (root / path).with_name(f".vouchgraph-{number}.tmp") for number, path in enumerate(wanted)
    }
    try:
        # All that can fail for lack of room or rights happens before the first file is replaced.
        for path in pending:
            _draft(drafts[path], root / path, wanted[path] or b"", modes.get(path))
        for path in pending:
            if wanted[path] is None:
                (root / path).unlink()
            else:
                drafts[path].replace(root / path)
    except OSError as error:
        raise VouchError(f"cannot write {error.filename or root}: {error.strerror}") from error
    finally:
        for path, draft in drafts.items():
            with suppress(OSError):
                draft.unlink(missing_ok=True)
                for folder in Path(path).parents[:-1]:
                    with suppress(FileNotFoundError):
                        (root / folder).rmdir()
    return pending


def _content(root: Path, path: str) -> bytes | None:
    file = root / path
    if file.resolve() != root.resolve() / path:
        raise UsageError(f"{path} is now behind a symbolic link; nothing was written")
    return file.read_bytes() if file.exists() else None


def _draft(draft: Path, file: Path, data: bytes, mode: int | None) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    # The file may be private, so no one else may open its draft before that has the file's permissions.
    first = 0o600 if file.exists() or mode is not None else 0o666
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first)) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if not file.exists():
        if mode is not None:
            draft.chmod(mode)
        return
    old = file.stat()
    shutil.copymode(file, draft)
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(draft, old.st_uid, old.st_gid)
    # Python would take its cached bytecode for a file of the same size and second.
    if int(draft.stat().st_mtime) <= int(old.st_mtime):
        os.utime(draft, (old.st_mtime + 1, old.st_mtime + 1))


def _serve() -> None:
    lock, *order = pickle.load(sys.stdin.buffer)
    try:
        with FileLock(lock):
            answer = write(*order)
    except VouchError as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
