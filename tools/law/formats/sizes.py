"""How large an imported file may be. Collections are streamed, so only their parts have a limit."""

import math
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import AnyStr

from ....core.errors import UsageError

MAX_DOCUMENT_BYTES = 512 * 2**20
MAX_LINE_BYTES = 30 * 2**20
MAX_UNPACKED_BYTES = 32 * 2**30
# Legal text packs to a tenth of its size, or a twentieth. Below `_ALWAYS_UNPACKED`, any ratio does no harm.
MAX_PACKING_RATIO = 100
_ALWAYS_UNPACKED = 32 * 2**20
_STREAMED = (".jsonl", ".gz", ".csv", ".tsv", ".zip")


def check_file(path: Path) -> None:
    if path.suffix.lower() not in _STREAMED:
        _check_document(str(path), path.stat().st_size)


def open_archive(path: Path) -> zipfile.ZipFile:
    """The sizes that an archive declares can be trusted, because `zipfile` reads no further."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_UNPACKED_BYTES:
        raise _refusal(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GB")
    if unpacked > _most_unpacked(path):
        raise _too_dense(path)
    for member in members:
        if member.flag_bits & 1:
            raise _refusal(f"{path} has a password; unpack it first")
        if not member.filename.lower().endswith(_STREAMED):
            _check_document(f"{member.filename} in {path}", member.file_size)
    return zipfile.ZipFile(path)


def lines(readline: Callable[[int], AnyStr], path: Path) -> Iterator[AnyStr]:
    """The lines of a file, or of what is packed in it. One that is too long is not read to its end."""
    unpacked, most = 0, _most_unpacked(path)
    while line := readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            raise _refusal(f"a line of {path} is longer than the limit of {MAX_LINE_BYTES // 2**20} MB")
        if (unpacked := unpacked + len(line)) > most:
            raise _too_dense(path)
        yield line


def _most_unpacked(path: Path) -> float:
    """A pipe has no size."""
    return max(_ALWAYS_UNPACKED, MAX_PACKING_RATIO * path.stat().st_size) if path.is_file() else math.inf


def _too_dense(path: Path) -> UsageError:
    return _refusal(f"{path} unpacks to more than the limit of {MAX_PACKING_RATIO} times its size")


def _check_document(name: str, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise _refusal(f"{name} is larger than the limit of {MAX_DOCUMENT_BYTES // 2**20} MB")


def _refusal(cause: str) -> UsageError:
    return UsageError(f"nothing was imported: {cause}")
