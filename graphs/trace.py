"""A session as it happened, for reading: its steps in order, and the way that it took through the graph.

Nothing here writes, and only a session that has no result yet needs LangGraph.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from ..core.errors import UsageError
from ..core.results.base import Record
from ..core.results.session import Job, SessionResult, SessionSummary
from .store import Call, Event, Session

# The node that made a model call, by the start of the call's key.
_CALLERS = {
    "translation": "retrieve",
    "kit": "prepare",
    "inputs": "prepare",
    "tie": "judge",
    "types": "typecheck",
    "citations": "cite",
}
_CODE_EDGES: dict[str, list[str]] = {
    "retrieve": ["prepare", "generate"],
    "prepare": ["judge"],
    "generate": ["judge"],
    "judge": ["generate", "typecheck", "cite", "deliver", "review"],
    "typecheck": ["judge"],
    "cite": ["judge"],
    "review": ["retrieve", "deliver"],
    "deliver": [],
}
_LEGAL_EDGES: dict[str, list[str]] = {
    "retrieve": ["generate"],
    "generate": ["cite"],
    "cite": ["generate", "deliver", "review"],
    "review": ["retrieve", "deliver"],
    "deliver": [],
}
_TALLY = re.compile(r"\d+ of \d+ candidates stand")


class ToolUse(Record):
    name: str
    args: dict[str, Any]


class Message(Record):
    role: str
    text: str
    tool_calls: list[ToolUse] = []


class Answer(Record):
    """A model's reply. `lost` says why it was of no use."""

    text: str = ""
    tool_calls: list[ToolUse] = []
    lost: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class Exchange(Record):
    messages: list[Message] = []
    tools: list[str] = []
    prefill: str = ""
    answer: Answer

    @property
    def repeated(self) -> int:
        """How many messages an earlier step already shows: all up to the model's last turn."""
        return max((n for n, message in enumerate(self.messages, 1) if message.role == "ai"), default=0)


@dataclass(frozen=True)
class Step:
    """A line of progress, or with an `answer` the model call whose key is `text`.

    Times are seconds of work: those for which the session lay waiting are left out. A line of progress is
    written at `end`, and is given the time since anything last happened.
    """

    node: str
    text: str
    start: float
    end: float
    answer: Answer | None = None


@dataclass(frozen=True)
class Route:
    """How often each node was reached, the edges that were taken, and where the session is or stopped."""

    visits: Counter[str]
    edges: set[tuple[str, str]]
    current: str | None


@dataclass(frozen=True)
class Trace:
    """While a session has no verdict, `result` holds what its last checkpoint knows."""

    summary: SessionSummary
    request: dict[str, Any]
    result: SessionResult
    steps: list[Step]
    route: Route

    @property
    def answers(self) -> list[Answer]:
        return [step.answer for step in self.steps if step.answer]

    @property
    def seconds(self) -> float:
        return max((step.end for step in self.steps), default=0)


def read_trace(session: Session) -> Trace:
    result = session.result()
    if result.status in ("running", "interrupted"):
        result = _so_far(result, session.state())
    steps = steps_of(session.events(), session.calls())
    return Trace(session.summary(), json.loads(session.request()), result, steps, route_of(steps, result))


def read_exchange(session: Session, key: str) -> Exchange:
    if (stored := session.exchange(key)) is None:
        raise UsageError(f"session {session.id} has no model call {key!r}")
    request, reply = stored
    # A lone surrogate is stored as an escape, which JSON allows and UTF-8 does not.
    asked = json.loads(json.dumps(json.loads(request), ensure_ascii=False).encode(errors="replace"))
    return Exchange.model_validate({**asked, "answer": Answer.model_validate_json(reply)})


def steps_of(events: Sequence[Event], calls: Sequence[Call]) -> list[Step]:
    steps = list(_noted(events))
    for call in calls:
        answer = Answer.model_validate_json(call.reply)
        node = _CALLERS.get(re.split(r"[\d/]", call.key)[0], "generate")
        steps.append(Step(node, call.key, call.time - answer.seconds, call.time, answer))
    steps.sort(key=lambda step: step.start)
    idle = reached = 0.0
    for index, step in enumerate(steps):
        if step.node == "session" or not index:
            idle += step.start - reached
            reached = step.start
        start = step.start if step.answer else min(step.start, reached)
        reached = max(reached, step.end)
        steps[index] = replace(step, start=max(start - idle, 0), end=max(step.end - idle, 0))
    return steps


def _noted(events: Sequence[Event]) -> Iterator[Step]:
    """`prepare` speaks under the judge's name, before the judge has begun."""
    judging = False
    for event in events:
        if event.node == "judge":
            judging = judging or event.text.startswith("running ") or bool(_TALLY.match(event.text))
        elif event.node == "review":
            judging = False
        node = "prepare" if event.node == "judge" and not judging else event.node
        yield Step(node, event.text, event.time, event.time)


def edges_of(job: Job) -> dict[str, list[str]]:
    """Each node's successors. `deliver` stands for the graph's end."""
    return _LEGAL_EDGES if job == "ask" else _CODE_EDGES


def route_of(steps: Sequence[Step], result: SessionResult) -> Route:
    onward = edges_of(result.job)
    ending = {"waiting": ["review"], "done": ["deliver"], "accepted": ["review", "deliver"]}
    path = ["retrieve"]
    for node in [*(step.node for step in steps), *ending.get(result.status, [])]:
        # `prepare` runs beside `generate`, and a type repair's `retrieve` speaks under the checker's name.
        node = "generate" if node == "prepare" else node
        if node in onward and not (node == "typecheck" and path[-1] in ("retrieve", "review")):
            path += _way(onward, path[-1], node)
    visits, edges = Counter(path), set(pairwise(path))
    if "prepare" in onward and "generate" in visits:
        visits["prepare"] = sum(edge == ("retrieve", "generate") for edge in pairwise(path))
        edges |= {("retrieve", "prepare"), *[("prepare", "judge")] * ("judge" in visits)}
    return Route(visits, edges, path[-1] if result.status in ("running", "interrupted", "waiting") else None)


def _way(onward: dict[str, list[str]], start: str, end: str) -> list[str]:
    """The nodes after `start` up to `end`, with those between them that had nothing to say."""
    ways = {start: list[str]()}
    for _ in onward:
        ways = {step: [*way, step] for node, way in ways.items() for step in onward[node]} | ways
        if end in ways:
            return ["generate" if node == "prepare" else node for node in ways[end]]
    return []


def _so_far(result: SessionResult, state: dict[str, Any] | None) -> SessionResult:
    """A ballot's verdict is not the session's until the session ends, so it is left out."""
    if not state:
        return result
    ballot: dict[str, Any] = state.get("ballot") or {}
    blank = {name: getattr(result, name) for name in ("session", "job", "status", "reason", "usage")}
    known = {name: state[name] for name in ("files", "rounds", "decisions") if name in state}
    known |= {name: value for name, value in ballot.items() if name not in ("verdict", "reason")}
    return SessionResult.model_validate({**known, **blank, "verdict": None})
