"""The graph."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send
from pydantic import TypeAdapter

from ..agents.review import review
from ..agents.state import Context, State, Update
from ..agents.typecheck import typecheck
from .jobs import JOBS, Node

_plain = TypeAdapter(Update)


def build_graph() -> StateGraph[State, Context]:
    """Return the graph, for the caller to compile with a checkpointer."""
    # LangGraph's signatures hold types that it leaves unbound.
    graph: Any = StateGraph(State, Context)
    for name in ("retrieve", "prepare", "generate", "judge", "cite"):
        graph.add_node(name, _node(_routed(name)))
    graph.add_node("typecheck", _node(typecheck))
    graph.add_node("review", _node(review))

    graph.add_edge(START, "retrieve")
    graph.add_conditional_edges("retrieve", _after_retrieve, ["prepare", "generate"])
    graph.add_edge("prepare", "judge")
    graph.add_conditional_edges("generate", _after_generate, ["judge", "cite"])
    graph.add_conditional_edges("judge", _after_judge, ["generate", "typecheck", "cite", "review", END])
    graph.add_edge("typecheck", "judge")
    graph.add_conditional_edges("cite", _after_cite, ["judge", "generate", "review", END])
    graph.add_conditional_edges("review", _after_review, ["retrieve", END])
    return graph


def _after_retrieve(state: State, runtime: Runtime[Context]) -> list[str | Send]:
    return (
        [*_draw(state, 1)] if state.request.job == "ask" else ["prepare", *_samples(state, runtime.context)]
    )


def _after_generate(state: State) -> str:
    return "cite" if state.request.job == "ask" else "judge"


def _after_cite(state: State) -> str | list[Send]:
    if state.request.job != "ask":
        return "judge"
    return _draw(state, 1) if state.undecided else _ending(state)


def _after_judge(state: State, runtime: Runtime[Context]) -> str | list[Send]:
    if state.halted:
        return "review"
    if state.undecided and (more := _samples(state, runtime.context)):
        return more
    trial = state.trials.get(state.winner or "")
    if trial and (trial.awaits_types or trial.type_errors):
        return "typecheck"
    if trial and trial.law and (trial.citations is None or trial.bad_citations):
        return "cite"
    return _ending(state)


def _ending(state: State) -> str:
    return END if state.ballot and state.ballot.verdict == "verified" else "review"


def _after_review(state: State) -> str:
    return "retrieve" if state.decisions[-1].action == "guide" else END


def _samples(state: State, context: Context) -> list[Send]:
    """The next batch: as few as could settle the vote, or for a local model as many as it writes at once."""
    model, drawn = context.model, state.current.values()
    batch = model.concurrency if model.embedded else 1 if state.request.reproducer or drawn else 2
    count = (
        0
        if any(candidate.capped for candidate in drawn)
        else min(batch, context.most_candidates - len(drawn))
    )
    return _draw(state, count)


def _draw(state: State, count: int) -> list[Send]:
    first = len(state.candidates) + 1
    return [Send("generate", state.model_dump() | {"sample": first + offset}) for offset in range(count)]


def _routed(name: str) -> Node:
    return lambda state, context: getattr(JOBS[state.request.job], name)(state, context)


def _node(work: Node) -> Any:
    def run(state: State, runtime: Runtime[Context]) -> Update:
        return _plain.dump_python(work(State.model_validate(state), runtime.context))

    return run
