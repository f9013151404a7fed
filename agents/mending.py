"""One round of a repair loop: ask for a repair, judge it again by behaviour, and apply the halting rule."""

from collections.abc import Callable
from dataclasses import dataclass

from ..core.errors import CapReachedError
from ..prompts import render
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
    """`examine` fills in a trial's findings, `describe` makes a round of them, `cheats` vetoes a repair.

    A repair that breaks what worked is refused; with `same_values`, so is one that changes a probe's value.
    """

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
        changes, repaired = _sound_repair(state, context, loop, trial, last)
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


def _sound_repair(
    state: State, context: Context, loop: Loop, trial: Trial, last: Round
) -> tuple[Changes, Trial]:
    """A refusal ends the loop, so a model that can heed the reason is given it, once."""
    key = f"{last.kind}/{len(state.rounds)}"
    task, reason = "\n\n".join([last.prompt, *state.guidance]), ""
    for attempt in [key] if context.model.embedded else [key, f"{key}/again"]:
        prompt = render("refused_repair", task=task, reason=reason) if reason else task
        try:
            changes = propose(
                context, attempt, prompt, last.lines, last.changes, for_types=last.kind == "types"
            )
        except LostSampleError as error:
            raise LostSampleError(reason or str(error)) from error
        if cheats := loop.cheats(last.changes, changes):
            reason = f"the repair is none: {'; '.join(cheats[:3])}"
            continue
        repaired = try_candidate(context.project, state.kit, changes)
        harm = behaviour_change(state.kit, trial, repaired, same_values=loop.same_values)
        if not harm:
            return changes, repaired
        reason = f"the repair changes behaviour: {harm}"
    raise LostSampleError(reason)
