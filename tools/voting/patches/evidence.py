"""What speaks for the leading candidate, check by check. Nothing runs here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....core.results.base import Check
from ....core.results.vote import Cluster, Outcome
from .reproducer import Attempt
from .trial import Kit, Trial

_ORIGINS = {
    "user": "your reproducer",
    "issue": "the call quoted in the issue",
    "model": "the model's reproducer",
}
_PROBES_NEEDED = 2


def evidence_for(
    kit: Kit, alive: Mapping[str, Trial], clusters: list[Cluster], stable: list[int]
) -> list[Check]:
    """The checks on the first member of the first cluster. `stable` are the probes that count."""
    trial = alive[clusters[0].members[0]]
    return [
        _reproducer_check(kit, trial),
        tests_check(trial),
        *_agreement_check(kit, alive, clusters, stable),
        *([Check(name="behaviour", status="short", detail=d) for d in trial.doubts[:2]]),
        *_types_check(trial),
        *_citations_check(trial),
    ]


def standing(trial: Trial) -> tuple[bool, int, int]:
    return (
        bool(trial.doubts),
        len(trial.tests.broken if trial.tests else []),
        -len(trial.tests.fixed if trial.tests else []),
    )


def cause(attempt: Attempt) -> str:
    last = attempt.output.rpartition("\n")[2][:120]
    return last if last.startswith(attempt.error) else attempt.error


def listing(items: Sequence[str], separator: str = ", ") -> str:
    return separator.join(items[:3]) + (f" and {len(items) - 3} more" if len(items) > 3 else "")


def _reproducer_check(kit: Kit, trial: Trial) -> Check:
    if not (kit.reproducer and kit.failure and trial.reproducer):
        return Check(name="reproducer", status="short", detail=kit.lacking)
    origin = _ORIGINS[kit.reproducer.origin]
    if trial.reproducer.error:
        detail = f"no candidate passes {origin}, which may itself be wrong ({cause(trial.reproducer)})"
        return Check(name="reproducer", status="short", detail=detail)
    detail = f"{origin} fails without the patch ({kit.failure.error}) and passes with it"
    return Check(name="reproducer", status="passed", detail=detail)


def tests_check(trial: Trial) -> Check:
    tests = trial.tests
    if tests and tests.broken:
        return Check(name="tests", status="short", detail=f"no longer passing: {listing(tests.broken)}")
    if tests and tests.blocked:
        return Check(name="tests", status="short", detail=f"could not run: {listing(tests.blocked)}")
    if not tests or not trial.confirmed:
        detail = f"only the tests closest to the change were run, and {tests.kept if tests else 0} still pass"
        return Check(name="tests", status="short", detail=detail)
    parts = [f"all {tests.kept} that passed still pass"] if tests.kept else []
    parts += [f"{len(tests.fixed)} that failed now pass"] if tests.fixed else []
    parts += [f"{len(tests.failing)} near the change failing with or without it"] if tests.failing else []
    parts += [f"{tests.skipped} near the change skipped"] if tests.skipped else []
    parts += ["--test-timeout ended the run among the tests far from the change"] if tests.unfinished else []
    return Check(
        name="tests",
        status="passed",
        detail=f"tests: {', '.join(parts)}" if parts else "the project has no tests",
    )


def _types_check(trial: Trial) -> list[Check]:
    checker = trial.checker
    if checker is None or trial.type_errors is None:
        return [Check(name="types", status="short", detail=f"{checker} has not run")] if checker else []
    if errors := [f"{e.path}:{e.line}: {e.message}" for e in trial.type_errors]:
        return [
            Check(name="types", status="short", detail=f"{checker} finds new errors: {listing(errors, '; ')}")
        ]
    return [Check(name="types", status="passed", detail=f"{checker} finds no new error")]


def _citations_check(trial: Trial) -> list[Check]:
    if trial.citations is None:
        unchecked = Check(name="citations", status="short", detail="citations were not checked")
        return [unchecked] if trial.law else []
    if open_ := [f"{one.text} is {one.status}" for one in trial.citations if one.status != "grounded"]:
        return [Check(name="citations", status="short", detail=listing(open_, "; "))]
    detail = f"all {len(trial.citations)} citations hold" if trial.citations else "the patch cites no law"
    return [Check(name="citations", status="passed", detail=detail)]


def _agreement_check(
    kit: Kit, alive: Mapping[str, Trial], clusters: list[Cluster], stable: list[int]
) -> list[Check]:
    leader, *rivals = clusters
    trial = alive[leader.members[0]]
    ours = trial.probed.outcomes
    disputes = [
        (rival, index)
        for rival in rivals
        for index in sorted(stable, key=lambda index: len(kit.probes[index].call))
        if _contradicts(kit, index, ours[index], alive[rival.members[0]])
    ]
    vouched = kit.reproducer is not None and kit.reproducer.origin == "user"
    # The user's reproducer stands in for agreement, unless the leader is a mere pick among equals.
    if vouched:
        disputes = [
            (rival, index)
            for rival, index in disputes
            if len(rival.members) >= len(leader.members)
            and standing(alive[rival.members[0]]) == standing(trial)
        ]
    changed = [index for index in stable if ours[index] != kit.unpatched[index]]
    telling = [
        index for index in stable if index in changed or (trial.probed.reached[index] and ours[index].ok)
    ]
    if disputes:
        rival, index = disputes[0]
        theirs = alive[rival.members[0]].probed.outcomes[index]
        short = (
            f"candidates disagree on {kit.probes[index].call}: "
            f"{leader.members[0]} gives {ours[index]}, {rival.members[0]} gives {theirs}"
        )
    elif vouched or not kit.reproducer:
        return []
    elif len(leader.members) < 2:
        short = "no second candidate behaves the same"
    elif len(telling) < _PROBES_NEEDED or trial.unreached:
        where = f" in {listing(trial.unreached)}" if trial.unreached else ""
        short = f"too few probes run the changed lines{where}"
    elif not changed and not any(one.grown for one in kit.sets):
        short = "no probe beyond the reproducer shows the change"
    else:
        detail = (
            f"{len(leader.members)} separately sampled candidates agree on {len(stable)} probes, "
            f"{len(telling)} of which run the changed lines"
        )
        return [Check(name="agreement", status="passed", detail=detail)]
    return [Check(name="agreement", status="short", detail=short)]


def _contradicts(kit: Kit, index: int, ours: Outcome, rival: Trial) -> bool:
    """A rival that merely breaks what worked or a documented example, or turns a 4 into 4.0, says nothing
    of the issue.
    """
    probe, theirs = kit.probes[index], rival.probed.outcomes[index]
    if theirs == ours or probe.expected is not None:
        return False
    if not ours.ok or ours != kit.unpatched[index]:
        return True
    return not (probe.keep or index in rival.accidents or _same_number(ours, theirs))


def _same_number(one: Outcome, other: Outcome) -> bool:
    return replace(one, value=one.value.removesuffix(".0")) == replace(
        other, value=other.value.removesuffix(".0")
    )


def behaviour_change(kit: Kit, before: Trial, after: Trial, *, same_values: bool) -> str | None:
    """Return something that worked in `before` and is not the same in `after`."""
    if after.reproducer and after.reproducer.error and not (before.reproducer and before.reproducer.error):
        return "the reproducer fails"
    if after.tests is None:
        return after.refused
    if broken := sorted(set(after.tests.broken).difference(before.tests.broken if before.tests else [])):
        return f"it breaks {listing(broken)}"
    for probe, old, new in zip(kit.probes, before.probed.outcomes, after.probed.outcomes, strict=True):
        if old.ok and (old != new if same_values else not new.ok):
            return f"{probe.call} gave {old}, and now gives {new}"
    return None
