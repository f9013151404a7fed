"""One provider's client: what it can do, what it has refused, and a single attempt at a call."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, BaseMessage

from ...core.settings import Settings
from .faults import Fault, diagnose
from .providers import THINKING_TOKENS, Provider

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

DEFAULT_CONTEXT = 32768
SMALLEST_LIMIT = 1024
# What a provider adds around the text: roles, and its instructions for calling tools.
_FRAMING, _FRAMING_PER_MESSAGE, _FRAMING_OF_TOOLS = 128, 16, 1024


@dataclass(frozen=True)
class Request:
    messages: list[BaseMessage]
    tools: Sequence[dict[str, Any]]
    temperature: float
    max_tokens: int
    prefill: str
    stop: Sequence[str]


class Client:
    """A remote model."""

    def __init__(self, chat: "BaseChatModel", provider: Provider, settings: Settings) -> None:
        profile = chat.profile or {}
        self.context_tokens = settings.context_tokens or profile.get("max_input_tokens") or DEFAULT_CONTEXT
        self.calls_tools = profile.get("tool_calling", True)
        self._chat = chat
        self._provider = provider
        self._timeout: float | None = settings.model_timeout
        self._takes_temperature = profile.get("temperature", True)
        self._limit_renamed = False
        self._largest_output = profile.get("max_output_tokens")
        thinking = settings.thinking or ("high" if profile.get("reasoning_output") else "")
        self._thinking_tokens = THINKING_TOKENS.get(thinking, 0)

    def input_bound(self, request: Request) -> int:
        """Return a count that the prompt's tokens cannot pass: no token is shorter than a byte."""
        size = _FRAMING + (_FRAMING_OF_TOOLS + len(str(request.tools).encode()) if request.tools else 0)
        for message in request.messages:
            size += _FRAMING_PER_MESSAGE + len(str(message.content).encode())
            if isinstance(message, AIMessage):
                size += len(f"{message.tool_calls}{message.additional_kwargs}".encode())
        return size

    def allowance(self, request: Request) -> int:
        """Return the output limit to ask for: the answer's, and room to think."""
        wanted = request.max_tokens + self._thinking_tokens
        return min(wanted, self._largest_output or wanted)

    def adapt(self, fault: Fault, sent: dict[str, Any], allowance: int) -> bool:
        """Stop sending an option that was refused. Return whether the next attempt will differ."""
        if fault.kind == "temperature" and "temperature" in sent:
            self._takes_temperature = False
        elif fault.kind == "limit_name" and "extra_body" in sent:
            self._limit_renamed = True
        elif fault.kind == "limit" and allowance > SMALLEST_LIMIT:
            self._largest_output = max(allowance // 2, SMALLEST_LIMIT)
        else:
            return False
        return True

    def options(self, request: Request, allowance: int) -> dict[str, Any]:
        """Return the keyword arguments of one attempt."""
        options = dict(self._provider.limit(allowance, self._limit_renamed))
        return options | ({"temperature": request.temperature} if self._takes_temperature else {})

    def attempt(self, request: Request, options: dict[str, Any], stopped: Future[Any]) -> AIMessage | Fault:
        """Call once. It returns by the deadline, and as soon as `stopped` is done."""
        outcome: Future[Any] = Future()

        def call() -> None:
            try:
                chat = self._chat.bind_tools(request.tools) if request.tools else self._chat
                outcome.set_result(chat.invoke(request.messages, **options))
            except Exception as error:
                outcome.set_result(diagnose(error))

        # The clients' own timeouts are per read, so a server that trickles bytes would outlast them.
        started = time.monotonic()
        threading.Thread(target=call, daemon=True).start()
        wait([outcome, stopped], self._timeout, FIRST_COMPLETED)
        if outcome.done():
            return outcome.result()
        return Fault("timeout", f"no answer in {time.monotonic() - started:.0f} s", billed=True)

    def close(self) -> None:
        """End work that would go on after its caller has left."""
