"""A git diff as rows, with the old and the new side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile, zip_longest

from markupsafe import Markup

from .code import coloured, language_of

MOST_LINES, MOST_IN_ALL = 1500, 6000

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)", re.DOTALL)
_NOTES = {"new file": "new file", "deleted file": "deleted", "GIT binary patch": "binary"}


@dataclass(frozen=True)
class Line:
    sign: str
    number: int
    html: Markup


@dataclass(frozen=True)
class Hunk:
    """Each block is the old and the new lines of one change, or of one stretch without a change."""

    heading: str
    blocks: list[tuple[list[Line], list[Line]]]

    def side_by_side(self) -> Iterator[tuple[Line | None, Line | None]]:
        for old, new in self.blocks:
            yield from zip_longest(old, new)

    def one_column(self) -> Iterator[Line]:
        for old, new in self.blocks:
            yield from (line for line in old if line.sign == "-")
            yield from new


@dataclass
class FileDiff:
    """`left_out` counts the lines that are too many to show."""

    path: str
    notes: list[str]
    added: int = 0
    removed: int = 0
    left_out: int = 0
    hunks: list[Hunk] = field(default_factory=list[Hunk])


def read_diff(patch: str, among: int = 1) -> list[FileDiff]:
    """Every file is listed with its counts. The rows are limited, and more so `among` many diffs."""
    most_lines = min(MOST_LINES, MOST_IN_ALL // among)
    files: list[FileDiff] = []
    # Only a line feed ends a line: `splitlines`, and so other readers, also break at a form feed.
    for part in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, *hunks = re.split(r"(?m)^(?=@@ -)", part)
        notes = [note for start, note in _NOTES.items() if f"\n{start}" in header]
        file = FileDiff(_path(header.partition("\n")[0]), notes)
        for hunk in hunks:
            heading, *lines = hunk.removesuffix("\n").split("\n")
            if any(line.startswith("\\") for line in lines) and "no final line break" not in notes:
                notes.append("no final line break")
            lines = [line for line in lines if not line.startswith("\\")]
            file.added += sum(line.startswith("+") for line in lines)
            file.removed += sum(line.startswith("-") for line in lines)
            shown = lines[:most_lines]
            most_lines -= len(shown)
            file.left_out += len(lines) - len(shown)
            if shown and (numbers := _HUNK.match(heading)):
                file.hunks.append(_hunk(numbers, shown, language_of(file.path)))
        files.append(file)
    return files


def _path(names: str) -> str:
    """From `a/NAME b/NAME`. The halves are as long as each other, unless the file was renamed."""
    old, new = names[: len(names) // 2].strip('"'), names[len(names) // 2 + 1 :].strip('"')
    return new[2:] if old[2:] == new[2:] else names.rpartition(" b/")[2]


def _hunk(numbers: re.Match[str], lines: list[str], language: str | None) -> Hunk:
    first = {"-": int(numbers[1]), "+": int(numbers[2])}
    # In a CRLF file the carriage return says nothing, unless the patch adds or drops it.
    if all(line.endswith("\r") for line in lines):
        lines = [line[:-1] for line in lines]
    blocks: list[tuple[list[Line], list[Line]]] = []
    for changes, run in groupby(lines, lambda line: line[:1] in ("+", "-")):
        block = list(run)
        texts = {sign: [line[1:] for line in block if not changes or line[0] == sign] for sign in "-+"}
        sides: list[list[Line]] = []
        for sign, other in ("-+", "+-"):
            facing = zip_longest(texts[sign], texts[other][: len(texts[sign])], fillvalue="")
            sides.append(
                [
                    Line(sign if changes else " ", number, coloured(text, language, _changed(text, theirs)))
                    for number, (text, theirs) in enumerate(facing, first[sign])
                ]
            )
            first[sign] += len(texts[sign])
        blocks.append((sides[0], sides[1]))
    return Hunk(numbers[3].strip(), blocks)


def _changed(text: str, other: str) -> tuple[int, int]:
    """The words in which a line differs from the one beside it, where the two are mostly alike."""
    ours, theirs = (re.findall(r"\w+|\W", line) for line in (text, other))
    head = _shared(ours, theirs)
    tail = _shared(ours[len(head) :][::-1], theirs[len(head) :][::-1])
    start, end = len("".join(head)), len("".join(tail))
    shared = len("".join([*head, *tail]).strip())
    return (start, len(text) - end) if 3 * shared >= max(len(text.strip()), len(other.strip())) else (0, 0)


def _shared(ours: list[str], theirs: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))]
