"""A model's tokenizer and chat template. Transformers would load torch for them, which takes seconds."""

import json
import re
import time
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from jinja2.sandbox import ImmutableSandboxedEnvironment
from langchain_core.messages import BaseMessage

from ....core.errors import UsageError

_ROLES = {"system": "system", "ai": "assistant"}
_SEAM = "\0"


class Vocabulary:
    """Read from a folder in Hugging Face's layout."""

    def __init__(self, folder: Path) -> None:
        settings = _read(folder / "tokenizer_config.json")
        file = folder / "chat_template.jinja"
        template = file.read_text(encoding="utf-8") if file.is_file() else settings.get("chat_template")
        if not isinstance(template, str) or not (folder / "tokenizer.json").is_file():
            raise UsageError("a local model needs a tokenizer.json and a chat template; this one lacks one")
        self._tokenizer = import_module("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        named: dict[str, Any] = {name: settings.get(name) or "" for name in ("bos_token", "eos_token")}
        named = {name: token if isinstance(token, str) else token["content"] for name, token in named.items()}
        self._template = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        ).from_string(template, named | {"raise_exception": _refuse, "strftime_now": time.strftime})
        added = self._tokenizer.get_added_tokens_decoder().values()
        self._controls = re.compile("|".join(re.escape(t.content) for t in added if t.special) or "(?!)")
        ends: Any = _read(folder / "generation_config.json").get("eos_token_id")
        ends = [ends] if isinstance(ends, int) else ends or ()
        self.end_tokens: list[int] = sorted({self._tokenizer.token_to_id(named["eos_token"]), *ends} - {None})
        self.context_tokens: int = _read(folder / "config.json").get("max_position_embeddings", 2048)

    def encode(self, messages: Sequence[BaseMessage], prefill: str) -> list[int]:
        """Return the prompt's tokens. Text that spells a control token stays text."""
        turns = [{"role": _ROLES.get(m.type, "user"), "content": self._escape(m.text)} for m in messages]
        prompt = self._template.render(messages=turns, add_generation_prompt=True) + self._escape(prefill)
        pieces = [self._tokenizer.encode(piece, add_special_tokens=False) for piece in prompt.split(_SEAM)]
        return [token for piece in pieces for token in piece.ids]

    def spell(self, tokens: list[int]) -> list[str]:
        """Return tokens by name, as CTranslate2 takes them."""
        return list(map(self._tokenizer.id_to_token, tokens))

    def decode(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True)

    def _escape(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        return self._controls.sub(lambda match: match[0][0] + _SEAM + match[0][1:], text)


def _refuse(reason: str) -> NoReturn:
    raise UsageError(f"the model's chat template refuses the prompt: {reason}")


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
