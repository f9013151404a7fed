"""Replacing text in files: at exactly one place, all edits or none, every other byte as it was."""

import difflib
import heapq
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise

from .paths import EditError, checked_path
from .snapshot import Changes, Snapshot
from .source import encoding_of, parse_python

MAX_EDITS = 200

_SHOWN = 20
_INSIDE_WORD = re.compile(r"(?<=\w)\w")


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
        if number > MAX_EDITS:
            raise EditError(f"One answer may hold {MAX_EDITS} edits. No edit was applied.")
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
    plain = text.replace("\r\n", "\n")
    matches = list(islice(_exact(plain, old, new), _SHOWN + 1))
    if not matches and old.strip():
        matches = list(islice(_reindented(plain, old, new), _SHOWN + 1))
    if not matches:
        raise EditError(
            f"the text to replace is not in the file. The nearest lines are:\n{_nearest(plain, old)}"
        )
    if len(matches) > 1:
        numbers = ", ".join(str(plain.count("\n", 0, start) + 1) for start, _, _ in matches[:_SHOWN])
        times = len(matches) if len(matches) <= _SHOWN else f"more than {_SHOWN}"
        raise EditError(f"the text to replace occurs {times} times, at lines {numbers}; quote more of it")
    start, end, new = matches[0]
    dropped = [found.start() - earlier for earlier, found in enumerate(re.finditer("\r\n", text))]
    return start + bisect_left(dropped, start), end + bisect_left(dropped, end), new


def _occurrences(text: str, sought: str) -> Iterator[int]:
    """Overlapping ones too."""
    start = -1
    while (start := text.find(sought, start + 1)) >= 0:
        yield start


def _exact(text: str, old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Never the tail of a longer name or the head of a longer number."""
    for start in _occurrences(text, old):
        if not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, start + len(old))):
            yield start, start + len(old), new


def _reindented(text: str, old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Models often quote a block at another indentation, or with a final newline that the file lacks."""
    old, new = old.removesuffix("\n"), new.removesuffix("\n")
    margin = min((_indentation(line) for line in old.split("\n") if line.strip()), key=len)
    sought = [line.removeprefix(margin).rstrip() for line in old.split("\n")]
    first = next(number for number, line in enumerate(sought) if line)
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    bare, wanted = ("".join(f"\n{line.strip()}" for line in each) + "\n" for each in (lines, sought))
    top = seen = 0
    for found in _occurrences(bare, wanted):
        top, seen = top + bare.count("\n", seen, found), found
        indent = lines[top + first].rstrip().removesuffix(sought[first])
        if not indent.strip(" \t") and all(
            not line or lines[number].rstrip() == indent + line for number, line in enumerate(sought, top)
        ):
            last = top + len(sought) - 1
            moved = "\n".join(line and indent + line.removeprefix(margin) for line in new.split("\n"))
            yield starts[top], starts[last] + len(lines[last].rstrip()), moved


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _keep_line_ends(replaced: str, new: str, usual: str) -> str:
    """In a file of mixed line ends, a line that was only quoted keeps its own."""
    ends = dict(re.findall(r"([^\n]*?)(\r?\n)", replaced[: replaced.rfind("\n") + 1]))
    *lines, last = new.split("\n")
    return "".join(line + ends.get(line, usual) for line in lines) + last


def _nearest(text: str, old: str) -> str:
    lines = text.encode(errors="replace").decode().split("\n")
    sought = [line.strip()[:200] for line in old.split("\n")]
    stripped = [line.strip()[:200] for line in lines]
    anchor = max(sought, key=len)
    pairs = set(pairwise(anchor))
    likely = heapq.nlargest(
        _SHOWN, dict.fromkeys(stripped), key=lambda line: -len(pairs.symmetric_difference(pairwise(line)))
    )
    closest = difflib.get_close_matches(anchor, likely, n=1, cutoff=0)[0]
    start = max(0, stripped.index(closest) - sought.index(anchor) - 1)
    shown = lines[start : start + min(len(sought), 30) + 2]
    return "\n".join(f"{number}\t{line[:400]}" for number, line in enumerate(shown, start + 1))
