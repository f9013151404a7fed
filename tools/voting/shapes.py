"""New values in the shape of some that were seen."""

import re
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, cast

_TOKEN = re.compile(r"[A-Za-z]+|\d+|.", re.DOTALL)
_ODD_CHARACTERS = " _-.,!1aAzZ0"
_LONGEST = 12


class Shaper:
    """Keeps what all the seen values have in common: type, sign, order, alphabet, width.

    A `loose` one keeps only the types, and favours edges: empty, zero, negative, repeated.
    """

    def __init__(self, random: Random, loose: bool) -> None:
        self.random, self.loose = random, loose

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def like(self, seen: Sequence[Any], length: int | None = None) -> Any:
        """`length` is that of the result, where it has one."""
        model = self.random.choice(seen)
        kind = _kind(model)
        alike = [value for value in seen if _kind(value) is kind]
        if kind is bool:
            return self.chance(0.5)
        if kind is int:
            return self._integer(model, alike)
        if kind is float:
            return self._float(model, alike)
        if kind is complex:
            return complex(self._float(model.real, [model.real]), self._float(model.imag, [model.imag]))
        if kind is str:
            return self._text(model, alike, length)
        if kind is bytes:
            texts = [value.decode("latin-1") for value in alike]
            return self._text(model.decode("latin-1"), texts, length).encode("latin-1", "replace")
        if kind is dict:
            return self._mapping(model, alike)
        if kind is set:
            return set(self._items([sorted(value, key=repr) for value in alike], length))
        if kind in (list, tuple):
            items = (
                self._record(alike) if length is None and _are_records(alike) else self._items(alike, length)
            )
            return items if kind is list else tuple(items)
        return model

    def _integer(self, model: int, seen: Sequence[int]) -> int:
        low, high = min(seen), max(seen)
        if len(seen) > 3 and set(seen) == {0, 1} and not (self.loose and self.chance(0.1)):
            return self.random.randint(0, 1)
        floor = min(low, -5) if low < 0 else min(low, 1)
        if self.loose and self.chance(0.35):
            return self.random.choice([0, 0, 1, -1, -abs(model), -self.random.randint(2, 12)])
        options = [
            model,
            model + self.random.choice([-2, -1, 1, 2]),
            self.random.randint(max(floor, -10), 10),
            self.random.randint(max(floor, -3), 4),
            self.random.randint(floor, max(high, 5)),
            self.random.randint(floor, 2 * max(high, 8)),
        ]
        return max(floor, self.random.choice(options))

    def _float(self, model: float, seen: Sequence[float]) -> float:
        high = min(max(1.0, *map(abs, seen)), 1e100)
        if self.chance(0.2):
            return model
        value = round(self.random.uniform(0, 1.5 * high), self.random.choice([0, 1, 1, 2, 3]))
        if self.loose and self.chance(0.15):
            return 0.0
        return -value if (min(seen) < 0 or self.loose) and self.chance(0.35) else value or 0.5

    def _length(self, seen: Sequence[Any]) -> int:
        lengths = [len(value) for value in seen]
        if self.loose and self.chance(0.2):
            return self.random.randint(0, 1)
        if self.chance(0.3):
            return min(self.random.choice(lengths), 3 * _LONGEST)
        return self.random.randint(min(*lengths, 1), min(max(*lengths, 4) + 2, _LONGEST))

    def _text(self, model: str, seen: Sequence[str], length: int | None) -> str:
        alphabet = sorted(set("".join(seen))) or list("abc")
        if self.loose and self.chance(0.4):
            alphabet += [*"".join(alphabet).swapcase()[::3], *self.random.sample(_ODD_CHARACTERS, 4)]
        if all(len(text) == 1 for text in seen):
            length = 1
        if length is not None or self.chance(0.3 if self.loose or len(_TOKEN.findall(model)) < 3 else 0.1):
            few = self.random.sample(alphabet, min(len(alphabet), self.random.choice([2, 3, 5, 30])))
            return "".join(self.random.choices(few, k=self._length(seen) if length is None else length))
        tokens = _TOKEN.findall(model)
        if self.chance(0.15) or not tokens:
            return model
        if len(tokens) < 3 or self.chance(0.5 if self.loose else 0.15):
            return "".join(self._edit(list(model), alphabet)) or model * (not self.loose)
        if " " in model and self.chance(0.5):
            words = [word for text in seen for word in text.split()] or [""]
            return " ".join(self._edit(model.split(" "), words)) or model
        for _ in range(self.random.randint(1, 3)):
            index = self.random.randrange(len(tokens))
            tokens[index] = self._token(tokens[index], alphabet)
        return "".join(tokens)

    def _token(self, token: str, alphabet: Sequence[str]) -> str:
        """Return a number for a number and a word for a word, so that a format such as a date holds."""
        for family in (digits, ascii_lowercase + ascii_uppercase):
            if token[0] in family:
                return "".join(self._edit(list(token), [one for one in alphabet if one in family])) or token
        marks = [one for one in alphabet if not one.isalnum() and one != " "]
        return self.random.choice(marks) if marks and token != " " else token

    def _edit(self, items: list[Any], spare: Sequence[Any]) -> list[Any]:
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randrange(len(items) + 1)
            new, rest = self.random.choice(spare), items[at + 1 :]
            items = self.random.choice(
                [
                    [*items[:at], new, *rest],
                    [*items[:at], new, *items[at:]],
                    [*items[:at], *rest],
                    [*items[: at + 1], *items[at:]],
                    [*items[at:], *items[:at]],
                    items[: at + 1],
                    items[at:],
                ]
            )
        return items

    def _record(self, seen: Sequence[Sequence[Any]]) -> list[Any]:
        fields = [self.like(column) for column in zip(*seen, strict=True)]
        return _ordered_like(fields, seen) if len(seen) > 2 and not self.loose else fields

    def _items(self, seen: Sequence[Sequence[Any]], length: int | None) -> list[Any]:
        pool = [item for value in seen for item in value]
        if not pool:
            return [
                self.random.randint(0, 9) for _ in range(length or self.random.randint(0, 3) * self.loose)
            ]
        model = list(self.random.choice(seen))
        widths = [{len(row) for row in value if _kind(row) in (list, tuple)} for value in seen if value]
        width = None
        if all(len(each) == 1 for each in widths) and all(_kind(row) is list for row in pool):
            square = all(len(value) == len(value[0]) for value in seen if value)
            length = length if length is not None or not square else self.random.randint(1, 4)
            if square or len({len(row) for row in pool}) > 1:
                width = length if square else self.random.randint(1, 4)
            elif not _are_records(pool):
                width = len(pool[0])
        if length is None and width is None and self.chance(0.3):
            items = self._edit(model, [self.like(pool), *model[:_LONGEST]])[: 3 * _LONGEST]
            items = items or model * (not self.loose)
        else:
            count = self._length(seen) if length is None else length
            items = [self.like(pool, width) for _ in range(count)]
            if items and self.chance(0.3):
                items = self.random.choices(items[: 1 + count // 2], k=count)
        if self.loose:
            return items
        if (
            length is None
            and len(pool) > 5
            and all(len(set(map(repr, value))) == len(value) for value in seen)
        ):
            items = list({repr(item): item for item in items}.values())
        return _ordered_like(items, seen) if any(len(value) > 2 for value in seen) else items

    def _mapping(self, model: dict[Any, Any], seen: Sequence[dict[Any, Any]]) -> dict[Any, Any]:
        values = [value for each in seen for value in each.values()]
        if not values:
            return {}
        same_keys = len(seen) > 1 and all(each.keys() == model.keys() for each in seen)
        if same_keys or len(set(map(_kind, model.values()))) > 1:
            return {key: self.like([each[key] for each in seen if key in each]) for key in model}
        return {key: self.like(values) for key in self._items([list(each) for each in seen], None)}


def _kind(value: Any) -> Any:
    return cast(Any, type(value))


def _are_records(seen: Sequence[Sequence[Any]]) -> bool:
    """Whether position has a meaning: several short ones of one length, or one of mixed types."""
    if len({len(value) for value in seen}) > 1 or not 2 <= len(seen[0]) <= 4:
        return False
    mixed = len({_kind(item) for item in seen[0]} - {float}) > 1
    return (len(seen) > 1 and (len(seen[0]) == 2 or _kind(seen[0]) is tuple)) or (
        mixed and _kind(seen[0]) is tuple
    )


def _ordered_like(items: list[Any], seen: Sequence[Sequence[Any]]) -> list[Any]:
    try:
        for reverse in (False, True):
            if all(list(value) == sorted(value, reverse=reverse) for value in seen):
                return sorted(items, reverse=reverse)
    except TypeError:
        pass
    return items
