"""A loopback server that speaks the OpenAI, Gemini and Bedrock wire formats to their real clients.

def script(request):
    return Call("read", {"path": "a.py"}) if "read" in request.tools else "some text"

with stand_in(script, monkeypatch.setenv) as server:
    ...  # use any model in MODELS; server.requests is what arrived
"""

import json
import threading
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODELS = {
    "openai": "openai:stand-in",
    "gemini": "google_genai:gemini-3.8-flash",
    "bedrock": "bedrock_converse:us.anthropic.claude-sonnet-5",
}
KEY = "dummy-key-4f9c2b7e81d3a6c5"
SIGNATURE = "c2lnbmVkIHRob3VnaHQ="


@dataclass
class Request:
    """`messages` are (role, text), with the roles system, user, assistant and tool."""

    provider: str
    messages: list
    tools: list
    max_tokens: int | None
    temperature: float | None
    body: dict

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def tool_results(self):
        return [text for role, text in self.messages if role == "tool"]


@dataclass
class Call:
    name: str
    args: dict | str = field(default_factory=dict)


@dataclass
class Say:
    """`finish` is stop, length or blocked. `tokens` are (in, out); by default, one for 4 characters."""

    text: str = ""
    calls: tuple = ()
    thinking: str = ""
    finish: str = "stop"
    tokens: tuple | None = None


@dataclass
class Fail:
    """An HTTP error. By default it asks for no pause, so that retries take no time."""

    status: int
    message: str = "scripted failure"
    retry_after: str | None = "0"


@dataclass
class Raw:
    """A 200 with exactly this body."""

    body: bytes


@dataclass
class Torn:
    """The connection closes halfway through the reply that holds this text."""

    text: str


HANG = object()


def read_openai(body):
    def text(message):
        content = message.get("content") or ""
        return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)

    messages = [(message["role"], text(message)) for message in body["messages"]]
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    limit = body.get("max_tokens") or body.get("max_completion_tokens")
    return Request("openai", messages, tools, limit, body.get("temperature"), body)


def write_openai(say, used_in, used_out):
    message = {"role": "assistant", "content": say.text or None}
    if say.thinking:
        message["content"] = f"<think>{say.thinking}</think>\n{say.text}"
    for call in say.calls:
        arguments = call.args if isinstance(call.args, str) else json.dumps(call.args)
        function = {"name": call.name, "arguments": arguments}
        message.setdefault("tool_calls", []).append(
            {"id": new_id(), "type": "function", "function": function}
        )
    finish = {"stop": "tool_calls" if say.calls else "stop", "length": "length", "blocked": "content_filter"}
    return {
        "id": new_id(),
        "object": "chat.completion",
        "model": "stand-in",
        "choices": [{"index": 0, "message": message, "finish_reason": finish[say.finish]}],
        "usage": {
            "prompt_tokens": used_in,
            "completion_tokens": used_out,
            "total_tokens": used_in + used_out,
        },
    }


def read_gemini(body):
    messages = [("system", part["text"]) for part in body.get("systemInstruction", {}).get("parts", [])]
    for content in body["contents"]:
        parts = content["parts"]
        results = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        messages += [("tool", str(result.get("output", result))) for result in results]
        if len(results) < len(parts):
            text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
            messages.append(("assistant" if content["role"] == "model" else "user", text))
    tools = [function["name"] for tool in body.get("tools", []) for function in tool["functionDeclarations"]]
    config = body.get("generationConfig", {})
    return Request("gemini", messages, tools, config.get("maxOutputTokens"), config.get("temperature"), body)


def write_gemini(say, used_in, used_out):
    parts = [{"text": say.thinking, "thought": True}] if say.thinking else []
    parts += [{"text": say.text}] if say.text else []
    parts += [
        {"functionCall": {"name": call.name, "args": call.args}, "thoughtSignature": SIGNATURE}
        for call in say.calls
    ]
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "blocked": "SAFETY"}[say.finish]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "modelVersion": "gemini-3.8-flash",
        "usageMetadata": {
            "promptTokenCount": used_in,
            "candidatesTokenCount": used_out,
            "totalTokenCount": used_in + used_out,
        },
    }


