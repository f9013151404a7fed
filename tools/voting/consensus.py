"""The default rule: the task's examples first, then backing and agreement, then the simpler program."""

import ast
from functools import lru_cache

from .backing import agreement, backers, results
from .ballot import Ballot
from .literals import parse_python
from .screening import survivors


def consensus(ballot: Ballot) -> str | None:
    left = survivors(ballot)
    given = results(left)
    behind, agreed = backers(given), agreement(given)
    scores = {name: behind[name] * agreed[name] for name in given}
    best = max(scores.values(), default=0)
    return min(
        (name for name in scores if scores[name] == best),
        key=lambda name: (any(one.changed for one in left.fingerprints[name]), size(left.programs[name])),
        default=None,
    )


@lru_cache(maxsize=1024)
def size(program: str) -> int:
    """The number of syntax nodes in a program that parses."""
    return sum(1 for _ in ast.walk(parse_python(program)))
