"""What speaks for the winner of a vote on functions, and whether more candidates could change it."""

import math
from dataclasses import replace

from ...core.results.base import Check
from .ballot import Ballot
from .confidence import SHIPPED, Calibration, Support
from .screening import missed

MIN_INPUTS = 3
LEAD = 2
LEAD_UNMET = 6
REACH = 4


def weigh(ballot: Ballot, winner: str, support: Support, calibration: Calibration = SHIPPED) -> list[Check]:
    return [_examples(ballot, winner), _inputs(support), _agreement(support, calibration)]


def undecided(support: Support) -> bool:
    """Whether the winner lacks a lead of two, or a few more candidates could verify it."""
    lead = min(support.agreeing + support.abstaining - support.dissenting, support.agreeing + 1)
    hoped = replace(support, agreeing=support.agreeing + REACH)
    return lead < (LEAD_UNMET if support.unmet else LEAD) or (
        support.examples > 0 and not support.unmet and _enough(hoped) and not _enough(support)
    )


def _enough(support: Support, calibration: Calibration = SHIPPED) -> bool:
    # Those that raise where the winner returns may be right to, so they must not outnumber it.
    majority = support.agreeing > support.abstaining + support.dissenting
    return support.agreeing >= 2 and majority and calibration.admits(support)


def _examples(ballot: Ballot, winner: str) -> Check:
    stated = len(ballot.examples) - ballot.decided
    if failed := [index for index, met in enumerate(ballot.passes[winner]) if not met]:
        which = "the tie-break" if failed[0] >= stated else "an example"
        alone = any(met[failed[0]] for met in ballot.passes.values())
        lead = f"fails {which}" if alone else f"every candidate fails {which}, so it is not enforced"
        return Check(name="examples", status="short", detail=f"{lead}: {missed(ballot, winner, failed[0])}")
    if unread := ballot.task.unread:
        return Check(name="examples", status="short", detail=f"cannot read, so did not check: {unread[0]}")
    if not stated:
        detail = "no example to check against, and candidates can agree on a wrong result"
        return Check(name="examples", status="short", detail=detail)
    return Check(name="examples", status="passed", detail=f"passes {_count(stated, 'example')} of {stated}")


def _inputs(support: Support) -> Check:
    detail = f"compared on {_count(support.answered, 'input')}" + " beyond the examples" * bool(
        support.examples
    )
    if support.answered >= MIN_INPUTS:
        return Check(name="inputs", status="passed", detail=detail)
    return Check(name="inputs", status="short", detail=f"{detail}, where {MIN_INPUTS} are needed")


def _agreement(support: Support, calibration: Calibration) -> Check:
    others = [
        (support.dissenting, "with other results"),
        (support.abstaining, "failing on some inputs"),
        (support.dropped, "dropped"),
    ]
    parts = [
        f"{support.agreeing} of {support.total} agree"
        if support.agreeing > 1
        else "no second candidate agrees"
    ]
    parts += [f"{count} {what}" for count, what in others if count]
    if support.agreeing > 1 and support.examples:
        # Rounded down, so that a confidence below the threshold never reads as equal to it.
        confidence = math.floor(100 * calibration.confidence(support)) / 100
        parts.append(f"confidence {confidence:.2f} (threshold {calibration.threshold:.2f})")
    status = "passed" if _enough(support, calibration) else "short"
    return Check(name="agreement", status=status, detail=", ".join(parts))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
