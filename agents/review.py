"""The review node: the session waits in its checkpoint until a person decides."""

from langgraph.types import interrupt

from ..core.results.session import Decision
from .state import Context, State, Update


def review(state: State, context: Context) -> Update:
    decision = Decision.model_validate(interrupt(state.ballot.reason if state.ballot else ""))
    context.say("review", f"{decision.action} {decision.text}".strip())
    update: Update = {"decisions": [*state.decisions, decision]}
    # Guidance amends the issue, so what was found for the old one no longer counts.
    return update | {"trials": {}, "ballot": None, "halted": None} if decision.action == "guide" else update
