"""The free half: each rule's pick, from what `vote` observed. No rule sees a label."""

from collections.abc import Callable, Sequence
from functools import partial

from ...core.results.vote import Outcome
from ...tools.voting.ballot import Ballot
from ...tools.voting.patches.ballot import weigh
from ...tools.voting.patches.likeness import Hunk, shared_edits, thoroughness
from ...tools.voting.patches.support import support
from ...tools.voting.patches.trial import Trial
from ...tools.voting.published import semantic_vote
from .observing import Observation

OURS = "`vote`"

# The candidates among which a rule cannot choose. It is scored by their mean.
Rule = Callable[[Observation], Sequence[str | None]]


def applying(seen: Observation) -> dict[str, Trial]:
    return {name: trial for name, trial in seen.trials.items() if not trial.refused}


def ballot_of(seen: Observation) -> Ballot:
    """Each assertion of the model-written tests is an input, and a patch's changed lines are its program."""
    stable = [index for index, one in enumerate(seen.kit.unvouched.unpatched) if one.status != "unstable"]
    trials = applying(seen)
    programs = {
        name: "\n".join(line for hunk in trial.hunks for line in (*hunk.removed, *hunk.added))
        for name, trial in trials.items()
    }
    prints = {name: [Outcome(trial.claimed[i].status) for i in stable] for name, trial in trials.items()}
    inputs = [str(seen.kit.unvouched.claims[index]) for index in stable]
    return Ballot(programs, inputs, prints, [], dict.fromkeys(programs, ()))


def _best(seen: Observation, score: Callable[[str, Trial], tuple[float, ...]]) -> list[str]:
    scores = {name: score(name, trial) for name, trial in applying(seen).items()}
    return [name for name in scores if scores[name] == max(scores.values())]


def _most_passes(seen: Observation) -> list[str]:
    before = seen.kit.unvouched.unpatched
    return _best(seen, lambda _, trial: (trial.claimed != before, sum(one.ok for one in trial.claimed)))


def _claims_alone(seen: Observation) -> list[str]:
    backed = support(seen.kit.unvouched, {name: trial.claimed for name, trial in applying(seen).items()})
    return _best(seen, lambda name, _: (float(backed[name]),))


def _by_text(measure: Callable[[dict[str, list[Hunk]]], dict[str, int]], seen: Observation) -> list[str]:
    scores = measure({name: trial.hunks for name, trial in applying(seen).items()})
    return _best(seen, lambda name, trial: (scores[name], -trial.size))


RULES: dict[str, Rule] = {
    "Random, of those that apply": lambda seen: list(applying(seen)),
    "Smallest patch": lambda seen: _best(seen, lambda _, trial: (-trial.size,)),
    "Largest patch": lambda seen: _best(seen, lambda _, trial: (trial.size,)),
    "SemanticVote, as published": lambda seen: [semantic_vote(ballot_of(seen))],
    "Differs from unpatched, most passes": _most_passes,
    "Claims alone": _claims_alone,
    "Shared edits alone": partial(_by_text, shared_edits),
    "Thoroughness alone": partial(_by_text, thoroughness),
    OURS: lambda seen: [weigh(seen.kit, seen.trials).winner],
}
