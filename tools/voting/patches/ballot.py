"""Weighing the trials: who is dropped, and who wins. Nothing runs here."""

from collections.abc import Callable, Mapping, Sequence

from ....core.results.base import Check
from ....core.results.vote import Cluster, VoteResult
from ..clusters import Fingerprints, cluster, differences, row
from ..verdict import decide
from .evidence import cause, evidence_for, listing, standing
from .trial import NO_OUTCOME, Kit, Trial

UNPATCHED = "(unpatched)"

Pick = Callable[[Sequence[str], Fingerprints], str | None]


def weigh(kit: Kit, trials: Mapping[str, Trial], pick: Pick | None = None) -> VoteResult:
    """`pick` is a published rule, which then chooses among the candidates that stand."""
    probed = {name: trial for name, trial in trials.items() if trial.tests is not None}
    rows = [kit.unpatched, *(trial.probed.outcomes for trial in probed.values())]
    stable = [i for i in range(len(kit.probes)) if all(one[i].status not in NO_OUTCOME for one in rows)]
    alive, dropped = _drop(kit, trials, stable)
    inputs = [kit.probes[index].call for index in stable]
    prints = {name: [trial.probed.outcomes[index] for index in stable] for name, trial in probed.items()}
    matrix = {UNPATCHED: [kit.unpatched[index] for index in stable], **prints}
    surviving = {name: prints[name] for name in alive}
    clusters = sorted(
        (_ordered(group, alive) for group in cluster(surviving)),
        key=lambda group: _rank(alive[group.members[0]], group),
    )
    if pick and surviving and (picked := pick(inputs, surviving)):
        first = [sorted(group.members, key=lambda name: name != picked) for group in clusters]
        clusters = [group.model_copy(update={"members": m}) for group, m in zip(clusters, first, strict=True)]
        clusters.sort(key=lambda group: group.members[0] != picked)
    if clusters:
        winner = clusters[0].members[0]
        evidence = evidence_for(kit, alive, clusters, stable)
    else:
        reasons = listing(list(dict.fromkeys(dropped.values())), "; ")
        winner, evidence = (
            None,
            [Check(name="candidates", status="failed", detail=f"no usable candidate: {reasons}")],
        )
    verdict, reason = decide(evidence)
    return VoteResult(
        verdict=verdict,
        reason=reason,
        winner=winner,
        clusters=clusters,
        dropped=dropped,
        differences=differences(inputs, surviving),
        evidence=evidence,
        outcomes=[row(inputs, matrix, index) for index in range(len(inputs))],
        notes=[
            f"{p.call} has no stable outcome, and was left out" for p in kit.probes if p.call not in inputs
        ],
    )


def _drop(
    kit: Kit, trials: Mapping[str, Trial], stable: list[int]
) -> tuple[dict[str, Trial], dict[str, str]]:
    def fails(trial: Trial) -> str | None:
        if trial.reproducer and trial.reproducer.error:
            return f"the reproducer still fails ({cause(trial.reproducer)})"
        return None

    def breaks(trial: Trial) -> str | None:
        return f"it breaks {listing(trial.tests.broken)}" if trial.tests and trial.tests.broken else None

    def idles(trial: Trial) -> str | None:
        mends = (trial.reproducer and not trial.reproducer.error) or (trial.tests and trial.tests.fixed)
        if mends or any(trial.probed.outcomes[index] != kit.unpatched[index] for index in stable):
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


def _rank(best: Trial, group: Cluster) -> tuple[object, ...]:
    return standing(best), -len(group.members), group.failures, best.size


def _ordered(group: Cluster, trials: Mapping[str, Trial]) -> Cluster:
    def merit(name: str) -> tuple[object, ...]:
        trial = trials[name]
        return (
            standing(trial),
            len(trial.type_errors or []) + len(trial.bad_citations),
            len(trial.unreached),
            trial.size,
        )

    return group.model_copy(update={"members": sorted(group.members, key=merit)})
