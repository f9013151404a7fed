"""The parts of a file that matter, within a budget of characters."""

import re
from collections.abc import Sequence

from ..retrieval.symbols import Symbol, find_symbols
from .source import source_text

_WHOLE = 8000
_HEAD = 40
_WINDOW = 30
_LINE = 1000


def excerpt(path: str, data: bytes, focus: Sequence[int], issue: str, budget: int) -> str:
    """Return a small file whole. Of another, the definitions around the `focus` lines, the best first.

    Where one is too long, or there is no focus, the lines that share the most words with `issue` stand in.
    """
    text = source_text(path, data)
    if len(text) <= min(budget, _WHOLE):
        return text
    lines = [line[:_LINE] for line in text.split("\n")]
    symbols = find_symbols(path, data)
    shown: set[int] = set()

    def take(start: int, end: int) -> bool:
        nonlocal budget
        outer = {s.start for s in symbols if s.start < start and end <= s.end}
        new = (outer | set(range(max(start, 1), min(end, len(lines)) + 1))) - shown
        if (cost := sum(len(lines[number - 1]) + 1 for number in new) + 60) > budget:
            return False
        budget -= cost
        shown.update(new)
        return True

    for line in focus or [_likeliest(lines, issue, 1, len(lines))]:
        around = enclosing(symbols, line)
        if around and take(around.start, around.end):
            continue
        if around and line == around.start:
            line = _likeliest(lines, issue, around.start, around.end)
        _ = take(line - _WINDOW, line + _WINDOW) or take(line - 3, line + 3) or take(line, line)
    take(1, min(_HEAD, symbols[0].start - 1 if symbols else _HEAD))
    parts: list[str] = []
    last = 0
    for number in [*sorted(shown), len(lines) + 1]:
        parts += [f"[lines {last + 1} to {number - 1} are not shown]"] if number > last + 1 else []
        parts += lines[number - 1 : number]
        last = number
    return "\n".join(parts)


def enclosing(symbols: Sequence[Symbol], line: int) -> Symbol | None:
    """The innermost definition that holds the line."""
    return next((symbol for symbol in reversed(symbols) if symbol.start <= line <= symbol.end), None)


def _likeliest(lines: list[str], issue: str, start: int, end: int) -> int:
    words = set(re.findall(r"\w{3,}", issue))
    return max(range(start, end + 1), key=lambda n: len(words.intersection(re.findall(r"\w+", lines[n - 1]))))
