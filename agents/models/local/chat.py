"""A converted model as a LangChain chat model."""

import os
from importlib import import_module
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from ....sandbox.runner import CORES
from ..providers import Progress
from .engine import Engine, Sample
from .vocabulary import Vocabulary
from .weights import DESCRIPTION, converted


class LocalChat(BaseChatModel):
    """Call options: `temperature`, `max_tokens`, and `prefill`, which the reply is made to start with."""

    vocabulary: Vocabulary
    engine: Engine
    context_tokens: int

    @property
    def _llm_type(self) -> str:
        return "ctranslate2"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        prefill, stops = kwargs.get("prefill", ""), list(filter(None, stop or ()))
        decode = self.vocabulary.decode
        prompt = self.vocabulary.encode(messages, prefill)
        room = self.context_tokens - len(prompt)
        if room <= 0:
            raise ContextOverflowError(f"{len(prompt)} tokens do not fit in {self.context_tokens}")
        tail = max((len(text.encode()) for text in stops), default=0) + 1
        sample = Sample(
            self.vocabulary.spell(prompt),
            kwargs.get("temperature", 0.8),
            min(kwargs.get("max_tokens", room), room),
            lambda tokens: any(text in decode(tokens[-tail:]) for text in stops),
        )
        ended = self.engine.generate(sample)
        # Decoded after the prompt's last token, since some tokenizers drop a text's leading space.
        text = decode(prompt[-1:] + sample.tokens).removeprefix(decode(prompt[-1:]))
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


def open_local(name: str, progress: Progress) -> LocalChat:
    """Load a model by its Hugging Face id or folder, converting it first where that is not yet done."""
    folder = converted(name, progress)
    progress(f"loading {name}")
    vocabulary = Vocabulary(folder / DESCRIPTION)
    generator = import_module("ctranslate2").Generator(
        str(folder), device="cpu", compute_type="int8", intra_threads=_threads()
    )
    engine = Engine(generator, vocabulary.end_tokens, progress)
    return LocalChat(vocabulary=vocabulary, engine=engine, context_tokens=vocabulary.context_tokens)


def _threads() -> int:
    """Zero leaves the choice to OMP_NUM_THREADS."""
    return 0 if os.environ.get("OMP_NUM_THREADS") else min(CORES, 8)
