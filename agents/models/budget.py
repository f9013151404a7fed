"""Caps on tokens and cost that hold across parallel calls, retries and a killed process."""

import json
import math
import threading
import uuid
from collections.abc import Callable, Iterable

from ...core.errors import BatchCapError, CapReachedError
from ...core.results.base import Record, Usage
from ...core.settings import Settings
from .journal import Journal
from .pool import Pool
from .reply import Reply

SMALLEST_ALLOWANCE = 256
_POLL_SECONDS = 0.25


class Hold(Record):
    """The most that one attempt can be billed. It counts against the caps until it is released."""

    hold: str
    input_tokens: int
    output_tokens: int


class Budget:
    """What a session has spent, and may still spend. Thread-safe. In a pool, the caps are the pool's."""

    def __init__(self, settings: Settings, journal: Journal, pool: Pool | None = None) -> None:
        self._pool = pool
        self._others = (0, 0)
        self._settings = settings
        self._journal = journal
        self._capped = settings.max_tokens_total is not None or settings.max_cost is not None
        self._changed = threading.Condition()
        self._calls = self._input = self._output = 0
        self._in_flight: set[str] = set()
        self._holds: dict[str, Hold] = {}
        self._replay(journal.replies())

    def reserve(
        self, input_tokens: int, output_tokens: int, check_alive: Callable[[], object] = bool
    ) -> Hold:
        """Hold room for one attempt. Its `output_tokens` is smaller only where no more can ever fit."""
        with self._changed:
            while not (hold := self._try_hold(input_tokens, output_tokens)):
                self._changed.wait(_POLL_SECONDS)
                check_alive()
            if self._capped:
                # Written first: a process that is killed during the call is billed all the same.
                self._journal.put(f"hold/{hold.hold}", "{}", hold.model_dump_json())
            self._holds[hold.hold] = hold
            self._in_flight.add(hold.hold)
            return hold

    def settle(self, hold: Hold, reply: Reply | None) -> None:
        """Replace a hold with what the reply used; with `None`, nothing was billed."""
        with self._changed:
            del self._holds[hold.hold]
            if reply is not None:
                self._count(reply)
            if self._capped:
                self._journal.put(f"hold/{hold.hold}/released", "{}", json.dumps({"released": hold.hold}))

    def finish(self, hold: Hold) -> None:
        """End an attempt. A hold that was not settled stays, since its attempt may have been billed."""
        with self._changed:
            self._in_flight.discard(hold.hold)
            self._changed.notify_all()
            if self._pool:
                with self._pool.account() as account:
                    account.record(*self._own(), calling=bool(self._in_flight))

    def usage(self, model: str) -> Usage:
        """Return what the answered calls used."""
        with self._changed:
            return Usage(
                model=model,
                calls=self._calls,
                input_tokens=self._input,
                output_tokens=self._output,
                total_tokens=self._input + self._output,
                cost=self._cost(self._input, self._output),
            )

    def _try_hold(self, input_tokens: int, output_tokens: int) -> Hold | None:
        """None: it does not fit now, but calls in flight may give room back."""
        if not self._pool:
            return self._fit(input_tokens, output_tokens, bool)
        with self._pool.account() as account:
            self._others = account.others()
            if hold := self._fit(input_tokens, output_tokens, account.others_calling):
                used_in, used_out = self._own()
                account.record(used_in + hold.input_tokens, used_out + hold.output_tokens, calling=True)
            return hold

    def _fit(self, input_tokens: int, output_tokens: int, others_calling: Callable[[], bool]) -> Hold | None:
        room = self._room(input_tokens)
        if room < output_tokens and (self._in_flight or others_calling()):
            return None
        least = min(output_tokens, SMALLEST_ALLOWANCE)
        if room < least:
            raise (BatchCapError if self._pool else CapReachedError)(self._refusal(input_tokens, least))
        return Hold(
            hold=uuid.uuid4().hex, input_tokens=input_tokens, output_tokens=int(min(room, output_tokens))
        )

    def _replay(self, entries: Iterable[str]) -> None:
        released: set[str] = set()
        for entry in map(json.loads, entries):
            if "hold" in entry:
                self._holds[entry["hold"]] = Hold.model_validate(entry)
            elif "released" in entry:
                released.add(entry["released"])
            else:
                self._count(Reply.model_validate(entry))
        self._holds = {name: hold for name, hold in self._holds.items() if name not in released}

    def _count(self, reply: Reply) -> None:
        self._calls += 1
        self._input += reply.input_tokens
        self._output += reply.output_tokens

    def _cost(self, input_tokens: int, output_tokens: int) -> float | None:
        price_in, price_out = self._settings.price_in, self._settings.price_out
        if price_in is None or price_out is None:
            return None
        return (input_tokens * price_in + output_tokens * price_out) / 1e6

    def _committed(self) -> tuple[int, int]:
        used_in, used_out = self._own()
        return used_in + self._others[0], used_out + self._others[1]

    def _own(self) -> tuple[int, int]:
        return (
            self._input + sum(hold.input_tokens for hold in self._holds.values()),
            self._output + sum(hold.output_tokens for hold in self._holds.values()),
        )

    def _token_room(self, input_tokens: int) -> float:
        return (self._settings.max_tokens_total or math.inf) - sum(self._committed()) - input_tokens

    def _room(self, input_tokens: int) -> float:
        """The most output tokens that a call with this input can have under both caps."""
        used_in, used_out = self._committed()
        dollars = (self._settings.max_cost or math.inf) - (self._cost(used_in + input_tokens, used_out) or 0)
        if dollars < 0:
            return 0
        price = self._settings.price_out
        return min(self._token_room(input_tokens), dollars * 1e6 / price if price else math.inf)

    def _refusal(self, input_tokens: int, output_tokens: int) -> str:
        used = self._committed()
        if self._token_room(input_tokens) < output_tokens:
            cap = f"--max-tokens-total {self._settings.max_tokens_total}"
            spent = f"{sum(used)} tokens are"
        else:
            cap = f"--max-cost {self._settings.max_cost:g}"
            spent = f"${self._cost(*used):.4f} is"
        whose = "the batch's " if self._pool else ""
        unanswered = ", counting calls that got no answer" if self._holds else ""
        return (
            f"the next model call could pass {whose}{cap}: {spent} spent{unanswered}, "
            f"and its prompt may take up to {input_tokens} tokens"
        )
