"""The judge node: run the candidates, and say whether more of them could change the verdict."""

import re
from functools import partial

from ..core.results.base import Check
from ..core.results.vote import VoteResult
from ..tools.voting.patches.conduct import changed_definitions
from ..tools.voting.patches.judge import judge as judge_patches
from ..tools.voting.patches.reach import suite_files
from ..tools.voting.patches.trial import Kit, Trial
from ..tools.voting.verdict import decide
from .state import Context, State, Update

_UNCORROBORATED = "no test names the changed function, and the small model wrote this under one wording only"


def judge(state: State, context: Context) -> Update:
    entrants = state.entrants
    trials, ballot = judge_patches(
        context.project, state.kit, entrants, state.trials, partial(context.say, "judge")
    )
    if context.model.embedded and ballot.winner and not _is_corroborated(state, context, trials, ballot):
        evidence = [*ballot.evidence, Check(name="independence", status="short", detail=_UNCORROBORATED)]
        verdict, reason = decide(evidence)
        ballot = ballot.model_copy(update={"evidence": evidence, "verdict": verdict, "reason": reason})
    announce(context, ballot, len(entrants))
    return {"trials": trials, "ballot": ballot, "undecided": _undecided(state.kit, trials, ballot)}


def announce(context: Context, ballot: VoteResult, candidates: int) -> None:
    groups = " | ".join(" ".join(cluster.members) for cluster in ballot.clusters)
    standing = f"{candidates - len(ballot.dropped)} of {candidates} candidates stand"
    context.say("judge", f"{standing}: {groups}" if groups else standing)


def _is_corroborated(state: State, context: Context, trials: dict[str, Trial], ballot: VoteResult) -> bool:
    """Given one prompt, a small model repeats its mistakes, so such samples do not vouch for each other."""
    members = ballot.clusters[0].members
    if len({state.current[name].turn % 2 for name in members}) == 2:
        return True
    snapshot, tests = context.project.snapshot, trials[members[0]].tests
    changed = changed_definitions(snapshot, state.current[members[0]].changes)
    suite = b"\n".join(text for _, text in snapshot.read_many(suite_files(snapshot)))
    names = [re.split(r"[:.]", name)[-1].encode() for name in changed]
    return bool(tests and tests.kept and names) and all(re.search(rb"\b%b\b" % name, suite) for name in names)


def _undecided(kit: Kit, trials: dict[str, Trial], ballot: VoteResult) -> bool:
    if ballot.winner is None:
        return True
    tests = trials[ballot.winner].tests
    short = {check.name for check in ballot.evidence if check.status != "passed"}
    curable = {"reproducer", "behaviour", "independence", *["agreement"] * bool(kit.probes)}
    return bool((kit.reproducer and short & curable) or (tests and tests.broken))
