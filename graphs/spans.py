"""One run of a session as a trace. It holds names, counts and times, and no prompt, code or message."""

import json
import time
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.errors import GraphInterrupt
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, SpanKind, StatusCode, set_span_in_context

from .store import Session

_EXPORT_SECONDS = 5


class Spans(BaseCallbackHandler):
    """A span for the run, and below it one for each node and each model call."""

    def __init__(self, session: Session, url: str) -> None:
        # A provider of its own: a program that calls us keeps its global one.
        self._provider = TracerProvider(resource=Resource.create({"service.name": "vouchgraph"}))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=_EXPORT_SECONDS)))
        self._tracer = self._provider.get_tracer("vouchgraph")
        self._session, self._started = session, time.time()
        self._root = self._tracer.start_span(f"vouchgraph {session.result().job}")
        self._inside = set_span_in_context(self._root)
        self._nodes: dict[UUID, Span] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **details: Any) -> None:
        metadata: dict[str, Any] = details.get("metadata") or {}
        node = metadata.get("langgraph_node")
        if node and node == details.get("name") and not node.startswith("__"):
            self._nodes[run_id] = self._tracer.start_span(node, self._inside)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **details: Any) -> None:
        if span := self._nodes.pop(run_id, None):
            span.end()

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        if span := self._nodes.pop(run_id, None):
            _end(span, None if isinstance(error, GraphInterrupt) else error)

    def close(self, error: BaseException | None) -> None:
        """Send the trace. A collector that does not answer costs a warning and a few seconds."""
        result = self._session.result()
        model = result.usage.model
        for call in self._session.calls():
            if call.time >= self._started:
                self._add_call(model, call.key, call.time, json.loads(call.reply))
        known = {
            "session.id": result.session,
            "gen_ai.request.model": model,
            "vouchgraph.status": result.status,
            "vouchgraph.verdict": result.verdict,
            "vouchgraph.total_tokens": result.usage.total_tokens,
            "vouchgraph.cost": result.usage.cost,
        } | {f"vouchgraph.evidence.{check.name}": check.status for check in result.evidence}
        self._root.set_attributes({name: value for name, value in known.items() if value is not None})
        while self._nodes:
            _end(self._nodes.popitem()[1], error)
        _end(self._root, error)
        self._provider.shutdown()

    def _add_call(self, model: str, key: str, ended: float, reply: dict[str, Any]) -> None:
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": model,
            "gen_ai.usage.input_tokens": reply["input_tokens"],
            "gen_ai.usage.output_tokens": reply["output_tokens"],
            "vouchgraph.call": key,
        }
        start = int((ended - reply["seconds"]) * 1e9)
        span = self._tracer.start_span(
            f"chat {model}", self._inside, SpanKind.CLIENT, attributes, start_time=start
        )
        span.end(int(ended * 1e9))


def _end(span: Span, error: BaseException | None) -> None:
    if error:
        span.set_status(StatusCode.ERROR)
        span.set_attribute("error.type", type(error).__name__)
    span.end()
