"""The default rule: the task's examples first, then backing and agreement, then the simpler program."""

from .backing import agreement, backers, results
from .ballot import Ballot
from .screening import survivors
from .size import size

# Of two programs the smaller is more often right, but that must decide only a near tie.
_SIZE_POWER, _MOST_SIZE_RATIO = 0.4, 2
_CLAIMS_POWER = 2


def consensus(ballot: Ballot) -> str | None:
    left = survivors(ballot)
    given = results(left)
    # Claims that a candidate meets count for it, and for each one that it agrees with.
    weights = {name: (1 + left.claims_met(name)) ** _CLAIMS_POWER for name in given}
    behind, agreed = backers(given), agreement(given, weights, range(len(left.inputs)))
    # The task allows the inputs that it shows, which is not known of the others.
    shown = agreement(
        given, weights, {index for index, text in enumerate(left.inputs) if text in left.task.seeds}
    )
    sizes = {name: size(left.programs[name]) for name in given}
    smallest = min(sizes.values(), default=0)

    def merit(name: str) -> tuple[float, bool, int]:
        bulk = min(sizes[name] / smallest, _MOST_SIZE_RATIO) ** _SIZE_POWER
        score = behind[name] * agreed[name] * (1 + shown[name]) * weights[name] / bulk
        return score, not any(one.changed for one in left.fingerprints[name]), -sizes[name]

    return max(given, key=merit, default=None)
