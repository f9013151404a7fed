"""OpenTelemetry export of a session's run, where `VOUCHGRAPH_OTEL_ENDPOINT` asks for it."""

import os
from collections.abc import Generator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ..core.errors import UsageError, missing_extra
from .store import Session

VARIABLE = "VOUCHGRAPH_OTEL_ENDPOINT"


@contextmanager
def traced(session: Session) -> Generator[list[Any]]:
    """Yield the callbacks for the graph's run. On leaving, the stored result and calls join the trace."""
    endpoint = os.environ.get(VARIABLE, "").strip()
    if not endpoint:
        yield []
        return
    if not endpoint.startswith(("http://", "https://")):
        raise UsageError(f"{VARIABLE} is a collector's address, such as http://localhost:4318")
    if not (find_spec("opentelemetry") and find_spec("opentelemetry.sdk")):
        raise missing_extra(VARIABLE, "otel")
    from .spans import Spans

    spans = Spans(session, endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces")
    try:
        yield [spans]
    except BaseException as error:
        spans.close(error)
        raise
    spans.close(None)