def read_bedrock(body):
    def text(blocks):
        return "".join(block.get("text", "") for block in blocks)

    messages = [("system", block["text"]) for block in body.get("system", [])]
    for message in body["messages"]:
        blocks = message["content"]
        results = [block["toolResult"] for block in blocks if "toolResult" in block]
        messages += [("tool", text(result["content"])) for result in results]
        if len(results) < len(blocks):
            messages.append((message["role"], text(blocks)))
    tools = [tool["toolSpec"]["name"] for tool in body.get("toolConfig", {}).get("tools", [])]
    config = body.get("inferenceConfig", {})
    return Request("bedrock", messages, tools, config.get("maxTokens"), config.get("temperature"), body)


def write_bedrock(say, used_in, used_out):
    thought = {"reasoningContent": {"reasoningText": {"text": say.thinking, "signature": SIGNATURE}}}
    blocks = [thought] if say.thinking else []
    blocks += [{"text": say.text}] if say.text else []
    blocks += [{"toolUse": {"toolUseId": new_id(), "name": c.name, "input": c.args}} for c in say.calls]
    done = "tool_use" if say.calls else "end_turn"
    return {
        "output": {"message": {"role": "assistant", "content": blocks}},
        "stopReason": {"stop": done, "length": "max_tokens", "blocked": "content_filtered"}[say.finish],
        "usage": {"inputTokens": used_in, "outputTokens": used_out, "totalTokens": used_in + used_out},
        "metrics": {"latencyMs": 1},
    }


FORMATS = {
    "/chat/completions": (read_openai, write_openai),
    ":generateContent": (read_gemini, write_gemini),
    "/converse": (read_bedrock, write_bedrock),
}


def new_id():
    return f"id_{uuid.uuid4().hex[:12]}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.paths.append(self.path)
        ending = next((ending for ending in FORMATS if self.path.endswith(ending)), None)
        if ending is None:
            return self.send(404, b"{}")
        read, write = FORMATS[ending]
        request = read(json.loads(body))
        self.server.requests.append(request)
        try:
            answer = self.server.script(request)
        except Exception as error:
            answer = Fail(400, f"the script raised {error!r}")
        if answer is HANG:
            return self.server.closing.wait()
        if isinstance(answer, Raw):
            return self.send(200, answer.body)
        if isinstance(answer, Torn):
            return self.send(200, json.dumps(write(Say(answer.text), 1, 1)).encode(), torn=True)
        if isinstance(answer, Fail):
            error = {"code": answer.status, "message": answer.message}
            payload = error if request.provider == "bedrock" else {"error": error}
            return self.send(answer.status, json.dumps(payload).encode(), answer.retry_after)
        if not isinstance(answer, Say):
            answer = Say(calls=(answer,)) if isinstance(answer, Call) else Say(answer)
        tokens = answer.tokens or (len(request.text) // 4 + 1, len(f"{answer.text}{answer.calls}") // 4 + 1)
        return self.send(200, json.dumps(write(answer, *tokens)).encode())

    def send(self, status, payload, retry_after=None, torn=False):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(payload)))
            if retry_after is not None:
                self.send_header("Retry-After", retry_after)
            self.end_headers()
            self.wfile.write(payload[: len(payload) // 2] if torn else payload)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`script` maps a `Request` to text, `Call`, `Say`, `Fail`, `Raw`, `Torn` or `HANG`; it may change."""

    request_queue_size = 64

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.requests = []
        self.paths = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.variables = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GOOGLE_API_KEY": KEY,
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_ACCESS_KEY_ID": "dummy-id",
            "AWS_SECRET_ACCESS_KEY": KEY,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }


@contextmanager
def stand_in(script, setenv):
    """Serve `script`, and point all three clients at it through `setenv(name, value)`."""
    with StandIn(script) as server:
        for name, value in server.variables.items():
            setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
