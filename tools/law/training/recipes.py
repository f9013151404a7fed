"""What to train, and how."""

from dataclasses import dataclass, replace

from ....core.errors import UsageError


@dataclass(frozen=True)
class Recipe:
    """`batch` pairs make a step, `at_once` at a time. `imitation` weighs a likelihood loss on `chosen`."""

    base: str
    epochs: float
    batch: int
    at_once: int
    learning_rate: float
    beta: float
    imitation: float = 0
    rank: int = 16
    seed: int = 0


PRESETS = {
    "small": Recipe(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        1,
        batch=8,
        at_once=4,
        learning_rate=4e-4,
        beta=0.3,
        imitation=1,
    ),
    "paper": Recipe("Qwen/Qwen2.5-7B-Instruct", 3, batch=16, at_once=2, learning_rate=2e-5, beta=0.1),
}


def recipe(preset: str, **changes: str | float | None) -> Recipe:
    """A preset, with each of `changes` that is not null."""
    if preset not in PRESETS:
        raise UsageError(f"unknown --preset {preset!r}; choose {' or '.join(PRESETS)}")
    chosen = replace(PRESETS[preset], **{name: value for name, value in changes.items() if value is not None})
    for name in ("epochs", "learning_rate", "beta", "rank"):
        if not 0 < getattr(chosen, name) < float("inf"):
            raise UsageError(f"--{name.replace('_', '-')} must be a number above 0")
    if not 0 <= chosen.seed < 2**32:
        raise UsageError("--seed must be from 0 to 4294967295")
    return chosen
