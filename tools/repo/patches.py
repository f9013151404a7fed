"""Between a candidate's changed files and a unified diff. git does both, in a scratch repository."""

import codecs
import difflib
import os
import re
import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .git import GitError, git
from .paths import EditError, checked_path
from .snapshot import Changes, Snapshot
from .source import source_text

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
    """Return the files as `patch` leaves them, or raise `EditError`. It applies whole or not at all."""
    patch = patch.removeprefix(codecs.BOM_UTF8)
    if not re.search(rb"(?<!\r)\n", patch.rstrip()):  # Saved on Windows: even its headers end in CRLF.
        patch = patch.replace(b"\r\n", b"\n")
    patch += b"\n" * 4  # Editors strip blank context lines from the end, and git ignores spare ones.
    try:
        with _scratch(snapshot, [], "") as (_, run):
            # A rename is listed under its new name, so the reverse lists the old one.
            rows = b"".join(run("apply", "--numstat", "-z", *way, stdin=patch) for way in ([], ["-R"]))
        named = {os.fsdecode(row.split(b"\t", 2)[2]) for row in rows.split(b"\0")[:-1]}
        prefix = prefix if all(name.startswith(prefix) for name in named) else ""
        paths = sorted(checked_path(snapshot, name.removeprefix(prefix)) for name in named)
        with _scratch(snapshot, paths, prefix) as (top, run):
            run("apply", "--whitespace=nowarn", stdin=patch)
            files = {path: top / prefix / path for path in paths}
            if links := [path for path, file in files.items() if file.is_symlink() or file.is_dir()]:
                raise EditError(f"the patch makes {links[0]} a link or a folder")
            after = {path: file.read_bytes() if file.exists() else None for path, file in files.items()}
    except GitError as error:
        raise EditError(f"the patch does not apply: {str(error).replace('error: ', '')}") from error
    return {path: data for path, data in after.items() if data != snapshot.read(path)}


def changed_lines(snapshot: Snapshot, changes: Changes) -> dict[str, list[int]]:
    """Per file, the new numbers of the lines that were added or altered, or that border on a removal."""
    lines: dict[str, list[int]] = {}
    for path, data in changes.items():
        old, new = (source_text(path, side or b"").split("\n") for side in (snapshot.read(path), data))
        spans = [
            code[3:] for code in difflib.SequenceMatcher(None, old, new).get_opcodes() if code[0] != "equal"
        ]
        lines[path] = [
            n for start, end in spans for n in range(start + (start < end), max(end, start + 1) + 1)
        ]
    return lines


@contextmanager
def _scratch(
    snapshot: Snapshot, paths: Iterable[str], prefix: str
) -> Generator[tuple[Path, Callable[..., bytes]]]:
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        top = Path(folder)
        run = partial(git, top, "-c", "core.quotePath=false", configured=False)
        run("init", "--quiet", "--template=")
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
