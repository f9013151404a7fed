"""From margins in favour of `chosen` to accuracies."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from ....core.results.train import Accuracy
from ..pairs.files import Pair


def shares(pairs: list[Pair], margins: Iterable[float]) -> dict[str, float]:
    """How often the margin is positive, by corruption and in `all`. A tie counts as half."""
    wins: dict[str, list[float]] = defaultdict(list)
    for pair, value in zip(pairs, margins, strict=True):
        for kind in {pair.corruption, "all"}:
            wins[kind].append(0.5 if value == 0 else float(value > 0))
    return {kind: round(fmean(wins[kind]), 4) for kind in sorted(wins, key=lambda k: (k == "all", k))}


def accuracies(pairs: list[Pair], before: list[float], after: list[float]) -> dict[str, Accuracy]:
    gains = [new - old for old, new in zip(before, after, strict=True)]
    old, new, gained = (shares(pairs, margins) for margins in (before, after, gains))
    return {
        kind: Accuracy(
            pairs=sum(kind in ("all", pair.corruption) for pair in pairs),
            before=old[kind],
            after=new[kind],
            reward=gained[kind],
        )
        for kind in old
    }
