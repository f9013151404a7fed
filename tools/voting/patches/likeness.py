"""What patches change in the code's text, comments and layout apart, and how much of it they share."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ....core.results.base import Record
from ...repo.snapshot import Changes, Snapshot
from ...repo.source import source_text
from ...retrieval.symbols import Symbol, find_symbols

_REPLACED_POWER, _PLACES_POWER, _MOST_PLACES = 2, 4, 6
_TOKEN = re.compile(r"\w+|[^\w\s]")
_IMPORT = re.compile(r"\s*(from \S+ )?import ")
_PROSE = (".md", ".rst", ".txt")
_PYTHON_NOISE = re.compile(
    r'''(?P<doc>^[ \t]*[rRuU]?(?:"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'))'''
    r'''|"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''''
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?P<comment>#[^\n]*)""",
    re.DOTALL | re.MULTILINE,
)


class Hunk(Record):
    """Lines of code that go and come. `places` are the old definitions that they lie in; "" is the file."""

    path: str
    removed: list[str]
    added: list[str]
    places: list[str] = []


def hunks_of(snapshot: Snapshot, code: Changes) -> list[Hunk]:
    return [
        hunk
        for path, data in code.items()
        if not path.endswith(_PROSE)
        for hunk in _hunks(path, snapshot.read(path) or b"", data or b"")
    ]


def _hunks(path: str, before: bytes, after: bytes) -> Iterator[Hunk]:
    old, new = _code_lines(path, before), _code_lines(path, after)
    old_symbols = find_symbols(path, before)
    known = {symbol.name for symbol in old_symbols}
    new_symbols = [symbol for symbol in find_symbols(path, after) if symbol.name in known]
    matcher = difflib.SequenceMatcher(None, [text for _, text in old], [text for _, text in new])
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind != "equal":
            removed, added = old[start:end], new[first:last]
            yield Hunk(
                path=path,
                removed=[text for _, text in removed],
                added=[text for _, text in added],
                places=sorted({*_places(old_symbols, removed), *_places(new_symbols, added)}),
            )


def _places(symbols: Sequence[Symbol], lines: Sequence[tuple[int, str]]) -> Iterator[str]:
    around = [one for one in symbols if lines and one.start <= lines[-1][0] and lines[0][0] <= one.end]
    for number, text in lines:
        if not _IMPORT.match(text):
            yield next((one.name for one in reversed(around) if one.start <= number <= one.end), "")


def thoroughness(pool: Mapping[str, Sequence[Hunk]]) -> dict[str, int]:
    """Score each patch by how much of the job it seems to do. This is a guess from its text.

    Wrong patches often do a part of what is needed, and not all the same part. So it counts to make the
    others' edits, to replace the lines that they replace, and to change more definitions, up to a few.
    """
    edits, replaced = shared_edits(pool), _shared({name: _replaced(hunks) for name, hunks in pool.items()})

    def score(name: str) -> int:
        places = min(len({(hunk.path, place) for hunk in pool[name] for place in hunk.places}), _MOST_PLACES)
        return (1 + edits[name]) * (1 + replaced[name]) ** _REPLACED_POWER * (1 + places) ** _PLACES_POWER

    return {name: score(name) for name in pool}


def shared_edits(pool: Mapping[str, Sequence[Hunk]]) -> dict[str, int]:
    """For each patch, its edits that others make too, counted once for each of those others."""
    return _shared({name: _edits(hunks) for name, hunks in pool.items()})


def _shared(pool: Mapping[str, Counter[tuple[str, ...]]]) -> dict[str, int]:
    return {
        name: sum((own & theirs).total() for other, theirs in pool.items() if other != name)
        for name, own in pool.items()
    }


def _replaced(hunks: Sequence[Hunk]) -> Counter[tuple[str, ...]]:
    """The lines that go and do not come back elsewhere."""
    removed = {(hunk.path, line.strip()) for hunk in hunks for line in hunk.removed}
    added = {(hunk.path, line.strip()) for hunk in hunks for line in hunk.added}
    return Counter(removed - added)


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


def _code_lines(path: str, data: bytes) -> list[tuple[int, str]]:
    """The lines that hold code, each with its number."""
    text = source_text(path, data)
    if path.endswith(".py"):
        text = _PYTHON_NOISE.sub(
            lambda found: "\n" * found[0].count("\n") if found.lastgroup else found[0], text
        )
    return [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
