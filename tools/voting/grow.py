"""More inputs, grown from a few."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations
from random import Random
from typing import Any, cast

from .literals import Arguments, parse_arguments
from .shapes import Shaper

_SIZED = (list, tuple, str)
_TRIES = 8


def grow(seeds: Sequence[str], count: int, seed: int = 0, *, loose: bool = False) -> list[str]:
    """Return up to `count` new argument lists, the same for the same `seed`. Seeds must be literals to count.

    They keep the seeds' types and what holds in all of them: signs, order, alphabets, equal lengths, a
    length or an index given beside its list. `loose` ones keep only the types and the lengths that match.
    """
    parsed: list[Arguments] = []
    for text in seeds:
        with suppress(ValueError):
            parsed.append(parse_arguments(text))
    shaper = Shaper(Random(seed), loose)
    known = {str(arguments) for arguments in parsed}
    grown: list[str] = []
    for _ in range(_TRIES * count if parsed else 0):
        model = shaper.random.choice(parsed)
        rows = [
            one.values for one in parsed if (len(one.values), one.names) == (len(model.values), model.names)
        ]
        text = str(Arguments(tuple(_vary(shaper, model.values, rows)), model.names))
        if text not in known:
            known.add(text)
            grown.append(text)
        if len(grown) == count:
            break
    return grown


def _vary(shaper: Shaper, model: Sequence[Any], rows: Sequence[Sequence[Any]]) -> list[Any]:
    columns = list(zip(*rows, strict=True))
    values = [
        old if len(model) > 1 and shaper.chance(0.25) else shaper.like(column)
        for old, column in zip(model, columns, strict=True)
    ]
    links = [
        (a, b, list(zip(columns[a], columns[b], strict=True)))
        for a, b in permutations(range(len(model[:12])), 2)
    ]
    for a, b, pairs in links:
        if a < b and all(type(x) in _SIZED and type(x) is type(y) for x, y in pairs):
            matched = all(len(x) == len(y) for x, y in pairs)
            if shaper.chance(0.15):
                values[b] = values[a] if matched or shaper.loose else values[b]
            if matched and len(values[a]) != len(values[b]):
                values[b] = shaper.like(columns[b], len(values[a]))
    for a, b, pairs in links:
        values[b] = _related(shaper, values[a], values[b], pairs)
    return values


def _related(shaper: Shaper, first: Any, second: Any, pairs: Sequence[tuple[Any, Any]]) -> Any:
    """Return `second`, or a value for it that stands to `first` as it does in all the `pairs`."""
    if all(type(x) in _SIZED and type(y) is int for x, y in pairs):
        if all(y == len(x) for x, y in pairs):
            return len(first)
        member = all(type(x) is not str and y in x for x, y in pairs)
        if all(0 <= y < len(x) for x, y in pairs) and not shaper.chance(0.3 * shaper.loose + 0.3 * member):
            low = min(1, len(first) - 1, *(y for _, y in pairs)) if first else 0
            return shaper.random.randint(low, max(low, len(first) - 1))
    if all(type(x) in _SIZED and (type(x) is not str or type(y) is str) and y in x for x, y in pairs):
        if first and shaper.chance(0.7):
            start = shaper.random.randrange(len(first))
            return first[start : start + max(1, len(second))] if type(first) is str else first[start]
    elif all(type(x) is int and type(y) is int for x, y in pairs):
        if shaper.loose:
            return first if shaper.chance(0.08) else second
        if len(pairs) > 1 and all(x <= y for x, y in pairs) and second < first:
            return first + shaper.random.randint(0, 5)
    return second


def enlarge(seeds: Sequence[str], count: int, seed: int = 0) -> list[str]:
    """Return inputs with larger numbers and longer sequences than the seeds, the largest last."""
    random = Random(seed)
    enlarged: list[str] = []
    for turn, text in enumerate(grow(seeds, count, seed + 1)):
        arguments = parse_arguments(text)
        ceiling = round(30 * 10 ** (5 * (turn / count) ** 2))
        sizes = [len(value) for value in arguments.values if type(value) in _SIZED]
        times = random.randint(2, 5)
        values = [
            value * times
            if type(value) in _SIZED or (type(value) is int and value in sizes)
            else value
            if sizes
            else _larger(value, random, ceiling)
            for value in arguments.values
        ]
        values = [
            [_larger(item, random, ceiling) for item in cast(list[Any], value)]
            if type(value) is list
            else value
            for value in values
        ]
        enlarged.append(str(Arguments(tuple(values), arguments.names)))
    return [text for text in dict.fromkeys(enlarged) if text not in seeds]


def _larger(value: Any, random: Random, ceiling: int) -> Any:
    if type(value) is int:
        return random.randint(ceiling // 3, ceiling) * (-1 if value < 0 else 1)
    return round(value * random.uniform(1, ceiling), 4) if type(value) is float else value
