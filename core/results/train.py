"""What `law pairs` and `law train` return."""

from .base import Record


class PairsFile(Record):
    """`corruptions` counts the file's pairs by their kind."""

    path: str
    decisions: int
    pairs: int
    corruptions: dict[str, int]


class PairsResult(Record):
    law: str
    seed: int
    train: PairsFile
    test: PairsFile


class Accuracy(Record):
    """Shares of held-out pairs; a tie counts as half.

    `before`, `after`: the model finds `chosen` the likelier. `reward`: training favoured `chosen` the more.
    """

    pairs: int
    before: float
    after: float
    reward: float


class TrainResult(Record):
    """`model` is a value for `--model`. `cpu_seconds` is the processor time of the steps that were kept."""

    model: str
    base: str
    adapter: str
    device: str
    pairs: int
    steps: int
    cpu_seconds: float
    held_out: dict[str, Accuracy]
    """By corruption, and `all`."""
