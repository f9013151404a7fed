"""A converted model as a LangChain chat model."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from ....core.errors import UsageError
from ..providers import Progress
from .engine import Engine, Sample
from .weights import DESCRIPTION, converted

_ROLES = {"system": "system", "ai": "assistant"}
_SEAM = "\0"


class LocalChat(BaseChatModel):
    """Call options: `temperature`, `max_tokens`, and `prefill`, which the reply is made to start with."""

    tokenizer: Any
    engine: Engine
    context_tokens: int

    @property
    def _llm_type(self) -> str:
        return "ctranslate2"

    def encode(self, messages: Sequence[BaseMessage], prefill: str) -> list[int]:
        """Return the prompt's tokens. Text that spells a control token stays text."""
        controls = "|".join(map(re.escape, self.tokenizer.all_special_tokens))

        def escape(text: str) -> str:
            text = text.encode(errors="replace").decode()
            return re.sub(controls, lambda match: match[0][0] + _SEAM + match[0][1:], text)

        turns = [{"role": _ROLES.get(turn.type, "user"), "content": escape(turn.text)} for turn in messages]
        prompt: str = self.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        pieces = (prompt + escape(prefill)).split(_SEAM)
        encoded = self.tokenizer(pieces, add_special_tokens=False, verbose=False)["input_ids"]
        return [token for piece in encoded for token in piece]

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        prefill, stops = kwargs.get("prefill", ""), list(filter(None, stop or ()))
        prompt = self.encode(messages, prefill)
        room = self.context_tokens - len(prompt)
        if room <= 0:
            raise ContextOverflowError(f"{len(prompt)} tokens do not fit in {self.context_tokens}")
        tail = max((len(text.encode()) for text in stops), default=0) + 1
        sample = Sample(
            self.tokenizer.convert_ids_to_tokens(prompt),
            kwargs.get("temperature", 0.8),
            min(kwargs.get("max_tokens", room), room),
            lambda tokens: any(text in self._decode(tokens[-tail:]) for text in stops),
        )
        ended = self.engine.generate(sample)
        # Decoded after the prompt's last token, since some tokenizers drop a text's leading space.
        text = self._decode(prompt[-1:] + sample.tokens).removeprefix(self._decode(prompt[-1:]))
        for ending in stops:
            text = text.partition(ending)[0]
        message = AIMessage(
            prefill + text if text.strip() else "",
            response_metadata={"normalized_finish_reason": "stop" if ended else "length"},
            usage_metadata={
                "input_tokens": len(prompt),
                "output_tokens": len(sample.tokens),
                "total_tokens": len(prompt) + len(sample.tokens),
            },
        )
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _decode(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)


def open_local(name: str, progress: Progress) -> LocalChat:
    """Load a model by its Hugging Face id or folder, converting it first where that is not yet done."""
    folder = converted(name, progress)
    progress(f"loading {name}")
    import ctranslate2
    import transformers

    libraries: tuple[Any, Any] = (ctranslate2, transformers)
    runtime, loaders = libraries
    description = folder / DESCRIPTION
    tokenizer = loaders.AutoTokenizer.from_pretrained(description, trust_remote_code=False)
    if not tokenizer.chat_template:
        raise UsageError(f"local:{name} has no chat template; choose an instruction-tuned model")
    ends: Any = _read(description / "generation_config.json").get("eos_token_id")
    ends = {tokenizer.eos_token_id, *([ends] if isinstance(ends, int) else ends or ())} - {None}
    generator = runtime.Generator(str(folder), device="cpu", compute_type="int8", intra_threads=_threads())
    return LocalChat(
        tokenizer=tokenizer,
        engine=Engine(generator, sorted(ends), progress),
        context_tokens=_read(description / "config.json").get("max_position_embeddings", 2048),
    )


def _threads() -> int:
    """Zero leaves the choice to OMP_NUM_THREADS. Past eight threads, memory is the limit."""
    if os.environ.get("OMP_NUM_THREADS"):
        return 0
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
