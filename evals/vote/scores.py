"""Accuracy, the gap closed, and their uncertainty. A score is one case's result: 1 for a right pick."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...tools.voting.ballot import Ballot
from ...tools.voting.rules import RULES
from .cases import Case
from .tables import percent

Scores = NDArray[np.float64]
_RESAMPLES = 10_000


def picks(cases: Sequence[Case], rule: str, view: Callable[[Ballot], Ballot] = lambda one: one) -> Scores:
    """Score a rule on a view of each case's ballot. To pick nothing is to be wrong."""
    return scores(any(case.right) and case.is_right(RULES[rule](view(case.ballot))) for case in cases)


def scores(values: Iterable[float]) -> Scores:
    return np.fromiter(values, np.float64)


def chance(cases: Sequence[Case]) -> Scores:
    return scores(sum(case.right) / len(case.right) for case in cases)


def best(cases: Sequence[Case]) -> Scores:
    return scores(any(case.right) for case in cases)


def accuracy(scored: Scores) -> float | None:
    return percent(float(scored.sum()), len(scored))


def gap(cases: Sequence[Case], scored: Scores) -> float | None:
    """The per cent of the way from a random pick to the best pick."""
    floor = chance(cases).sum()
    return percent(float(scored.sum() - floor), float(best(cases).sum() - floor))


class Bootstrap:
    """Draws tasks with replacement. Pools share their tasks, so a task's cases are drawn together."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        tasks, self._task = np.unique([case.task_id for case in cases], return_inverse=True)
        shares = np.full(len(tasks), 1 / len(tasks))
        self._draws = np.random.default_rng(0).multinomial(len(tasks), shares, _RESAMPLES).astype(np.float64)

    def _sums(self, scored: Scores) -> Scores:
        return self._draws @ np.bincount(self._task, scored)

    def gap_interval(self, scored: Scores) -> str | None:
        """The 95% interval of the gap closed."""
        floor = chance(self._cases)
        gained, room = self._sums(scored - floor), self._sums(best(self._cases) - floor)
        if not room.any():
            return None
        low, high = np.percentile(100 * gained[room > 0] / room[room > 0], [2.5, 97.5])
        return f"{low:.0f} to {high:.0f}"

    def p(self, first: Scores, second: Scores) -> float:
        """Two-sided and paired."""
        lead = self._sums(first - second)
        rarer = min(int((lead <= 0).sum()), int((lead >= 0).sum()))
        return round(min(1.0, 2 * (rarer + 1) / (_RESAMPLES + 1)), 4)
