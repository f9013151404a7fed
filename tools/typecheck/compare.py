"""When two errors are the same error."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher

from ...core.results.typecheck import TypeIssue
from ..repo.snapshot import digest
from .checker import source_lines
from .step import Step

# For each line of a changed file, counted from 0: the old line that it is, or the edit that it is part of.
_Places = dict[int, int | tuple[int, int]]

_SHIFTING = re.compile(r"(?<=\bline )\d+|(?<=<lambda>)\d+|(?<=\w@)\d+")
_QUOTED = re.compile(r"""(?<!\w)(["']).*?\1(?=[ .,;)]|$)""")
_TEMPORARY = re.compile(r"(?<![\w.])/(?:[^\s/\"']+/)+")


def error_hash(errors: Iterable[TypeIssue]) -> str | None:
    """Return None for no errors. The hash ignores line shifts, order and temporary paths."""
    rows = sorted((error.path, *_gist(error)) for error in errors)
    return digest(ascii(rows).encode())[:16] if rows else None


def brought(step: Step, before: Sequence[TypeIssue], after: Sequence[TypeIssue]) -> list[TypeIssue]:
    """Return those of `after` that are not in `before`. Each old error excuses one error at most.

    An error is old if it stands on the same line or on that line's rewrite, or if its line was moved.
    """
    paths = step.files.keys() & {error.path for error in before} & {error.path for error in after}
    places = {path: _places(path, *step.files[path]) for path in paths}

    def in_place(error: TypeIssue, side: int) -> Hashable:
        place = places[error.path][side].get(error.line - 1) if error.path in places else error.line
        return error.path, place, _gist(error)

    def moved(error: TypeIssue, _: int) -> Hashable:
        return error.path in step.files or error.path, error.snippet, _gist(error)

    def untouched(error: TypeIssue, side: int) -> Hashable:
        return in_place(error, side), error.snippet

    rules: list[Callable[[TypeIssue, int], Hashable]] = [untouched, moved, in_place]
    for rule in rules:
        old, new = [rule(error, 0) for error in before], [rule(error, 1) for error in after]
        before, after = _unmatched(before, old, new), _unmatched(after, new, old)
    return list(after)


def _gist(error: TypeIssue) -> tuple[str, str]:
    """The lines after the first are hints, some of which a checker prints only once in a run."""
    text = _TEMPORARY.sub("", _SHIFTING.sub("", error.message.partition("\n")[0]))
    return error.code, _QUOTED.sub(_unordered, text)


def _unordered(quoted: re.Match[str]) -> str:
    """A checker lists a union's members in the order in which it met them, anywhere in the project."""
    return " ".join(sorted(re.findall(r"\w+|\S", quoted[0]))) if " | " in quoted[0] else quoted[0]


def _unmatched(errors: Sequence[TypeIssue], keys: list[Hashable], others: list[Hashable]) -> list[TypeIssue]:
    spare = Counter(others)
    left: list[TypeIssue] = []
    for error, key in zip(errors, keys, strict=True):
        spare[key] -= 1
        if spare[key] < 0:
            left.append(error)
    return left


def _places(path: str, old: bytes | None, new: bytes | None) -> tuple[_Places, _Places]:
    before: _Places = {}
    after: _Places = {}
    matcher = SequenceMatcher(None, source_lines(path, old), source_lines(path, new))
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        for places, first, last in ((before, start, end), (after, new_start, new_end)):
            places.update(
                {n: start + n - first if tag == "equal" else (start, end) for n in range(first, last)}
            )
    return before, after
