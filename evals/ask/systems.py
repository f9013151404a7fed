"""The three ways to answer. `retrieval` is the first round of `loop`, which is the product's own graph."""

import threading
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from langgraph.checkpoint.memory import InMemorySaver

from ...agents.answering import write_answer
from ...agents.conversation import LostSampleError
from ...agents.models import Model
from ...agents.state import Context, Request, State
from ...core.home import home
from ...graphs.wiring import build_graph
from ...tools.law.answers.basis import find_basis
from ...tools.law.answers.findings import Grounding
from ...tools.law.answers.grounding import check_answer
from ...tools.law.store import Store
from ...tools.repo.snapshot import digest

SYSTEMS = ("alone", "retrieval", "loop")


class Answered(NamedTuple):
    """`found` is None where the model gave no usable answer."""

    found: Grounding | None
    calls: int = 1


class KeptReplies:
    """A model's replies as files, so that a run resumes, and can be scored again at no cost."""

    def __init__(self, model: str) -> None:
        self._folder = home("evals", "ask", digest(model.encode())[:16])

    def get(self, key: str) -> str | None:
        return path.read_text("utf-8") if (path := self._path(key)).exists() else None

    def put(self, key: str, request: str, reply: str) -> None:
        draft = self._path(key).with_suffix(".part")
        draft.write_text(reply, "utf-8")
        draft.replace(self._path(key))

    def replies(self) -> Iterable[str]:
        return [path.read_text("utf-8") for path in self._folder.glob("*.json")]

    def _path(self, key: str) -> Path:
        return self._folder / f"{key.replace('/', '-')}.json"


class Systems:
    """Answers questions from many threads, which take turns at the one open store."""

    def __init__(self, model: Model, store: Store) -> None:
        self._model, self._store, self._turn = model, store, threading.Lock()

    def answer(self, system: str, request: Request) -> Answered:
        return (
            self._alone(request) if system == "alone" else self._through_graph(request, loop=system == "loop")
        )

    def _alone(self, request: Request) -> Answered:
        try:
            answer = write_answer(self._model, "alone", request, None)
        except LostSampleError:
            return Answered(None)
        with self._open() as store:
            return Answered(
                check_answer(store, answer, request.text, find_basis(store, request.text, request.date))
            )

    def _through_graph(self, request: Request, *, loop: bool) -> Answered:
        context = Context(request, self._model, lambda _node, _text: None, self._open)
        graph: Any = build_graph().compile(InMemorySaver())  # pyright: ignore[reportUnknownMemberType]
        values = graph.invoke(
            {"request": request.model_dump()},
            {"configurable": {"thread_id": "eval"}},
            context=context,
            interrupt_after=None if loop else ["cite"],
        )
        state = State.model_validate(values)
        return Answered(state.groundings.get(state.winner or ""), len(state.candidates))

    @contextmanager
    def _open(self, _law: str = "") -> Generator[Store]:
        with self._turn:
            yield self._store
