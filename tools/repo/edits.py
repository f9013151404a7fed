"""Replacing text in files: at exactly one place, all edits or none, every other byte as it was."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from .paths import EditError, checked_path
from .snapshot import Changes, Snapshot
from .source import encoding_of, parse_python


@dataclass(frozen=True)
class Edit:
    """Replace `old` by `new`. With an empty `old`, make a new file."""

    path: str
    old: str
    new: str


def apply_edits(snapshot: Snapshot, changes: Changes, edits: Iterable[Edit]) -> dict[str, bytes | None]:
    """Return `changes` with the edits made, in order, or raise `EditError` with what the author must know."""
    result = dict(changes)
    for number, edit in enumerate(edits, 1):
        path = checked_path(snapshot, edit.path)
        try:
            if any(other.startswith(f"{path}/") or path.startswith(f"{other}/") for other in result):
                raise EditError("the name is in use as both a file and a folder")
            result[path] = _edited(path, snapshot.read(path, result), edit)
        except EditError as error:
            raise EditError(f"Edit {number}, {path}: {error}\nNo edit was applied.") from error
    for path, data in result.items():
        # The project may be written for a newer Python than ours, so only what parsed must still parse.
        before = snapshot.read(path, changes) or b""
        if path.endswith(".py") and not parse_python(data or b"") and parse_python(before):
            raise EditError(f"{path} would no longer be valid Python.\nNo edit was applied.")
    return {path: data for path, data in result.items() if data != snapshot.read(path)}


def _edited(path: str, data: bytes | None, edit: Edit) -> bytes:
    old, new = (text.replace("\r\n", "\n") for text in (edit.old, edit.new))
    if not old:
        if data:
            raise EditError("the file exists, so give the text to replace")
        return new.encode(errors="replace")
    if data is None:
        raise EditError("there is no such file")
    encoding = encoding_of(path, data)
    text = data.decode(encoding, errors="surrogateescape")
    start, end, new = _place(text, old, new)
    line_end = re.compile(r"\r?\n").search(text, start) or re.search(r"\r?\n", text)
    new = _keep_line_ends(text[start:end], new, line_end[0] if line_end else "\n")
    try:
        return (text[:start] + new + text[end:]).encode(encoding, errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise EditError(f"the file is in {encoding}, which lacks {error.object[error.start]!r}") from error


def _place(text: str, old: str, new: str) -> tuple[int, int, str]:
    """Return the span to replace, and `new` at that span's indentation."""
    lines = old.split("\n")
    exact = r"\r?\n".join(map(re.escape, lines))
    # Never the tail of a longer name or the head of a longer number; a lookahead finds overlaps too.
    before = r"(?<!\w)" if re.match(r"\w", old) else r"(?<!\r)" if old[0] == "\n" else ""
    after = r"(?!\w)" if re.search(r"\w\Z", old) else ""
    spans = [match.span(1) for match in re.finditer(f"{before}(?=({exact}){after})", text)]
    if not spans and old.strip():
        # Models often quote a block at another indentation, or with a final newline that the file lacks.
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
        margin = min((re.findall(r"^[ \t]*", line)[0] for line in lines if line.strip()), key=len)
        lines = [line.removeprefix(margin).rstrip() for line in old.split("\n")]
        first = next(number for number, line in enumerate(lines) if line)
        loose = r"[ \t]*\r?\n".join(
            (r"([ \t]*)" if number == first else r"\2") + re.escape(line) if line else ""
            for number, line in enumerate(lines)
        )
        matches = list(re.finditer(rf"^(?=({loose})[ \t]*\r?$)", text, re.MULTILINE))
        spans = [match.span(1) for match in matches]
        if matches:
            indent = matches[0][2]
            new = "\n".join(line and indent + line.removeprefix(margin) for line in new.split("\n"))
    if not spans:
        raise EditError(
            f"the text to replace is not in the file. The nearest lines are:\n{_nearest(text, old)}"
        )
    if len(spans) > 1:
        numbers = ", ".join(str(text.count("\n", 0, start) + 1) for start, _ in spans[:20])
        raise EditError(
            f"the text to replace occurs {len(spans)} times, at lines {numbers}; quote more of it"
        )
    return *spans[0], new


def _keep_line_ends(replaced: str, new: str, usual: str) -> str:
    """In a file of mixed line ends, a line that was only quoted keeps its own."""
    ends = dict(re.findall(r"([^\n]*?)(\r?\n)", replaced[: replaced.rfind("\n") + 1]))
    *lines, last = new.split("\n")
    return "".join(line + ends.get(line, usual) for line in lines) + last


def _nearest(text: str, old: str) -> str:
    lines = text.encode(errors="replace").decode().replace("\r\n", "\n").split("\n")
    sought = [line.strip()[:200] for line in old.split("\n")]
    stripped = [line.strip()[:200] for line in lines]
    anchor = max(sought, key=len)
    closest = difflib.get_close_matches(anchor, stripped, n=1, cutoff=0)[0]
    start = max(0, stripped.index(closest) - sought.index(anchor) - 1)
    shown = lines[start : start + min(len(sought), 30) + 2]
    return "\n".join(f"{number}\t{line[:400]}" for number, line in enumerate(shown, start + 1))
