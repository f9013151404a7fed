"""A model whose replies are kept by prompt, so that a benchmark can be stopped and run again."""

import json
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from langchain_core.messages import BaseMessage

from ...agents.models import MemoryJournal, Model, Reply
from ...core.settings import Settings
from ...tools.repo.snapshot import digest


class Recorded(Model):
    """One loop's view of a `shared` model. Asking a prompt again gives the next sample of that prompt.

    A local model spends most of a call on reading, so it draws at once the `ahead` samples that the loop may
    come to need. `taken` has only those that the loop used.
    """

    def __init__(self, settings: Settings, shared: Model) -> None:
        super().__init__(settings, MemoryJournal(), lambda _: None)
        self._shared = shared
        self._asked = Counter[str]()
        self.ahead = 1
        self.taken: list[Reply] = []

    @property
    def context_tokens(self) -> int:
        return self._shared.context_tokens

    def ask(self, key: str, messages: Sequence[BaseMessage], **options: Any) -> Reply:
        prompt = digest(json.dumps([[message.text for message in messages], options]).encode())
        first = self._asked[prompt]
        self._asked[prompt] += 1

        def sample(number: int) -> Reply:
            return self._shared.ask(f"{prompt}/{number}", messages, **options)

        count = self.ahead if self.embedded and not first else 1
        with ThreadPoolExecutor(count) as pool:
            reply, *_ = pool.map(sample, range(first, first + count))
        self.taken.append(reply)
        return reply
