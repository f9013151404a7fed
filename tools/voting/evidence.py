"""What speaks for the winner of a vote on functions, and whether more candidates could change it."""

from dataclasses import replace

from ...core.results.base import Check
from .ballot import Ballot
from .confidence import THRESHOLD, Support
from .screening import missed

MIN_INPUTS = 3
LEAD = 2


def weigh(ballot: Ballot, winner: str, support: Support) -> list[Check]:
    return [_examples(ballot, winner), _inputs(support), _agreement(support)]


def undecided(support: Support) -> bool:
    """Whether the winner lacks a lead of two, or one more candidate could verify it."""
    lead = min(support.agreeing + support.abstaining - support.dissenting, support.agreeing + 1)
    within_reach = support.examples > 0 and _enough(replace(support, agreeing=support.agreeing + 1))
    return lead < LEAD or (within_reach and not _enough(support))


def _enough(support: Support) -> bool:
    # Those that raise where the winner returns may be right to, so they must not outnumber it.
    majority = support.agreeing > support.abstaining + support.dissenting
    return support.agreeing >= 2 and majority and support.confidence >= THRESHOLD


def _examples(ballot: Ballot, winner: str) -> Check:
    stated = len(ballot.examples) - ballot.decided
    if failed := [index for index, met in enumerate(ballot.passes[winner]) if not met]:
        which = "the tie-break" if failed[0] >= stated else "an example"
        alone = any(met[failed[0]] for met in ballot.passes.values())
        lead = f"fails {which}" if alone else f"every candidate fails {which}, so it is not enforced"
        return Check(name="examples", status="short", detail=f"{lead}: {missed(ballot, winner, failed[0])}")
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


def _agreement(support: Support) -> Check:
    others = [
        (support.dissenting, "with other results"),
        (support.abstaining, "failing on some inputs"),
        (support.dropped, "dropped"),
    ]
    total = support.agreeing + sum(count for count, _ in others)
    parts = [f"{support.agreeing} of {total} agree" if support.agreeing > 1 else "no second candidate agrees"]
    parts += [f"{count} {what}" for count, what in others if count]
    if support.agreeing > 1 and support.examples:
        parts.append(f"confidence {support.confidence:.2f} (threshold {THRESHOLD})")
    return Check(name="agreement", status="passed" if _enough(support) else "short", detail=", ".join(parts))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
