"""A session's model: the journal, the caps and the retries around every call."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from typing import Any, NoReturn

from langchain_core.messages import AIMessage, BaseMessage

from ...core.errors import ProviderError, UsageError, VouchError
from ...core.results.base import Usage
from ...core.settings import Settings
from .budget import Budget, Hold
from .client import Client, Request
from .faults import Fault, Kind, describe, hide_secrets
from .journal import Journal
from .pool import Pool
from .providers import EMBEDDED, PROVIDERS, Progress
from .reply import MALFORMED_CALL, OVERFLOW, Reply, dump_messages, load_messages, read_reply

ATTEMPTS: dict[Kind, int] = {"busy": 6, "unreachable": 4, "timeout": 2}
FIRST_PAUSE = 1.0
LONGEST_PAUSE = 120.0


def open_model(
    settings: Settings, journal: Journal, progress: Progress, *, needed: bool = True, pool: Pool | None = None
) -> "Model":
    """Return the model that the settings name, or the embedded one. Its client loads on first use.

    One that is not `needed` for calls may lack its key or its packages.
    """
    import langsmith

    # LangChain and LangGraph would otherwise upload the user's code wherever LANGSMITH_TRACING is set.
    langsmith.configure(enabled=False)
    return Model(settings, journal, progress, needed=needed, pool=pool)


class Model:
    """Thread-safe. After a `ProviderError`, or `close`, every call that is not in the journal raises."""

    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        progress: Progress,
        *,
        needed: bool = True,
        pool: Pool | None = None,
    ) -> None:
        self.name = settings.model or EMBEDDED
        prefix, _, self._id = self.name.partition(":")
        if prefix not in PROVIDERS or not self._id.strip():
            known = ", ".join(PROVIDERS)
            raise UsageError(
                f"--model {hide_secrets(self.name)!r} is not PROVIDER:NAME; the providers are {known}"
            )
        self._provider = PROVIDERS[prefix]
        if needed:
            self._provider.check(self._id, settings)
        self.embedded = prefix == "local"
        self.concurrency = 8 if self.embedded else 4
        self._settings = _priced(settings, free=self.embedded)
        self._journal = journal
        self._progress = progress
        self._budget = Budget(self._settings, journal, pool)
        self._pool = pool
        self._stopped: Future[str] = Future()
        self._loading = threading.Lock()
        self._loaded: Client | None = None
        self._keys: dict[str, threading.Lock] = {}

    @property
    def calls_tools(self) -> bool:
        return not self.embedded and self._client().calls_tools

    @property
    def context_tokens(self) -> int:
        """The size of the context. Reading it loads the client, and so downloads a local model."""
        return self._client().context_tokens

    def ask(
        self,
        key: str,
        messages: Sequence[BaseMessage],
        *,
        tools: Sequence[dict[str, Any]] = (),
        temperature: float = 0.8,
        max_tokens: int = 8192,
        prefill: str = "",
        stop: Sequence[str] = (),
    ) -> Reply:
        """Return the reply that the journal has under `key`, or else call the model and store its reply.

        `tools` are OpenAI-style function schemas. Only a local model heeds `prefill`, which its text then
        starts with, and `stop`, which its text ends before. Raises `CapReachedError` or `ProviderError`.
        """
        with self._keys.setdefault(key, threading.Lock()):
            if (stored := self._journal.get(key)) is not None:
                return Reply.model_validate_json(stored)
            if tools and not self.calls_tools:
                raise UsageError(f"{self.name} calls no tools; use --strategy oneshot")
            sendable = load_messages(dump_messages(messages))
            return self._call(key, Request(sendable, tools, temperature, max_tokens, prefill, stop))

    def usage(self) -> Usage:
        """Return what the session's answered calls used, those before a resume too."""
        return self._budget.usage(self.name)

    def close(self) -> None:
        """Make the calls in flight, and later ones, raise `ProviderError`. For a cancelled session."""
        self._stop("the model call was interrupted")

    def _client(self) -> Client:
        with self._loading:
            if self._loaded is None:
                self._check_alive()
                self._loaded = self._connect()
            return self._loaded

    def _connect(self) -> Client:
        try:
            chat = self._provider.connect(self._id, self._settings, self._progress)
        except VouchError:
            raise
        except ValueError as error:
            raise UsageError(f"cannot use {self.name}: {describe(error)}") from None
        except Exception as error:
            self._fail(f"cannot use {self.name}: {describe(error)}")
        if not self.embedded:
            return Client(chat, self._provider, self._settings)
        from .local.client import LocalClient

        return LocalClient(chat, self._provider, self._settings)

    def _call(self, key: str, request: Request) -> Reply:
        client = self._client()
        failures = Counter[Kind]()
        while True:
            self._check_alive()
            hold = self._budget.reserve(
                client.input_bound(request), client.allowance(request), self._check_alive
            )
            options = client.options(request, hold.output_tokens)
            try:
                outcome = self._attempt(key, request, options, hold)
            finally:
                self._budget.finish(hold)
            if isinstance(outcome, Reply):
                return outcome
            if not client.adapt(outcome, options, hold.output_tokens):
                failures[outcome.kind] += 1
                self._pause(outcome, failures[outcome.kind])

    def _attempt(self, key: str, request: Request, options: dict[str, Any], hold: Hold) -> Reply | Fault:
        if self._pool and (delay := self._pool.next_turn()):
            wait([self._stopped], delay)
        started = time.monotonic()
        if self._stopped.done():
            outcome = Fault("fatal", self._stopped.result())
        else:
            outcome = self._client().attempt(request, options, self._stopped)
        if isinstance(outcome, AIMessage):
            reply = read_reply(outcome).model_copy(update=_tokens(outcome, hold))
        elif outcome.kind == "overflow":
            reply = Reply(lost=OVERFLOW)
        elif outcome.kind == "malformed":
            reply = Reply(
                lost=MALFORMED_CALL, input_tokens=hold.input_tokens, output_tokens=hold.output_tokens
            )
        else:
            if self.embedded or not outcome.billed:
                self._budget.settle(hold, None)
            return outcome
        reply = reply.model_copy(update={"seconds": round(time.monotonic() - started, 3)})
        self._journal.put(key, _trace(request), reply.model_dump_json())
        self._budget.settle(hold, reply)
        return reply

    def _pause(self, fault: Fault, failures: int) -> None:
        """Wait before the next attempt, or give the provider up."""
        self._check_alive()
        if failures >= ATTEMPTS.get(fault.kind, 1):
            hints: dict[Kind, str] = {
                "key": f"; check {self._provider.key_hint}",
                "tools": "; for a model that calls no tools, use --strategy oneshot",
                "timeout": "; --model-timeout sets how long to wait",
            }
            tries = f" {failures} times" if failures > 1 else ""
            self._fail(f"{self.name} failed{tries}: {fault.cause}{hints.get(fault.kind, '')}")
        backoff = FIRST_PAUSE * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
        pause = backoff if fault.wait is None else fault.wait
        if pause > LONGEST_PAUSE:
            self._fail(f"{self.name} asks to be left alone for {pause:.0f} s: {fault.cause}")
        if self._pool and fault.wait:
            self._pool.hold_off(fault.wait)
        self._progress(f"{self.name}: {fault.cause[:120]}; trying again in {pause:.0f} s")
        wait([self._stopped], pause)

    def _stop(self, reason: str) -> None:
        with suppress(InvalidStateError):
            self._stopped.set_result(reason)
        if self._loaded:
            self._loaded.close()

    def _fail(self, reason: str) -> NoReturn:
        self._stop(reason)
        raise ProviderError(self._stopped.result()) from None

    def _check_alive(self) -> None:
        if self._stopped.done():
            raise ProviderError(self._stopped.result())


