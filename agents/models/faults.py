"""What a provider's exception means, told without a key."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal
from urllib.parse import unquote

from langchain_core.exceptions import ContextOverflowError
from pydantic import ValidationError

from ...core.stores import DATABASE

Kind = Literal[
    "busy",
    "unreachable",
    "timeout",
    "key",
    "overflow",
    "malformed",
    "tools",
    "temperature",
    "limit_name",
    "limit",
    "fatal",
]

_SECRET_NAME = re.compile(r"API_?KEY|ACCESS_KEY|SECRET|TOKEN(?!S)|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
_URL_LOGIN = re.compile(r"(?<=://)[^/\s:@]+:[^/\s@]+@")
_LONGEST_CAUSE = 500
_REFUSED = r"not support|n't support|unsupported|not allowed|not permitted|deprecated|not enabled"

# Compatible servers share no error codes, so a refused request is told by its words. The first match wins.
_REFUSALS: dict[Kind, str] = {
    "key": r"api.key.(not.valid|invalid|expired)|(invalid|incorrect).api.key",
    "limit_name": r"use .?max_completion_tokens",
    "limit": r"max(imum)?[_ ]?(completion_|output_?)?tokens.{0,40}(too large|exceeds|less than|at most)",
    "overflow": r"context.(length|window|size)|(input|prompt) is too long|too many input tokens",
    "temperature": rf"temperature.*({_REFUSED}|only)|({_REFUSED}).*temperature",
    "tools": rf"({_REFUSED}).{{0,40}}(tool|function)|(tool|function).{{0,40}}({_REFUSED}|requires --)",
}


@dataclass(frozen=True)
class Fault:
    """A failed attempt. `billed`: the provider may have done the work. `wait`: the pause it asked for."""

    kind: Kind
    cause: str
    billed: bool = False
    wait: float | None = None


def hide_secrets(text: str) -> str:
    """Replace the secrets that the environment holds, also where they are quoted as in JSON."""
    values = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    values += _database_passwords()
    # Word by word, since a key with a stray line end is shown with that escaped.
    secrets = {json.dumps(word)[1:-1] for value in values for word in value.split()}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[redacted]")
    return text


def _database_passwords() -> list[str]:
    found = re.findall(r"://[^:/@]*:([^@]+)@|password=([^&]+)", os.environ.get(DATABASE, ""))
    return [form for groups in found for form in ("".join(groups), unquote("".join(groups)))]


def describe(error: BaseException) -> str:
    """Return an exception's words on one short line, with no secret."""
    words = _URL_LOGIN.sub("[redacted]@", hide_secrets(str(error) or type(error).__name__))
    return " ".join(words.split())[:_LONGEST_CAUSE]


def diagnose(error: BaseException) -> Fault:
    """Classify what any of the providers' clients raised."""
    chain = list(_causes(error))
    if answer := next(filter(None, map(_http_answer, chain)), None):
        status, headers = answer
        kind = _kind(status, error)
        cause = f"HTTP {status}: {describe(error)}"
        # A gateway that gave up says nothing of the model behind it.
        return Fault(kind, cause, billed=status in (408, 504, 524), wait=_wait(headers, str(error)))
    if isinstance(error, ContextOverflowError):
        return Fault("overflow", describe(error))
    if isinstance(error, ValidationError) and all("tool_calls" in item["loc"] for item in error.errors()):
        return Fault("malformed", describe(error), billed=True)
    # The clients stand on three HTTP libraries, whose exceptions have only their names in common.
    names = " ".join(kind.__name__ for link in chain for kind in type(link).__mro__)
    cause = describe(chain[-1])
    if re.search(r"Credential|TokenRetrieval|SSOToken|LocalProtocolError|InvalidHeader", names):
        return Fault("key", describe(error))
    if re.search(r"ConnectError|ConnectTimeout|EndpointConnectionError|UnsupportedProtocol", names):
        return Fault("unreachable", cause)
    if "Timeout" in names:
        return Fault("timeout", "no answer within --model-timeout", billed=True)
    if re.search(r"Connection|TransportError", names):
        return Fault("unreachable", cause, billed=True)
    return Fault("fatal", f"{type(error).__name__}: {describe(error)}", billed=True)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _http_answer(error: BaseException) -> tuple[int, Mapping[str, str]] | None:
    response: Any = getattr(error, "response", None)
    if hasattr(response, "status_code"):
        return response.status_code, response.headers
    if hasattr(error, "operation_name") and (metadata := response.get("ResponseMetadata")):
        return metadata["HTTPStatusCode"], metadata["HTTPHeaders"]
    return None


def _kind(status: int, error: BaseException) -> Kind:
    words = str(error).lower()
    if status in (401, 403):
        return "key"
    if status == 429:
        return "fatal" if "insufficient_quota" in words else "busy"
    if status == 413 or isinstance(error, ContextOverflowError):
        return "overflow"
    for kind, pattern in _REFUSALS.items():
        # llama.cpp refuses tools with a 500.
        if (status < 500 or kind == "tools") and re.search(pattern, words):
            return kind
    return "busy" if status in (408, 409, 424) or status >= 500 else "fatal"


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    asked = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        return float(asked)
    if date := parsedate_tz(asked):
        return max(0, mktime_tz(date) - time.time())
    gemini = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", body)
    return float(gemini[1]) if gemini else None
