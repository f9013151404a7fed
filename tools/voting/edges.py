"""Inputs at the edges of a few: where programs that agree on the usual ones part ways.

Random growth reaches each edge only by luck, and the edges of two arguments at once hardly ever.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any, TypeVar, cast

from .literals import Arguments, parse_arguments

_SEEDS, _ARGUMENTS, _DEPTH = 3, 12, 2
_SIZED = (list, tuple, str)

T = TypeVar("T")


def interleaved(*kinds: Iterable[T]) -> Iterator[T]:
    """The first of each kind, then the second of each, so that any number of the first covers them all."""
    turns = zip_longest(*([[item] for item in kind] for kind in kinds), fillvalue=list[T]())
    return (item for turn in turns for held in turn for item in held)


def edges(seeds: Sequence[str], count: int) -> list[str]:
    """Return up to `count` new argument lists with the types of the seeds, which are literals."""
    longest = map(parse_arguments, sorted(seeds, key=len)[::-1][:_SEEDS])
    texts = interleaved(*(kind for arguments in longest for kind in _kinds(arguments)))
    return list(islice((text for text in dict.fromkeys(texts) if text not in seeds), count))


def _kinds(arguments: Arguments) -> Iterator[list[str]]:
    """All the arguments at an edge together, and then each alone. A length follows its sequence."""
    values = arguments.values
    first = list(enumerate(values[:_ARGUMENTS]))
    lengths = {
        index: other
        for other, sized in reversed(first)
        for index, value in first
        if type(value) is int and type(sized) in _SIZED and value == len(sized)
    }
    choices = {index: _edges_of(value, _DEPTH) for index, value in first if index not in lengths}

    def text(changes: dict[int, Any]) -> str:
        changes |= {index: len(changes[other]) for index, other in lengths.items() if other in changes}
        return str(Arguments(tuple(changes.get(n, old) for n, old in enumerate(values)), arguments.names))

    yield [text({n: own[turn] for n, own in choices.items() if turn < len(own)}) for turn in range(2)]
    for index, own in choices.items():
        yield [text({index: edge}) for edge in own]


def _edges_of(value: Any, depth: int) -> list[Any]:
    kind = cast(Any, type(value))
    if kind is bool:
        return [not value]
    if kind is int:
        return [0, 1, -1, 2, -value]
    if kind is float:
        return [0.0, -value, 1.0, 0.5, 2.5, -0.5]
    if kind is str:
        return _text_edges(value)
    if kind in (list, tuple):
        return [*map(kind, _sequence_edges(list(value), depth))]
    if kind is set:
        return [set(), set(sorted(value, key=repr)[:1])]
    if kind is dict and value:
        key, item = next(iter(value.items()))
        inner = _edges_of(item, depth - 1)[:5] if depth else []
        return [{}, {key: item}, *({**value, key: edge} for edge in inner)]
    return []


def _text_edges(text: str) -> list[str]:
    cuts = [found.start() for found in re.finditer(r"\b", text)][1:-1]
    short = ["", text[:1], text[-1:], text[:2], text[1:], text[:-1]]
    odd = [text.swapcase(), f" {text}", f"{text} ", text.replace(" ", "  "), f"{text}.", " "]
    parts = [part for cut in cuts[:1] + cuts[-1:] for part in (text[:cut], text[cut:])]
    return list(interleaved(short, [*odd, *(text + last for last in "1é_\n")], parts))


def _sequence_edges(items: list[Any], depth: int) -> Iterator[list[Any]]:
    head = items[:1]
    shapes = [[], head, head * 2, items[:2], items[::-1], items + items[-1:], head * len(items)]
    first, last = (_edges_of(items[end], depth - 1) if items and depth else [] for end in (0, -1))
    # Where types are mixed, the task is likely to be about telling them apart.
    strangers = [[*items, one] for one in (True, None, 1.0)] if len(set(map(type, items))) > 1 else []
    inner = interleaved(
        [[edge, *items[1:]] for edge in first[:6]],
        [[edge] for edge in first[:3]],
        [[*items[:-1], edge] for edge in last[:3]],
        [[edge] * len(items) for edge in first[:2]],
    )
    return interleaved(shapes, [*strangers, *inner])
