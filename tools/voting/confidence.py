"""How often a winner with this much support was right, on the development pools."""

import math
from dataclasses import dataclass

from .backing import backers, results
from .ballot import Ballot
from .screening import survivors

# A logistic model; `vouchgraph eval vote --split dev` fits it and prints these numbers.
WEIGHTS = {"base": 1.0, "agreeing": 0.7, "dissenting": -0.8, "dropped": -0.3, "examples": 0.3, "silent": -1.5}
THRESHOLD = 0.88


@dataclass(frozen=True)
class Support:
    """`agreeing` includes the winner. `abstaining` candidates fail on some inputs, and agree on the rest.

    `answered` counts the inputs beyond the examples on which the winner gives a result, and `silent` is
    the share of all inputs on which it gives none.
    """

    agreeing: int
    abstaining: int
    dissenting: int
    dropped: int
    examples: int
    answered: int
    silent: float

    def features(self) -> dict[str, float]:
        return {
            "base": 1,
            "agreeing": math.log(max(self.agreeing, 1)),
            "dissenting": math.log1p(self.dissenting),
            "dropped": math.log1p(self.dropped),
            # The pools have no task with many more, so the model must not extrapolate.
            "examples": math.log1p(min(self.examples, 8)),
            "silent": math.sqrt(self.silent),
        }

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-sum(WEIGHTS[name] * value for name, value in self.features().items())))


def support(ballot: Ballot, winner: str) -> Support:
    """Measure the support of a usable candidate. What a model decided plays no part in it."""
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
        answered=len({left.inputs[index] for index, _ in own} - shown),
        silent=1 - len(own) / max(len(ballot.inputs), 1),
    )
