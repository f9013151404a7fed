"""The graph for `langgraph dev`, which gives it JSON and keeps its checkpoints."""

from typing import Any, Literal

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from pydantic import BaseModel, Field

from ..agents.models import open_model
from ..agents.models.journal import MemoryJournal
from ..agents.state import Context, Request, State
from ..core.errors import UsageError
from ..graphs.outcome import result_of
from ..graphs.wiring import build_graph
from .api import Text, requests


class Input(BaseModel):
    """The model and the other settings come from the server's environment."""

    job: Literal["fix", "solve", "ask", "repair"] = "fix"
    text: str = Field(default="", description="The issue or its URL, the task, or the question.")
    repo: str = Field(default="", description="For fix and repair: the project's folder.")
    repro: str = Field(default="", description="For fix: Python source that fails while the bug is there.")
    function: str = Field(default="", description="For solve: the function's name.")
    law: str = Field(default="", description="For ask: ua, kr or us.")


class Output(BaseModel):
    result: dict[str, Any] | None = None


class Thread(Input, Output):
    request: dict[str, Any] | None = None


# LangGraph's signatures hold types that it leaves unbound.
_session: Any = build_graph().compile()  # pyright: ignore[reportUnknownMemberType]
# A run that goes on after a review counts the calls before it too.
_journals: dict[str, MemoryJournal] = {}


def route(state: Thread, config: RunnableConfig) -> dict[str, Any]:
    if state.job in ("fix", "repair") and not state.repo:
        raise UsageError(f"{state.job} needs repo, the project's folder")
    makers = {
        "fix": lambda: requests.fix(state.text, state.repo, Text(state.repro) if state.repro else None, {}),
        "solve": lambda: requests.solve(Text(state.text), state.function, {}),
        "ask": lambda: requests.ask(state.text, state.law, None, {}),
        "repair": lambda: requests.repair(state.repo, {}),
    }
    _journals.pop(_thread(config), None)
    return {"request": makers[state.job]().model_dump(mode="json"), "result": None}


def session(state: Thread, config: RunnableConfig) -> dict[str, Any]:
    request, thread = Request.model_validate(state.request), _thread(config)
    model = open_model(request.settings, _journals.setdefault(thread, MemoryJournal()), lambda _: None)
    context = Context(request, model, lambda node, text: None)
    try:
        values = _session.invoke({"request": request.model_dump()}, config, context=context)
    finally:
        model.close()
    del _journals[thread]
    result = result_of(thread, State.model_validate(values), context, waiting=False)
    return {"result": result.model_dump(mode="json")}


def _thread(config: RunnableConfig) -> str:
    return str(config.get("configurable", {}).get("thread_id", ""))


def _build() -> Any:
    outer: Any = StateGraph(Thread, input_schema=Input, output_schema=Output)
    outer.add_sequence([route, session])
    outer.add_edge(START, "route")
    outer.add_edge("session", END)
    return outer.compile(name="vouchgraph")


graph = _build()
