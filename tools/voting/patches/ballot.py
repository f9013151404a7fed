"""Weighing the trials: who is dropped, and who wins. Nothing runs here."""

import re
from collections.abc import Callable, Mapping, Sequence

from ....core.results.base import Check
from ....core.results.vote import Cluster, Outcome, VoteResult
from ..clusters import Fingerprints, cluster, differences, row
from ..verdict import decide
from .evidence import cause, evidence_for, listing, standing
from .likeness import thoroughness
from .support import claims_check, support, telling
from .trial import NO_OUTCOME, Kit, Trial

UNPATCHED = "(unpatched)"

Pick = Callable[[Sequence[str], Fingerprints], str | None]


def weigh(kit: Kit, trials: Mapping[str, Trial], pick: Pick | None = None) -> VoteResult:
    """`pick` is a published rule, which then chooses among the candidates that stand."""
    tried = {name: trial for name, trial in trials.items() if trial.tests is not None}
    stable = _stable(kit, [trial.probed.outcomes for trial in tried.values()])
    told = telling(kit.unvouched, {name: trial.claimed for name, trial in tried.items()})
    alive, dropped = _drop(kit, trials, stable, told)
    inputs = [*(kit.probes[i].call for i in stable), *(str(kit.unvouched.claims[i]) for i in told)]

    def fingerprint(probed: Sequence[Outcome], claimed: Sequence[Outcome]) -> list[Outcome]:
        return [*(probed[index] for index in stable), *(claimed[index] for index in told)]

    prints = {name: fingerprint(trial.probed.outcomes, trial.claimed) for name, trial in tried.items()}
    # The verdict rests on the probes alone, and so on these groups, which the claims do not split.
    groups = _ranked(kit, tried, alive, cluster({name: prints[name][: len(stable)] for name in alive}))
    surviving = {name: prints[name] for name in alive}
    if pick and surviving and (picked := pick(inputs, surviving)):
        groups = _led_by(picked, groups)
    order = [name for group in groups for name in group.members]
    clusters = sorted(
        cluster({name: prints[name] for name in order}), key=lambda c: order.index(c.members[0])
    )
    counted = _stable(kit, [alive[name].probed.outcomes for name in order[:1]])
    if order:
        evidence = evidence_for(kit, alive, groups, counted)
        evidence += claims_check(kit.unvouched, {name: alive[name].claimed for name in order}, order[0])
    else:
        reasons = listing(list(dict.fromkeys(dropped.values())), "; ")
        evidence = [Check(name="candidates", status="failed", detail=f"no usable candidate: {reasons}")]
    verdict, reason = decide(evidence)
    matrix = {UNPATCHED: fingerprint(kit.unpatched, kit.unvouched.unpatched), **prints}
    left_out = [probe.call for index, probe in enumerate(kit.probes) if index not in counted]
    return VoteResult(
        verdict=verdict,
        reason=reason,
        winner=order[0] if order else None,
        clusters=clusters,
        dropped=dropped,
        differences=differences(inputs, surviving),
        evidence=evidence,
        outcomes=[row(inputs, matrix, index) for index in range(len(inputs))],
        notes=[
            *(f"{call} has no stable outcome, and was left out" for call in left_out),
            *kit.unvouched.notes,
        ],
    )


def _stable(kit: Kit, rows: Sequence[Sequence[Outcome]]) -> list[int]:
    """The probes with an outcome on the unpatched code and in any row: an erratic candidate hides none."""
    return [
        index
        for index, before in enumerate(kit.unpatched)
        if before.status not in NO_OUTCOME
        and (not rows or any(one[index].status not in NO_OUTCOME for one in rows))
    ]


def _drop(
    kit: Kit, trials: Mapping[str, Trial], stable: list[int], told: list[int]
) -> tuple[dict[str, Trial], dict[str, str]]:
    def fails(trial: Trial) -> str | None:
        if trial.reproducer and trial.reproducer.error:
            return f"the reproducer still fails ({cause(trial.reproducer)})"
        return None

    def breaks(trial: Trial) -> str | None:
        broken = [
            test for test in (trial.tests.broken if trial.tests else []) if not _is_rewritten(kit, test)
        ]
        return f"it breaks {listing(broken)}" if broken else None

    def idles(trial: Trial) -> str | None:
        mends = (trial.reproducer and not trial.reproducer.error) or (trial.tests and trial.tests.fixed)
        if mends or any(trial.probed.outcomes[index] != kit.unpatched[index] for index in stable):
            return None
        if any(trial.claimed[index] != kit.unvouched.unpatched[index] for index in told):
            return None
        return "it changes nothing that was observed"

    dropped = {name: t.refused or fails(t) or "" for name, t in trials.items() if t.tests is None}
    alive = {name: trial for name, trial in trials.items() if name not in dropped}
    # A model's reproducer may be wrong, a change to tested behaviour may be meant, and a refactor shows in
    # nothing. So these rule a candidate out only where another does better; else a person decides.
    tests: list[Callable[[Trial], str | None]] = [fails, breaks, idles]
    for test in tests:
        faults = {name: fault for name, trial in alive.items() if (fault := test(trial))}
        if len(faults) < len(alive):
            dropped |= faults
            alive = {name: trial for name, trial in alive.items() if name not in faults}
    return alive, dropped


def _is_rewritten(kit: Kit, test: str) -> bool:
    """An unvouched test that replaces this one suggests that the issue asks for the change."""
    dotted = "." + re.sub(r"\[.*", "", test).replace("::", ".")
    return any(dotted.endswith(f".{name}") for name in kit.unvouched.rewritten)


def _ranked(
    kit: Kit, tried: Mapping[str, Trial], alive: Mapping[str, Trial], groups: list[Cluster]
) -> list[Cluster]:
    backed = support(kit.unvouched, {name: trial.claimed for name, trial in tried.items()})
    # Among patches that a reproducer vouches for, the smallest is the best.
    thorough = {} if kit.reproducer else thoroughness({name: trial.hunks for name, trial in tried.items()})

    def first(name: str) -> tuple[object, ...]:
        trial = alive[name]
        # A break that may be meant is held against a candidate only after the claims have been heard.
        return bool(trial.doubts), -backed[name], standing(trial)

    def merit(name: str) -> tuple[object, ...]:
        trial = alive[name]
        flaws = len(trial.type_errors or []) + len(trial.bad_citations)
        return first(name), flaws, len(trial.unreached), -thorough.get(name, 0), trial.size

    def rank(group: Cluster) -> tuple[object, ...]:
        best = group.members[0]
        return first(best), -len(group.members), group.failures, -thorough.get(best, 0), alive[best].size

    ordered = [group.model_copy(update={"members": sorted(group.members, key=merit)}) for group in groups]
    return sorted(ordered, key=rank)


def _led_by(leader: str, groups: list[Cluster]) -> list[Cluster]:
    led = [
        g.model_copy(update={"members": sorted(g.members, key=lambda name: name != leader)}) for g in groups
    ]
    return sorted(led, key=lambda group: group.members[0] != leader)
