"""The generate node: one candidate, written without sight of any other."""

from collections.abc import Callable
from functools import partial

from ..core.errors import CapReachedError
from ..prompts import render
from .briefing import focus_of
from .conversation import LostSampleError
from .editor import propose
from .state import Candidate, Context, State, Update
from .toolbox import Toolbox


def generate(state: State, context: Context) -> Update:
    return sampled(state, context, partial(_patch, state, context))


def sampled(state: State, context: Context, write: Callable[[str], Candidate]) -> Update:
    """Run `write` under the candidate's name. A sample that comes to nothing is kept, with the reason."""
    name = f"c{state.sample}"
    try:
        candidate = write(name)
        context.say("generate", f"{name} is written")
    except (LostSampleError, CapReachedError) as error:
        candidate = Candidate(lost=str(error), capped=isinstance(error, CapReachedError))
        context.say("generate", f"{name} is lost: {error}")
    return {"candidates": {name: candidate.model_copy(update={"epoch": state.epoch})}}


def _patch(state: State, context: Context, name: str) -> Candidate:
    def say(text: str) -> None:
        context.say("generate", f"{name}: {text}")

    # A leader is best confirmed or refuted by the other wording, on the same function.
    leader = state.current.get(state.winner or "")
    turn = leader.turn ^ 1 if leader else len(state.current) // context.model.concurrency
    changes = propose(
        context,
        name,
        render("issue", issue=state.issue, reproducer=state.request.reproducer, small=context.model.embedded),
        focus_of(context.project.snapshot, state.files),
        {},
        toolbox=Toolbox(context.project, say, edits=True) if context.explores else None,
        turn=turn,
    )
    return Candidate(changes=dict(changes), turn=turn)
