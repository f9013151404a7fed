"""OpenTelemetry export, against a loopback collector."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from support.providers import KEY, MODELS, Fail
from vouchgraph.apps import api

TASK = api.Text("Double the confidential number.\ndouble(3) == 6")
CODE = "```python\ndef double(x):\n    return x + x\n```"


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.seen.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as http:
        http.seen, http.status, http.url = [], 200, f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", http.url)
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield http
        http.shutdown()


def spans(collector):
    sent = [ExportTraceServiceRequest.FromString(body) for _, body in collector.seen]
    collector.seen.clear()
    return [span for one in sent for span in one.resource_spans[0].scope_spans[0].spans]


def attributes(span):
    return {one.key: one.value.string_value or one.value.int_value for one in span.attributes}


def test_a_run_is_exported_only_when_asked_and_without_its_text(collector, server, monkeypatch):
    server.script = lambda request: Fail(401)
    with pytest.raises(api.VouchError) as caught:
        api.solve(TASK, "double", model=MODELS["openai"], candidates=1)
    assert collector.seen == []

    session = caught.value.fields["session"]
    monkeypatch.setenv("VOUCHGRAPH_OTEL_ENDPOINT", collector.url)
    with pytest.raises(api.VouchError):
        api.resume(session)
    assert attributes(spans(collector)[-1])["error.type"] == "ProviderError"

    server.script = lambda request: CODE
    result = api.resume(session)
    assert {path for path, _ in collector.seen} == {"/v1/traces"}
    assert not any(
        word in body for _, body in collector.seen for word in (b"confidential", b"x + x", KEY.encode())
    )
    *inner, root = spans(collector)

    calls = [attributes(span) for span in inner if span.name.startswith("chat ")]
    assert (root.name, attributes(root)["vouchgraph.verdict"]) == ("vouchgraph solve", result.verdict)
    assert {"generate", "judge", "review"} <= {span.name for span in inner}
    assert {(span.parent_span_id, span.status.code) for span in inner} == {(root.span_id, 0)}
    assert sum(call["gen_ai.usage.output_tokens"] for call in calls) == result.usage.output_tokens > 0

    collector.status = 400
    assert api.review(session, "accept").status == "accepted"
    assert [span.name for span in spans(collector)] == ["review", "vouchgraph solve"]