def _priced(settings: Settings, *, free: bool) -> Settings:
    if free:
        return settings.model_copy(update={"price_in": 0.0, "price_out": 0.0})
    missing = [settings.price_in, settings.price_out].count(None)
    if missing and settings.max_cost is not None:
        raise UsageError("--max-cost needs --price-in and --price-out, in dollars per million tokens")
    if missing == 1:
        raise UsageError("give both --price-in and --price-out, or neither")
    return settings


def _tokens(answer: AIMessage, hold: Hold) -> dict[str, int]:
    """The provider's counts; where it gives none, the most that the call can have used."""
    usage = answer.usage_metadata
    if not usage or not usage["input_tokens"]:
        written = len(dump_messages([answer]).encode())
        return {"input_tokens": hold.input_tokens, "output_tokens": min(written, hold.output_tokens)}
    # Some compatible servers count thinking in the total alone.
    output = max(usage["output_tokens"], usage["total_tokens"] - usage["input_tokens"])
    return {"input_tokens": usage["input_tokens"], "output_tokens": output}


def _trace(request: Request) -> str:
    """The request as a person would read it later."""
    messages = [
        {"role": message.type, "text": message.text}
        | ({"tool_calls": message.tool_calls} if isinstance(message, AIMessage) else {})
        for message in request.messages
    ]
    tools = [tool.get("function", tool).get("name") for tool in request.tools]
    return hide_secrets(json.dumps({"messages": messages, "tools": tools, "prefill": request.prefill}))
