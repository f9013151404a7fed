"""Providers that refuse, stall or are set up wrongly."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from traceback import format_exception

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langsmith.utils import get_env_var, tracing_is_enabled

from support.providers import HANG, KEY, Fail, Raw
from vouchgraph.agents.models import EMBEDDED, MemoryJournal, open_model
from vouchgraph.core.errors import ProviderError, UsageError
from vouchgraph.core.settings import Settings

HELLO = [HumanMessage("Hello")]
TOOLS = [
    {"type": "function", "function": {"name": "f", "description": "F.", "parameters": {"type": "object"}}}
]


def in_turn(*answers):
    remaining = itertools.chain(answers, itertools.repeat("fine"))
    return lambda request: next(remaining)


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr("vouchgraph.agents.models.model.wait", lambda _, seconds: pauses.append(seconds))
    return pauses


@pytest.mark.parametrize("status", [429, 503])
def test_endless_refusals_end_after_six_attempts_and_the_session_resumes(server, connect, provider, status):
    journal = MemoryJournal()
    server.script = lambda request: Fail(status, "overloaded", retry_after=None)
    model = connect(provider, journal)
    for key in "ab":
        with pytest.raises(ProviderError, match=f"failed 6 times: HTTP {status}.*overloaded") as caught:
            model.ask(key, HELLO)
    assert (caught.value.exit_code, len(server.requests), model.usage().calls) == (3, 6, 0)
    server.script = in_turn()
    assert connect(provider, journal).ask("a", HELLO).text == "fine"


def test_the_pause_that_a_provider_asks_for_is_kept(server, connect, provider, pauses):
    past = formatdate(time.time() - 60, usegmt=True)
    hinted = Fail(429, '"retryDelay": "9s"', retry_after=None)
    server.script = in_turn(Fail(429, retry_after="7"), Fail(503, retry_after=past), hinted)
    assert connect(provider).ask("a", HELLO).text == "fine"
    assert pauses == [7, 0, 9]


def test_pauses_grow(server, connect, pauses):
    server.script = in_turn(*[Fail(500, retry_after="soon")] * 5)
    connect().ask("a", HELLO)
    assert [1.1 * pause < later for pause, later in itertools.pairwise(pauses)] == [True] * 4


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Fail(429, retry_after="86400"), "86400 s"),
        (Fail(429, "insufficient_quota"), "insufficient_quota"),
        (Fail(404, "no such model"), "no such model"),
        (Fail(400, "gemma does not support tools"), "--strategy oneshot"),
        (Fail(400, "This model doesn't support tool use."), "--strategy oneshot"),
        (Fail(400, '"auto" tool choice requires --enable-auto-tool-choice'), "--strategy oneshot"),
        (Fail(500, "tools param requires --jinja flag"), "--strategy oneshot"),
        (Raw(b"<html>Log in</html>"), "failed"),
        (Raw(b"{}"), "failed"),
    ],
)
def test_what_waiting_cannot_cure_is_not_retried(server, connect, answer, cause):
    server.script = lambda request: answer
    with pytest.raises(ProviderError, match=cause):
        connect().ask("a", HELLO, tools=TOOLS)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "answer", [Fail(401, f"bad {KEY}"), Fail(403, KEY), Fail(400, f"API key not valid: {KEY}")]
)
def test_a_wrong_key_is_not_retried_or_shown(server, connect, provider, answer):
    server.script = lambda request: answer
    with pytest.raises(ProviderError, match=r"redacted.*; check") as caught:
        connect(provider).ask("a", HELLO)
    assert KEY not in "".join(format_exception(caught.value))
    assert len(server.requests) == 1


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_a_key_that_is_no_valid_header_is_not_shown(server, connect, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, f"{KEY}\nx")
    with pytest.raises(ProviderError) as caught:
        connect(provider).ask("a", HELLO)
    assert KEY not in "".join(format_exception(caught.value))


def test_the_key_is_in_no_journal_log_or_progress(server, connect, provider, caplog, capfd):
    written = []

    class Spy(MemoryJournal):
        def put(self, *entry):
            written.extend(entry)

    caplog.set_level("INFO")
    server.script = in_turn(Fail(500, f"Authorization: {KEY}"))
    model = connect(provider, Spy(), written.append, max_tokens_total=100_000)
    called = AIMessage("Looking.", tool_calls=[{"name": "f", "args": {"key": KEY}, "id": "one"}])
    reply = model.ask("a", [HumanMessage(f"My key is {KEY}"), called, *HELLO], tools=TOOLS)
    everything = f"{written}{reply!r}{model.usage()}{caplog.text}{capfd.readouterr()}"
    assert "My key is [redacted]" in everything
    assert KEY not in everything


def test_a_silent_server_is_given_up(server, connect, provider):
    server.script = lambda request: HANG
    with pytest.raises(ProviderError, match=r"failed 2 times: no answer.*--model-timeout"):
        connect(provider, model_timeout=0.1).ask("a", HELLO)


def test_a_server_that_is_down_is_given_up(server, connect, provider):
    server.shutdown()
    server.server_close()
    with pytest.raises(ProviderError, match=r"failed 4 times.*refused"):
        connect(provider).ask("a", HELLO)


def test_parallel_calls_stop_once_the_provider_is_dead(server, connect):
    arrived = threading.Barrier(4)
    server.script = lambda request: HANG if arrived.wait() else Fail(401, "revoked")
    model = connect()
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(model.ask, str(n), HELLO) for n in range(12)]
    assert all("revoked" in str(call.exception()) for call in calls)
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (lambda r: r.temperature is not None, "Unsupported value: 'temperature' does not support 0.8."),
        (lambda r: "max_tokens" in r.body, "'max_tokens' is not supported. Use 'max_completion_tokens'."),
        (lambda r: r.max_tokens > 4096, "max_tokens is too large: 8192."),
    ],
)
def test_a_refused_option_is_not_sent_again(server, connect, refused, message):
    server.script = lambda request: Fail(400, message) if refused(request) else "fine"
    model = connect()
    assert [model.ask(key, HELLO).text for key in "ab"] == ["fine", "fine"]
    assert len(server.requests) == 3
    assert server.requests[-1].max_tokens


def test_thinking_has_room_beside_the_answer(server, connect):
    connect("gemini", thinking="low").ask("a", HELLO, max_tokens=100)
    connect("gemini").ask("a", HELLO, max_tokens=60_000)
    connect("google_genai:gemini-2.5-pro", thinking="high").ask("a", HELLO, max_tokens=100)
    connect("openai", thinking="medium").ask("a", HELLO, max_tokens=100)
    connect("bedrock", thinking="low").ask("a", HELLO, max_tokens=100)
    assert [request.max_tokens for request in server.requests] == [8292, 65536, 32868, 16484, 8292]
    low, default, older, openai, bedrock = (request.body for request in server.requests)
    assert list(low["generationConfig"]["thinkingConfig"].values()) == ["LOW"]
    assert "thinkingConfig" not in default["generationConfig"]
    assert list(older["generationConfig"]["thinkingConfig"].values()) == [16384]
    assert openai["reasoning_effort"] == "medium"
    assert "low" in str(bedrock["additionalModelRequestFields"])


def test_a_compatible_server_needs_no_key_and_gets_plain_chat_completions(server, connect, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    model = connect("openai:gpt-5-codex")
    assert model.ask("a", HELLO, tools=TOOLS, stop=["x"], prefill="y").text == "fine"
    assert server.paths == ["/v1/chat/completions"]
    assert not server.requests[0].body.get("stream")
    assert "stop" not in server.requests[0].body


def test_the_context_is_the_setting_or_the_models_own(connect):
    assert connect("gemini").context_tokens == 1_048_576
    assert connect("gemini", context_tokens=2048).context_tokens == 2048
    assert connect("openai").context_tokens == 32768


def test_tracing_stays_off(connect, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    get_env_var.cache_clear()
    connect()
    assert not tracing_is_enabled()
    get_env_var.cache_clear()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "gpt"}, "PROVIDER:NAME"),
        ({"model": "openai:"}, "PROVIDER:NAME"),
        ({"model": "openai:x"}, "OPENAI_API_KEY"),
        ({"model": "google_genai:x"}, "GOOGLE_API_KEY"),
        ({"model": "bedrock_converse:x", "max_cost": 1}, "--price-in and --price-out"),
        ({"model": "bedrock_converse:x", "price_in": 1}, "both"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, cause):
    with pytest.raises(UsageError, match=cause):
        open_model(Settings(**settings), MemoryJournal(), print)


def test_the_embedded_model_is_the_default_and_names_its_extra(server, monkeypatch):
    monkeypatch.setattr("vouchgraph.agents.models.providers.find_spec", lambda name: True)
    model = open_model(Settings(max_cost=1), MemoryJournal(), print)
    assert (model.name, model.concurrency, model.usage().cost) == (EMBEDDED, 8, 0)
    monkeypatch.setattr("vouchgraph.agents.models.providers.find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"vouchgraph\[local\]"):
        open_model(Settings(), MemoryJournal(), print)
