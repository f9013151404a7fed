"""How calling a local model differs from calling a remote one."""

from typing import Any

from langchain_core.language_models import BaseChatModel

from ....core.settings import Settings
from ..client import Client, Request
from ..providers import Provider
from .chat import LocalChat


class LocalClient(Client):
    """Its prompts are counted exactly, and it has no deadline: the token limit bounds its work."""

    def __init__(self, chat: BaseChatModel, provider: Provider, settings: Settings) -> None:
        super().__init__(chat, provider, settings)
        assert isinstance(chat, LocalChat)
        chat.context_tokens = min(chat.context_tokens, settings.context_tokens or chat.context_tokens)
        self.context_tokens = chat.context_tokens
        self._local = chat
        self._timeout = None

    def input_bound(self, request: Request) -> int:
        return len(self._local.vocabulary.encode(request.messages, request.prefill))

    def options(self, request: Request, allowance: int) -> dict[str, Any]:
        return super().options(request, allowance) | {"prefill": request.prefill, "stop": list(request.stop)}

    def close(self) -> None:
        self._local.engine.close()
