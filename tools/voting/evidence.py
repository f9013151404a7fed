"""What speaks for the winner of a vote on functions, and whether more candidates could change it."""

from ...core.results.base import Check
from .ballot import Ballot
from .clusters import cluster
from .screening import missed, survivors


def weigh(ballot: Ballot, winner: str, stated: int) -> list[Check]:
    """The first `stated` examples are the task's own."""
    failed = [n for n, met in enumerate(ballot.passes[winner]) if not met]
    left = survivors(ballot)
    size = next((len(one.members) for one in cluster(left.fingerprints) if winner in one.members), 0)
    return [
        Check(
            name="examples",
            status="short" if failed or not stated else "passed",
            detail=missed(ballot, winner, failed[0]) if failed else f"passes {stated} examples",
        ),
        Check(
            name="agreement",
            status="passed" if size == len(left.programs) > 1 else "short",
            detail=f"{size} of {len(left.programs)} candidates agree",
        ),
    ]


def undecided(ballot: Ballot) -> bool:
    sizes = [len(one.members) for one in cluster(survivors(ballot).fingerprints)] + [0, 0]
    return sizes[0] - sizes[1] < 2
