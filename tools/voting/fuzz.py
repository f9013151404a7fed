"""Random fuzzing, the published baseline: values of the right type, and nothing more."""

from collections.abc import Sequence
from random import Random
from string import ascii_letters, digits
from typing import Any, cast

from .literals import Arguments, parse_arguments


def fuzz(seeds: Sequence[str], count: int, seed: int = 0) -> list[str]:
    """Return up to `count` argument lists with the types of the seeds, which are literals."""
    random = Random(seed)
    models = random.choices([parse_arguments(text) for text in seeds], k=count) if seeds else []
    drawn = (Arguments(tuple(_any(value, random) for value in model.values), model.names) for model in models)
    return list(dict.fromkeys(map(str, drawn)))


def _any(model: Any, random: Random) -> Any:
    kind = cast(Any, type(model))
    size = random.randint(0, 8)
    if kind is bool:
        return random.random() < 0.5
    if kind is int:
        return random.randint(-100, 100)
    if kind is float:
        return round(random.uniform(-100, 100), 3)
    if kind is str:
        return "".join(random.choices(ascii_letters + digits + " ", k=size))
    if kind is dict and model:
        return {
            _any(key, random): _any(item, random) for key, item in random.choices([*model.items()], k=size)
        }
    if kind is tuple:
        return tuple(_any(item, random) for item in model)
    if kind in (list, set) and model:
        items = [_any(item, random) for item in random.choices(sorted(model, key=repr), k=size)]
        return items if kind is list else set(items)
    return model
