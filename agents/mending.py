"""One round of a repair loop: ask for a repair, judge it again by behaviour, and apply the halting rule."""

from collections.abc import Callable
from dataclasses import dataclass

from ..core.errors import CapReachedError
from ..tools.halting import halt
from ..tools.repo.snapshot import Changes
from ..tools.voting.patches.evidence import behaviour_change
from ..tools.voting.patches.judge import with_trial
from ..tools.voting.patches.trial import Trial, try_candidate
from .conversation import LostSampleError
from .editor import propose
from .state import Context, Round, State, Update


@dataclass(frozen=True)
class Loop:
    """`examine` fills in a trial's findings, `describe` makes a round of them, `cheats` vetoes a repair."""

    node: str
    examine: Callable[[Trial, Changes], Trial]
    describe: Callable[[Trial, Changes], Round]
    cheats: Callable[[Changes, Changes], list[str]]
    same_values: bool = True


def mend(state: State, context: Context, name: str, loop: Loop) -> Update:
    """The candidate is replaced only by a round that has fewer problems, so a halted loop keeps its best."""
    candidate, trial = state.candidates[name], state.trials[name]
    best = loop.describe(trial, candidate.changes)
    rounds = [one for one in state.rounds if (one.candidate, one.kind) == (name, best.kind)]
    fresh = [] if rounds and rounds[-1].hash else [best]
    last = [*rounds, *fresh][-1]
    update: Update = {}
    try:
        key = f"{best.kind}/{len(state.rounds)}"
        changes = propose(context, key, "\n\n".join([last.prompt, *state.guidance]), last.lines, last.changes)
        if cheats := loop.cheats(last.changes, changes):
            raise LostSampleError(f"the repair is none: {cheats[0]}")
        repaired = try_candidate(context.project, state.kit, changes)
        if harm := behaviour_change(state.kit, trial, repaired, same_values=loop.same_values):
            raise LostSampleError(f"the repair changes behaviour: {harm}")
        repaired = loop.examine(repaired, changes)
        fresh.append(loop.describe(repaired, changes))
        if len(fresh[-1].problems) < len(best.problems):
            update["candidates"] = {name: candidate.model_copy(update={"changes": dict(changes)})}
            update["trials"] = with_trial(state.entrants | {name: changes}, state.trials, name, repaired)
    except (LostSampleError, CapReachedError) as error:
        fresh.append(last.model_copy(update={"note": str(error)}))
    # A loop that came clean may start again after another kind of repair, within the same limit.
    hashes = [one.hash for one in rounds if one.hash] + [one.hash for one in fresh]
    ending = halt(hashes, state.request.settings.rounds)
    said = fresh[-1].note or f"{len(fresh[-1].problems)} left after a repair"
    context.say(loop.node, f"{name}: {said}" + (f" ({ending})" if ending else ""))
    return update | {"rounds": [*state.rounds, *fresh], "halted": None if ending == "clean" else ending}
