"""What a model said, in one shape for every provider."""

import base64
import json
import re
import uuid
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, messages_from_dict, messages_to_dict

from ...core.results.base import Record

CUT_OFF = "the reply was cut off at the token limit"
EMPTY = "the reply was empty"
BLOCKED = "the provider blocked the reply"
MALFORMED = "the reply was malformed"
MALFORMED_CALL = "the reply held a malformed tool call"
OVERFLOW = "the prompt does not fit the model's context"

_LOST_BY_FINISH = {
    "length": CUT_OFF,
    "context_exceeded": CUT_OFF,
    "content_filter": BLOCKED,
    "refusal": BLOCKED,
    "error": MALFORMED,
}
# Some compatible servers leave a model's thinking at the start of the text.
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_BYTES = "$bytes"


class ToolCall(Record):
    id: str
    name: str
    args: dict[str, Any]


class Reply(Record):
    """One answer. Where `lost` says why it is unusable, `text` and `tool_calls` are empty."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    lost: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    wire: str | None = None

    @property
    def message(self) -> AIMessage:
        """The turn to append to a conversation, with all that its provider wants back."""
        # Providers refuse an empty turn, so a lost one says that it was lost.
        message = load_messages(self.wire)[0] if self.wire else AIMessage(self.text or f"({self.lost})")
        assert isinstance(message, AIMessage)
        return message


def dump_messages(messages: Sequence[BaseMessage]) -> str:
    """Return messages as JSON that can be sent: a lone surrogate becomes `?`, and bytes survive."""
    text = json.dumps(
        messages_to_dict(messages),
        ensure_ascii=False,
        default=lambda data: {_BYTES: base64.b64encode(data).decode()},
    )
    return text.encode(errors="replace").decode()


def load_messages(text: str) -> list[BaseMessage]:
    """The inverse of `dump_messages`."""
    return messages_from_dict(
        json.loads(text, object_hook=lambda item: base64.b64decode(item[_BYTES]) if _BYTES in item else item)
    )


def read_reply(answer: AIMessage) -> Reply:
    """Return the usable content of a provider's answer, or the reason why there is none."""
    for call in answer.tool_calls:
        call["id"] = call["id"] or f"call_{uuid.uuid4().hex}"
    wire = dump_messages([answer])
    answer = Reply(wire=wire).message
    text = _THINKING.sub("", answer.text)
    if lost := _why_lost(answer, text):
        return Reply(lost=lost)
    return Reply(text=text, tool_calls=tuple(map(ToolCall.model_validate, answer.tool_calls)), wire=wire)


def _why_lost(answer: AIMessage, text: str) -> str | None:
    metadata = answer.response_metadata
    if lost := _LOST_BY_FINISH.get(metadata.get("normalized_finish_reason", "")):
        return lost
    if answer.invalid_tool_calls:
        return MALFORMED_CALL
    if text.strip() or answer.tool_calls:
        return None
    feedback: dict[str, Any] = metadata.get("prompt_feedback") or {}
    return BLOCKED if feedback.get("block_reason") or answer.additional_kwargs.get("refusal") else EMPTY
