"""The loop that every agent runs: ask, answer tool calls, and hand a flawed answer back."""

from collections.abc import Callable
from typing import TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage, ToolMessage

from ..prompts import render
from .briefing import room
from .state import Context
from .toolbox import Toolbox

T = TypeVar("T")

STEPS = 40
_LAST_STEPS = 3


class FlawedAnswerError(Exception):
    """The answer cannot be used. The message tells the model why."""


class LostSampleError(Exception):
    """The conversation gave nothing usable. The message tells the user why."""


def converse(
    context: Context,
    key: str,
    system: str,
    task: str,
    accept: Callable[[str], T],
    *,
    toolbox: Toolbox | None = None,
    answers: int = 3,
) -> T:
    """Return what `accept` makes of the first answer that it does not refuse."""
    messages: list[BaseMessage] = [SystemMessage(system), HumanMessage(task)]
    for step in range(STEPS):
        _forget_oldest_output(messages, 2 * room(context))
        reply = context.model.ask(
            f"{key}/{step}",
            messages,
            tools=toolbox.schemas if toolbox else (),
            max_tokens=1024 if context.model.embedded else 8192,
        )
        if reply.lost:
            raise LostSampleError(reply.lost)
        messages.append(reply.message)
        if toolbox and reply.tool_calls:
            hurry = f"\n\n{render('last_steps')}" if step >= STEPS - 1 - _LAST_STEPS else ""
            for call in reply.tool_calls:
                messages.append(ToolMessage(toolbox.call(call.name, call.args) + hurry, tool_call_id=call.id))
            continue
        try:
            return accept(reply.text)
        except FlawedAnswerError as flaw:
            answers -= 1
            if not answers:
                raise LostSampleError(str(flaw).partition("\n")[0]) from flaw
            messages.append(HumanMessage(render("try_again", flaw=flaw)))
    raise LostSampleError(f"no answer within {STEPS} steps")


def _forget_oldest_output(messages: list[BaseMessage], limit: int) -> None:
    excess = sum(len(message.text) for message in messages) - limit
    for index, message in enumerate(messages[:-1]):
        if excess > 0 and isinstance(message, ToolMessage):
            excess -= len(message.text)
            messages[index] = message.model_copy(
                update={"content": "[earlier output, left out to save room]"}
            )
