"""What patches change in the code's text, comments and layout apart, and how much of it they share."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ....core.results.base import Record
from ...repo.snapshot import Changes, Snapshot
from ...repo.source import source_text

_TOKEN = re.compile(r"\w+|[^\w\s]")
_PROSE = (".md", ".rst", ".txt")
_PYTHON_NOISE = re.compile(
    r'''(?P<doc>^[ \t]*[rRuU]?(?:"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'))'''
    r'''|"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''''
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?P<comment>#[^\n]*)""",
    re.DOTALL | re.MULTILINE,
)


class Hunk(Record):
    """Lines of code that go and come."""

    path: str
    removed: list[str]
    added: list[str]


def hunks_of(snapshot: Snapshot, code: Changes) -> list[Hunk]:
    hunks: list[Hunk] = []
    for path, data in code.items():
        if path.endswith(_PROSE):
            continue
        old, new = (_code_lines(path, side or b"") for side in (snapshot.read(path), data))
        for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                hunks.append(Hunk(path=path, removed=old[start:end], added=new[first:last]))
    return hunks


def shared_edits(pool: Mapping[str, Sequence[Hunk]]) -> dict[str, int]:
    """For each patch, its edits that others make too, counted once for each of those others.

    Wrong patches often do a part of what is needed, and not all the same part. An edit that no other
    patch makes counts for nothing, so padding gains nothing.
    """
    edits = {name: _edits(hunks) for name, hunks in pool.items()}
    return {
        name: sum((own & theirs).total() for other, theirs in edits.items() if other != name)
        for name, own in edits.items()
    }


def _edits(hunks: Sequence[Hunk]) -> Counter[tuple[str, ...]]:
    """The pairs of neighbouring tokens that a file gains or loses. Code that only moves gives none."""

    def pairs(path: str, lines: list[str]) -> Counter[tuple[str, ...]]:
        return Counter(
            (path, *two) for line in lines for two in pairwise(_TOKEN.findall(line.replace('"', "'")))
        )

    net = Counter[tuple[str, ...]]()
    for hunk in hunks:
        net.update(pairs(hunk.path, hunk.added))
        net.subtract(pairs(hunk.path, hunk.removed))
    return Counter({("+" if count > 0 else "-", *pair): abs(count) for pair, count in net.items() if count})


def _code_lines(path: str, data: bytes) -> list[str]:
    text = source_text(path, data)
    if path.endswith(".py"):
        text = _PYTHON_NOISE.sub(lambda found: "" if found.lastgroup else found[0], text)
    return [line.rstrip() for line in text.split("\n") if line.strip()]
