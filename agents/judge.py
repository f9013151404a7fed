"""The judge node: run the candidates, and say whether more of them could change the verdict."""

from functools import partial

from ..core.results.vote import VoteResult
from ..tools.voting.patches.judge import judge as judge_patches
from ..tools.voting.patches.trial import Kit, Trial
from .state import Context, State, Update


def judge(state: State, context: Context) -> Update:
    entrants = state.entrants
    trials, ballot = judge_patches(
        context.project, state.kit, entrants, state.trials, partial(context.say, "judge")
    )
    announce(context, ballot, len(entrants))
    return {"trials": trials, "ballot": ballot, "undecided": _undecided(state.kit, trials, ballot)}


def announce(context: Context, ballot: VoteResult, candidates: int) -> None:
    groups = " | ".join(" ".join(cluster.members) for cluster in ballot.clusters)
    standing = f"{candidates - len(ballot.dropped)} of {candidates} candidates stand"
    context.say("judge", f"{standing}: {groups}" if groups else standing)


def _undecided(kit: Kit, trials: dict[str, Trial], ballot: VoteResult) -> bool:
    if ballot.winner is None:
        return True
    tests = trials[ballot.winner].tests
    short = {check.name for check in ballot.evidence if check.status != "passed"}
    curable = {"reproducer", "behaviour", *["agreement"] * bool(kit.probes)} if kit.reproducer else set[str]()
    return bool(short & curable or (tests and tests.broken))
