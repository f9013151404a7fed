"""The judge node: run the candidates, and say whether more of them could change the verdict."""

from functools import partial

from ..core.results.base import Check
from ..core.results.vote import VoteResult
from ..tools.voting.patches.judge import judge as judge_patches
from ..tools.voting.patches.trial import Kit, Trial
from ..tools.voting.verdict import decide
from .state import Context, State, Update

_UNCORROBORATED = "the small model wrote this under one wording only, and it tends to repeat its mistakes"


def judge(state: State, context: Context) -> Update:
    entrants = state.entrants
    trials, ballot = judge_patches(
        context.project, state.kit, entrants, state.trials, partial(context.say, "judge")
    )
    if context.model.embedded and ballot.winner and not _is_corroborated(state, ballot):
        evidence = [*ballot.evidence, Check(name="independence", status="short", detail=_UNCORROBORATED)]
        verdict, reason = decide(evidence)
        ballot = ballot.model_copy(update={"evidence": evidence, "verdict": verdict, "reason": reason})
    announce(context, ballot, len(entrants))
    return {"trials": trials, "ballot": ballot, "undecided": _undecided(state.kit, trials, ballot)}


def announce(context: Context, ballot: VoteResult, candidates: int) -> None:
    groups = " | ".join(" ".join(cluster.members) for cluster in ballot.clusters)
    standing = f"{candidates - len(ballot.dropped)} of {candidates} candidates stand"
    context.say("judge", f"{standing}: {groups}" if groups else standing)


def _is_corroborated(state: State, ballot: VoteResult) -> bool:
    """Given one prompt, a small model repeats its mistakes, so such samples do not vouch for each other."""
    return len({state.current[name].turn % 2 for name in ballot.clusters[0].members}) == 2


def _undecided(kit: Kit, trials: dict[str, Trial], ballot: VoteResult) -> bool:
    if ballot.winner is None:
        return True
    tests = trials[ballot.winner].tests
    short = {check.name for check in ballot.evidence if check.status != "passed"}
    curable = {"reproducer", "behaviour", "independence", *["agreement"] * bool(kit.probes)}
    return bool((kit.reproducer and short & curable) or (tests and tests.broken))
