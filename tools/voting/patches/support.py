"""What the unvouched tests say of each candidate. Nothing runs here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from ....core.results.base import Check
from ....core.results.vote import Outcome
from .unvouched import Unvouched

Claimed = Mapping[str, Sequence[Outcome]]


def telling(tests: Unvouched, claimed: Claimed) -> list[int]:
    """The stable claims that some code fails and that do not end alike everywhere."""
    return [
        index
        for index, before in enumerate(tests.unpatched)
        if before.status != "unstable" and any(outcomes[index] != before for outcomes in claimed.values())
    ]


def support(tests: Unvouched, claimed: Claimed) -> dict[str, Fraction]:
    """Each test is worth 1, shared among those of its credible claims on which the candidates split."""
    split = [i for i in _credible(tests, claimed) if not all(row[i].ok for row in claimed.values())]
    shares = Counter(tests.claims[index].whole for index in split)
    return {
        name: sum((Fraction(1, shares[tests.claims[i].whole]) for i in split if row[i].ok), Fraction())
        for name, row in claimed.items()
    }


def claims_check(tests: Unvouched, claimed: Claimed, winner: str) -> list[Check]:
    """A claim can stand in the way of `verified`, and never counts towards it."""
    for index in _credible(tests, claimed):
        if not (ours := claimed[winner][index]).ok:
            rival = next(name for name, row in claimed.items() if row[index].ok)
            detail = f"{rival} passes the unvouched {tests.claims[index]}, where {winner} {ours}"
            return [Check(name="claims", status="short", detail=detail)]
    return []


def _credible(tests: Unvouched, claimed: Claimed) -> list[int]:
    """Some candidate has to meet a claim. One that holds now and that most overturn may describe the bug."""
    passes = {index: sum(row[index].ok for row in claimed.values()) for index in telling(tests, claimed)}
    return [i for i, n in passes.items() if n and (2 * n > len(claimed) or not tests.unpatched[i].ok)]
