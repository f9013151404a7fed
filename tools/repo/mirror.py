"""Brings a folder that untrusted code has used back to a wanted content, writing only what differs."""

import json
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from .snapshot import Changes, Entry, Snapshot, digest, signature


def mirror(
    folder: Path, snapshot: Snapshot, changes: Changes, copies: Mapping[str, Path], links: Mapping[str, Path]
) -> None:
    """Make `folder` hold the snapshot with `changes`, the `copies` and the `links`, and nothing else.

    What was written, and how it looked afterwards, is recorded beside the folder, out of the sandbox's reach.
    """
    written = {path: data for path, data in changes.items() if data is not None}
    wanted = {path: Entry(signature(source.stat()), "executable") for path, source in copies.items()}
    wanted |= {path: Entry(str(target), "link") for path, target in links.items()}
    wanted |= {path: entry for path, entry in snapshot.entries.items() if path not in changes}
    for path, data in written.items():
        executable = path in snapshot.entries and snapshot.entries[path].kind == "executable"
        wanted[path] = Entry(digest(data), "executable" if executable else "file")

    ledger = folder.with_suffix(".json")
    recorded: dict[str, list[str]] = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    folder.mkdir(exist_ok=True)
    intact: dict[str, list[str]] = {}
    for path, info in _walk(str(folder), _folders_of(wanted)):
        if path in wanted and recorded.get(path) == [*wanted[path], signature(info)]:
            intact[path] = recorded[path]
        else:
            os.unlink(f"{folder}/{path}")

    missing = wanted.keys() - intact.keys()
    for parent in _folders_of({path: wanted[path] for path in missing}):
        (folder / parent).mkdir(parents=True, exist_ok=True)
    stored = {path for path in missing if path in snapshot.entries and path not in changes}
    for path, data in snapshot.read_many(sorted(stored)):
        _write(folder / path, data, wanted[path])
    for path in missing - stored:
        if path in written:
            _write(folder / path, written[path], wanted[path])
        elif path in links:
            (folder / path).symlink_to(links[path])
        else:
            shutil.copy(copies[path], folder / path)
    intact |= {path: [*wanted[path], signature(os.lstat(f"{folder}/{path}"))] for path in missing}
    if intact != recorded:
        draft = ledger.with_suffix(".new")
        draft.write_text(json.dumps(intact))
        draft.replace(ledger)


def empty(folder: Path) -> None:
    """Leave `folder` there and empty, whatever permissions were set inside it."""
    folder.mkdir(exist_ok=True)
    for path, _ in _walk(str(folder), set()):
        os.unlink(f"{folder}/{path}")


def _write(path: Path, data: bytes, entry: Entry) -> None:
    if entry.kind == "link":
        path.symlink_to(os.fsdecode(data))
        return
    path.write_bytes(data)
    if entry.kind == "executable":
        path.chmod(0o755)
    # Python and mypy trust their caches while size and whole-second mtime match. A time that is derived
    # from the content keeps them valid for the same content, in any workspace, and for no other.
    moment = 10**9 + int(entry.blob, 16) % (5 * 10**8)
    os.utime(path, (moment, moment))


def _folders_of(files: Mapping[str, Entry]) -> set[str]:
    folders = {""}
    for path in files:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def _walk(top: str, keep: set[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield all but folders, following no link. The caller empties the folders not in `keep`; they go."""
    pending, unwanted = [""], list[str]()
    while pending:
        current = pending.pop()
        if stat.S_IMODE(os.lstat(f"{top}/{current}").st_mode) & 0o700 != 0o700:
            os.chmod(f"{top}/{current}", 0o755)
        for item in list(os.scandir(f"{top}/{current}")):
            path = current + item.name
            if not item.is_dir(follow_symlinks=False):
                yield path, item.stat(follow_symlinks=False)
                continue
            pending.append(f"{path}/")
            if path not in keep:
                unwanted.append(path)
    for path in reversed(unwanted):
        os.rmdir(f"{top}/{path}")
