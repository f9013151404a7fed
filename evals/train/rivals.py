"""Ways to tell a pair's sides apart without the model. Each gives a margin in favour of `chosen`."""

import math
import re
from collections import Counter
from collections.abc import Callable
from datetime import date

from ...tools.law.check import Checker
from ...tools.law.extract import extract
from ...tools.law.pairs.files import Pair
from ...tools.law.pairs.spelling import shape
from ...tools.law.store import Store

Rival = Callable[[Pair], float]


def baselines(train: list[Pair]) -> dict[str, Rival]:
    """The first two see only the format. The others see content, but know no law."""
    cited = Counter(pair.chosen_provision for pair in train)
    return {
        "shorter text": lambda pair: len(pair.rejected) - len(pair.chosen),
        "format": _counting(train, lambda text: [shape(text)[i : i + 3] for i in range(len(text))]),
        "lower number": lambda pair: 1 if pair.chosen < pair.rejected else -1,
        "characters": _counting(train, list),
        "most cited": lambda pair: cited[pair.chosen_provision] - cited[pair.rejected_provision],
    }


def _counting(train: list[Pair], features: Callable[[str], list[str]]) -> Rival:
    """Naive Bayes on the features in which a pair's sides differ."""

    def difference(pair: Pair) -> tuple[Counter[str], Counter[str]]:
        chosen, rejected = Counter(features(pair.chosen)), Counter(features(pair.rejected))
        return chosen - rejected, rejected - chosen

    good, bad = Counter[str](), Counter[str]()
    for chosen, rejected in map(difference, train):
        good.update(chosen)
        bad.update(rejected)

    def weight(side: Counter[str]) -> float:
        return sum(n * math.log((good[feature] + 1) / (bad[feature] + 1)) for feature, n in side.items())

    def margin(pair: Pair) -> float:
        chosen, rejected = difference(pair)
        return weight(chosen) - weight(rejected)

    return margin


def store_check(store: Store) -> Rival:
    """The side with the higher CQ. The query is the prompt without its numbers."""
    checker = Checker(store)

    def quality(pair: Pair, side: str) -> float:
        changed = [a == b for a, b in zip(pair.chosen, pair.rejected, strict=True)].index(False)
        text, at = pair.prompt + side, len(pair.prompt) + changed
        there = [m for m in extract(text, store.law, store.names) if m.start <= at < m.end]
        result = checker.check(text, there, date.fromisoformat(pair.date), re.sub(r"\d+", "", pair.prompt))
        return (result.cp or 0) * ((result.cr or 0) + (result.ct or 0)) / 2

    return lambda pair: quality(pair, pair.chosen) - quality(pair, pair.rejected)
