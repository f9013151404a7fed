"""The providers: how each one's LangChain client is made, and what it calls a request's options."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ...core.errors import UsageError, missing_extra
from ...core.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
EMBEDDED_NOTE = (
    "No model is configured, so the small embedded one runs on this machine. For real work choose a "
    "stronger one: --model google_genai:NAME, bedrock_converse:NAME or openai:NAME."
)
# Providers count thinking as output, so it gets this much on top of the answer's allowance.
THINKING_TOKENS = {"low": 8192, "medium": 16384, "high": 32768}

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Provider:
    """`connect` turns the client's own retries and streaming off. `check` is quick, and loads nothing."""

    connect: Callable[[str, Settings, Progress], "BaseChatModel"]
    check: Callable[[str, Settings], None]
    limit: Callable[[int, bool], Mapping[str, Any]]
    key_hint: str


def _gemini(name: str, settings: Settings, _: Progress) -> "BaseChatModel":
    from langchain_google_genai import ChatGoogleGenerativeAI

    thinking: dict[str, Any] = {"thinking_level": settings.thinking}
    if settings.thinking and "gemini-2" in name:
        # Gemini 2.5 has no levels, and its budget ends at 24,576.
        thinking = {"thinking_budget": THINKING_TOKENS[settings.thinking] // 2}
    chat = ChatGoogleGenerativeAI(
        model=name, timeout=settings.model_timeout, max_retries=1, disable_streaming=True, **thinking
    )
    if "gemini" in name:
        # They all think, listed or not, and their client drops a temperature with a warning.
        chat.profile = {"reasoning_output": True, **(chat.profile or {}), "temperature": False}
    return chat


def _bedrock(name: str, settings: Settings, _: Progress) -> "BaseChatModel":
    from langchain_aws import ChatBedrockConverse

    options: dict[str, Any] = {"model": name, "reasoning_effort": settings.thinking}
    timeout = int(settings.model_timeout) + 1
    return ChatBedrockConverse(timeout=timeout, max_retries=0, disable_streaming=True, **options)


def _openai(name: str, settings: Settings, _: Progress) -> "BaseChatModel":
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    return ChatOpenAI(
        model=name,
        base_url=_openai_url(),
        api_key=SecretStr(os.environ.get("OPENAI_API_KEY") or "none"),
        reasoning_effort=settings.thinking,
        timeout=settings.model_timeout,
        max_retries=0,
        disable_streaming=True,
        use_responses_api=False,
    )


def _local(name: str, _: Settings, progress: Progress) -> "BaseChatModel":
    from .local.chat import open_local

    return open_local(name, progress)


def _openai_url() -> str | None:
    return os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or None


def _openai_limit(tokens: int, renamed: bool) -> Mapping[str, Any]:
    # Some compatible servers silently ignore the newer name, which would break a cap.
    if _openai_url() and not renamed:
        return {"extra_body": {"max_tokens": tokens}}
    return {"max_completion_tokens": tokens}


def _check_gemini(name: str, _: Settings) -> None:
    if not any(map(os.environ.get, ("GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"))):
        raise UsageError(f"google_genai:{name} needs a key: set GOOGLE_API_KEY")


def _check_openai(name: str, _: Settings) -> None:
    url = _openai_url()
    if url and not url.startswith(("http://", "https://")):
        raise UsageError("OPENAI_BASE_URL must start with http:// or https://")
    if not url and not os.environ.get("OPENAI_API_KEY"):
        raise UsageError(f"openai:{name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server")


def _check_local(name: str, settings: Settings) -> None:
    if not all(map(find_spec, ("ctranslate2", "transformers", "torch"))):
        raise missing_extra(f"without another --model, local:{name}", "local")
    if settings.thinking:
        raise UsageError("a local model has no thinking levels; drop --thinking, or choose a --model")
    if settings.strategy == "explore":
        raise UsageError("a local model calls no tools; use --strategy oneshot, or choose a --model")


PROVIDERS = {
    "google_genai": Provider(_gemini, _check_gemini, lambda n, _: {"max_output_tokens": n}, "GOOGLE_API_KEY"),
    "bedrock_converse": Provider(
        _bedrock,
        lambda _name, _settings: None,
        lambda n, _: {"maxTokens": n},
        "your AWS credentials and model access",
    ),
    "openai": Provider(_openai, _check_openai, _openai_limit, "OPENAI_API_KEY"),
    "local": Provider(_local, _check_local, lambda n, _: {"max_tokens": n}, "HF_TOKEN"),
}
