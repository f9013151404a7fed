"""The only code that writes to a user's tree."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...core.errors import UsageError, VouchError
from .snapshot import Changes


def replace_files(root: Path, expected: Changes, wanted: Changes, modes: Mapping[str, int]) -> list[str]:
    """Turn each file from `expected` into `wanted`, or refuse whole and name the files that are neither.

    A file that is already as wanted is left alone, so a run that was killed midway can be repeated.
    `modes` gives the permissions of the files that do not exist now. Returns the paths that were written.
    """
    try:
        current = {path: _content(root, path) for path in wanted}
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}; nothing was written") from error
    if moved := [path for path, data in current.items() if data not in (expected[path], wanted[path])]:
        raise UsageError(f"{', '.join(moved)} changed in the meantime; nothing was written")
    pending = {path: data for path, data in wanted.items() if data != current[path]}
    drafts = {
        path: (root / path).with_name(f".vouchgraph-{number}.tmp") for number, path in enumerate(pending)
    }
    try:
        # All that can fail for lack of room or rights happens before the first file is replaced.
        for path, data in pending.items():
            _draft(drafts[path], root / path, data or b"", modes.get(path))
        for path, data in pending.items():
            if data is None:
                (root / path).unlink()
            else:
                drafts[path].replace(root / path)
    except OSError as error:
        raise VouchError(f"cannot write {error.filename or root}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
                os.removedirs(draft.parent)
    return list(pending)


def _content(root: Path, path: str) -> bytes | None:
    file = root / path
    if file.resolve() != root.resolve() / path:
        raise UsageError(f"{path} is now behind a symbolic link; nothing was written")
    return file.read_bytes() if file.exists() else None


def _draft(draft: Path, file: Path, data: bytes, mode: int | None) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    with draft.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if not file.exists():
        if mode is not None:
            draft.chmod(mode)
        return
    old = file.stat()
    shutil.copymode(file, draft)
    with suppress(PermissionError):
        os.chown(draft, old.st_uid, old.st_gid)
    # Python would take its cached bytecode for a file of the same size and second.
    if int(draft.stat().st_mtime) <= int(old.st_mtime):
        os.utime(draft, (old.st_mtime + 1, old.st_mtime + 1))
