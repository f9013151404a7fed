"""How often a winner with this much support was right, on the development pools."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .backing import backers, results
from .ballot import Ballot
from .screening import survivors
from .size import size


@dataclass(frozen=True)
class Support:
    """`agreeing` includes the winner. `abstaining` candidates fail on some inputs, and agree on the rest.

    `unmet` counts the examples that the winner fails.
    `answered` counts the inputs beyond the examples on which the winner gives a result, `distinct` its
    different results, and `silent` is the share of all inputs on which it gives none.
    """

    agreeing: int
    abstaining: int
    dissenting: int
    dropped: int
    examples: int
    unmet: int
    answered: int
    distinct: int
    silent: float
    size: int

    @property
    def total(self) -> int:
        return self.agreeing + self.abstaining + self.dissenting + self.dropped

    def features(self) -> dict[str, float]:
        """Each is held to the range that the pools cover, so that the model does not extrapolate."""
        dissent = self.dissenting * min(1, 10 / self.total)
        return {
            "base": 1,
            "agreeing": _log(self.agreeing, 1, 10),
            "contested": min(dissent, 1),
            "dissenting": math.log1p(dissent),
            "dropped": self.dropped / self.total,
            "examples": _log(self.examples, 1, 8),
            "distinct": _log(self.distinct, 1, 60),
            "silent": math.sqrt(self.silent),
            "size": _log(self.size, 15, 250) - math.log(50),
        }


def _log(count: int, least: int, most: int) -> float:
    return math.log(min(max(count, least), most))


@dataclass(frozen=True)
class Calibration:
    """A logistic model of the chance that the winner is right, and the chance that `verified` takes."""

    weights: Mapping[str, float]
    threshold: float

    def confidence(self, support: Support) -> float:
        odds = sum(self.weights[name] * value for name, value in support.features().items())
        return 1 / (1 + math.exp(-odds))

    def admits(self, support: Support) -> bool:
        return self.confidence(support) >= self.threshold

    def at(self, threshold: float) -> "Calibration":
        return replace(self, threshold=threshold)


# `vouchgraph eval vote-fit` writes this file.
SHIPPED = Calibration(**json.loads(Path(__file__).with_suffix(".json").read_text()))


def support(ballot: Ballot, winner: str) -> Support:
    """Measure the support of a usable candidate. What a model decided or claimed plays no part in it."""
    left = survivors(ballot.as_stated(), keep=winner)
    given = results(left)
    own = given[winner]
    agreeing, behind = sum(other == own for other in given.values()), backers(given)[winner]
    shown = {example.arguments for example in left.examples}
    return Support(
        agreeing=agreeing,
        abstaining=behind - agreeing,
        dissenting=len(given) - behind,
        dropped=len(ballot.programs) - len(given),
        examples=len(left.examples),
        unmet=left.passes[winner].count(False),
        # Functions are told apart by their names alone, so to return one proves nothing.
        answered=len({left.inputs[index] for index, result in own if "<function " not in result} - shown),
        distinct=len({result for _, result in own}),
        silent=1 - len(own) / max(len(ballot.inputs), 1),
        size=size(ballot.programs[winner]),
    )
