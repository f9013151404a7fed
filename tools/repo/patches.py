"""Between a candidate's changed files and a unified diff. git does both, in a scratch repository."""

import codecs
import os
import re
import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .git import GitError, git
from .paths import EditError, checked_path
from .snapshot import MAX_FILE_BYTES, Changes, Snapshot
from .source import source_text

MAX_PATCHED_FILES = 5_000

_BINARY_SIZE = re.compile(rb"\nGIT binary patch\n(?:literal|delta) (\d{1,30})")
_HUNK = re.compile(rb"^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_RAW = "* -text -filter -ident -working-tree-encoding"


def make_patch(snapshot: Snapshot, changes: Changes, prefix: str = "") -> str:
    """Return a diff that `git apply` takes. As in git, its paths start at the top of the work tree.

    A file that is not UTF-8 is written in git's binary form, so that the diff is always valid text.
    """
    with _scratch(snapshot, changes, prefix) as (top, run):
        run("add", "--force", ".")
        before = run("write-tree").decode().strip()
        for path, data in changes.items():
            _put(top / prefix / path, data)
        run("add", "--force", "--all", ".")
        parts: list[str] = []
        for path in sorted(changes):
            diff = ["--literal-pathspecs", "diff", "--cached", "--binary", before, "--", prefix + path]
            (top / ".git/info/attributes").write_text(f"{_RAW} !diff\n")
            try:
                parts.append(run(*diff).decode())
            except UnicodeDecodeError:
                (top / ".git/info/attributes").write_text(f"{_RAW} -diff\n")
                parts.append(run(*diff).decode())
    return "".join(parts)


def read_patch(snapshot: Snapshot, patch: bytes, prefix: str = "") -> dict[str, bytes | None]:
    """Return the files as `patch` leaves them, or raise `EditError`. It applies whole or not at all.

    Where only line ends stand in the way, as after an editor or `core.autocrlf`, each file keeps its own.
    """
    patch = patch.removeprefix(codecs.BOM_UTF8)
    if not re.search(rb"(?<!\r)\n", patch.rstrip()):  # Saved on Windows: even its headers end in CRLF.
        patch = patch.replace(b"\r\n", b"\n")
    patch += b"\n" * 4  # Editors strip blank context lines from the end, and git ignores spare ones.
    if sum(map(int, _BINARY_SIZE.findall(patch))) > MAX_FILE_BYTES:
        raise EditError(f"the patch's binary files pass the limit of {MAX_FILE_BYTES >> 20} MB")
    try:
        with _scratch(snapshot, [], "") as (_, run):
            # A rename is listed under its new name, so the reverse lists the old one.
            rows = b"".join(run("apply", "--numstat", "-z", *way, stdin=patch) for way in ([], ["-R"]))
        named = {os.fsdecode(row.split(b"\t", 2)[2]) for row in rows.split(b"\0")[:-1]}
        if len(named) > MAX_PATCHED_FILES:
            raise EditError(f"the patch changes more than the limit of {MAX_PATCHED_FILES:,} files")
        prefix = prefix if all(name.startswith(prefix) for name in named) else ""
        paths = sorted(checked_path(snapshot, name.removeprefix(prefix)) for name in named)
        after = _applied(snapshot, patch, paths, prefix)
    except GitError as error:
        coloured = "; it holds colour codes, so make it with --no-color" * (b"\x1b[" in patch)
        raise EditError(f"the patch does not apply: {str(error).replace('error: ', '')}{coloured}") from error
    return {path: data for path, data in after.items() if data != snapshot.read(path)}


def _applied(snapshot: Snapshot, patch: bytes, paths: list[str], prefix: str) -> dict[str, bytes | None]:
    with _scratch(snapshot, paths, prefix) as (top, run):
        files = {path: top / prefix / path for path in paths}
        windows: list[str] = []
        try:
            run("apply", "--whitespace=nowarn", stdin=patch)
        except GitError:
            windows = [path for path, file in files.items() if file.is_file() and _is_crlf(file.read_bytes())]
            if b"\r\n" not in patch and not windows:
                raise
            for path in windows:
                _put(files[path], files[path].read_bytes().replace(b"\r\n", b"\n"))
            run("apply", "--whitespace=nowarn", stdin=patch.replace(b"\r\n", b"\n"))
        if links := [path for path, file in files.items() if file.is_symlink() or file.is_dir()]:
            raise EditError(f"the patch makes {links[0]} a link or a folder")
        after = {path: file.read_bytes() if file.exists() else None for path, file in files.items()}
    return after | {path: data.replace(b"\n", b"\r\n") for path in windows if (data := after[path])}


def _is_crlf(data: bytes) -> bool:
    return b"\0" not in data and 0 < data.count(b"\r\n") == data.count(b"\n")


def changed_lines(snapshot: Snapshot, changes: Changes) -> dict[str, list[int]]:
    """Per file, the new numbers of the lines that were added or altered, or that border on a removal."""
    lines: dict[str, list[int]] = {}
    with _scratch(snapshot, [], "") as (top, run):
        for path, data in changes.items():
            for name, side in (("old", snapshot.read(path)), ("new", data)):
                _put(top / name, source_text(path, side or b"").encode(errors="replace"))
            diff = run("diff", "--no-index", "--text", "--unified=0", "old", "new", accept=(0, 1))
            hunks = [(int(start), int(count or 1)) for start, count in _HUNK.findall(diff)]
            lines[path] = [line for start, count in hunks for line in range(start, start + (count or 2))]
    return lines


@contextmanager
def _scratch(
    snapshot: Snapshot, paths: Iterable[str], prefix: str
) -> Generator[tuple[Path, Callable[..., bytes]]]:
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        top = Path(folder)
        run = partial(git, top, "-c", "core.quotePath=false", configured=False)
        # All that a repository needs, and quicker than `git init`.
        _put(top / ".git/HEAD", b"ref: refs/heads/main\n")
        for name in ("objects", "refs"):
            (top / ".git" / name).mkdir()
        _put(top / ".git/info/attributes", f"{_RAW}\n".encode())
        for path, data in snapshot.read_many(path for path in paths if path in snapshot.entries):
            _put(top / prefix / path, data)
            if snapshot.entries[path].kind == "executable":
                (top / prefix / path).chmod(0o755)
        yield top, run


def _put(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
