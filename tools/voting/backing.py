"""Who stands behind whom.

Whole fingerprints split right programs over inputs that the task never meant, where one raises and another
copes. So a candidate backs each one that gives the same result wherever it gives a result itself.
"""

import re
from collections import Counter
from collections.abc import Container, Mapping

from ...core.results.vote import Outcome
from .ballot import Ballot

Results = Mapping[str, frozenset[tuple[int, str]]]
"""For each candidate, the inputs (by position) on which it gives a result, each with that result."""

_WHOLE_FLOAT = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(?<=\d)\.0\b""")


def results(ballot: Ballot) -> Results:
    """`2.0` counts as `2`. Changed arguments count if nothing is returned, or most candidates change them."""
    changers = sum(any(one.changed for one in outcomes) for outcomes in ballot.fingerprints.values())
    in_place = 2 * changers > len(ballot.fingerprints)

    def text(outcome: Outcome) -> str:
        whole = outcome.value + outcome.changed * (in_place or outcome.value == "None") or outcome.status
        return _WHOLE_FLOAT.sub(r"\1", whole) if ".0" in whole else whole

    return {
        name: frozenset((index, text(one)) for index, one in enumerate(outcomes) if ballot.is_result(one))
        for name, outcomes in ballot.fingerprints.items()
    }


def backers(given: Results) -> dict[str, int]:
    """Return how many candidates back each one, itself included."""
    groups = Counter(given.values())
    behind = {own: sum(count for other, count in groups.items() if other <= own) for own in groups}
    return {name: behind[own] for name, own in given.items()}


def agreement(given: Results, weights: Mapping[str, int], inputs: Container[int]) -> dict[str, int]:
    """Return for each candidate the weight of those that give the same result, summed over these inputs."""
    votes = Counter[tuple[int, str]]()
    for name, own in given.items():
        votes.update({pair: weights[name] for pair in own if pair[0] in inputs})
    return {name: sum(map(votes.__getitem__, own)) for name, own in given.items()}
