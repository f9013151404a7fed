"""What comes back through each provider's real client."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from support.providers import SIGNATURE, Call, Fail, Raw, Say, write_bedrock
from vouchgraph.agents.models import MemoryJournal, Reply
from vouchgraph.agents.models.reply import BLOCKED, CUT_OFF, EMPTY, MALFORMED_CALL, OVERFLOW, read_reply

HELLO = [SystemMessage("Be brief."), HumanMessage("Hello")]
PATH = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOLS = [{"type": "function", "function": {"name": "read", "description": "Read.", "parameters": PATH}}]


def test_text_is_read_past_thinking_and_usage_is_counted(server, connect, provider, capfd):
    server.script = lambda request: Say("the answer", thinking="hmm", tokens=(11, 7))
    model = connect(provider, price_in=2, price_out=10)
    reply = model.ask("a", HELLO)
    assert (reply.text, reply.lost, reply.input_tokens, reply.output_tokens) == ("the answer", None, 11, 7)
    assert server.requests[0].messages == [("system", "Be brief."), ("user", "Hello")]
    usage = model.usage()
    assert (usage.calls, usage.total_tokens, usage.cost) == (1, 18, pytest.approx(92e-6))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Say("def half(", finish="length"), CUT_OFF),
        (Say(calls=(Call("read", {"path": "a"}),), finish="length"), CUT_OFF),
        (Say(""), EMPTY),
        (Say(" \n", thinking="only thought"), EMPTY),
        (Say("partial", finish="blocked"), BLOCKED),
        (Fail(400, "Input is too long for requested model."), OVERFLOW),
        (Fail(400, "This model's maximum context length is 8192 tokens."), OVERFLOW),
    ],
)
def test_an_unusable_reply_is_lost_with_its_reason(server, connect, provider, answer, reason):
    server.script = lambda request: answer
    reply = connect(provider).ask("a", HELLO, tools=TOOLS)
    assert (reply.lost, reply.text, reply.tool_calls) == (reason, "", ())
    assert reply.message.text
    assert not reply.message.tool_calls
    assert len(server.requests) == 1


def test_a_prompt_that_gemini_blocks_is_lost(server, connect):
    server.script = lambda request: Raw(b'{"promptFeedback": {"blockReason": "SAFETY"}}')
    assert connect("gemini").ask("a", HELLO).lost == BLOCKED


@pytest.mark.parametrize("arguments", ['{"path": ', "[1]"])
def test_a_malformed_tool_call_is_lost(server, connect, arguments):
    server.script = lambda request: Call("read", arguments)
    assert connect().ask("a", HELLO, tools=TOOLS).lost == MALFORMED_CALL


def test_a_replayed_tool_call_goes_back_with_its_signature(server, connect, provider):
    server.script = lambda request: Say(calls=(Call("read", {"path": "a.py"}),), thinking="look")
    journal = MemoryJournal()
    first = connect(provider, journal).ask("a", HELLO, tools=TOOLS)

    server.script = lambda request: f"saw {request.tool_results}"
    resumed = connect(provider, journal)
    replayed = resumed.ask("a", HELLO, tools=TOOLS)
    assert replayed == first
    (call,) = replayed.tool_calls
    assert (call.name, call.args) == ("read", {"path": "a.py"})
    history = [*HELLO, replayed.message, ToolMessage("x = one", tool_call_id=call.id)]
    assert resumed.ask("b", history, tools=TOOLS).text == "saw ['x = one']"
    assert [request.tools for request in server.requests] == [["read"], ["read"]]
    assert provider == "openai" or SIGNATURE in json.dumps(server.requests[1].body)
    assert resumed.usage().calls == 2


def test_redacted_thinking_goes_back_to_bedrock(server, connect):
    body = write_bedrock(Say("done"), 1, 1)
    body["output"]["message"]["content"].insert(0, {"reasoningContent": {"redactedContent": SIGNATURE}})
    server.script = lambda request: Raw(json.dumps(body).encode())
    model = connect("bedrock")
    model.ask("a", HELLO)
    model.ask("b", [*HELLO, model.ask("a", HELLO).message, HumanMessage("More")])
    assert SIGNATURE in json.dumps(server.requests[1].body)


def test_one_key_is_one_call_also_in_parallel(server, connect):
    model = connect()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: model.ask("same", HELLO), range(4)))
    assert replies == [replies[0]] * 4
    assert len(server.requests) == 1


def test_undecodable_text_is_sent_and_received(server, connect, provider):
    server.script = lambda request: f"{request.text} \ud800"
    assert connect(provider).ask("a", [HumanMessage("caf\udce9 한글")]).text == "caf? 한글 ?"


@given(st.text().filter(lambda text: text.strip() and "<think>" not in text))
def test_a_reply_survives_storage(text):
    reply = Reply.model_validate_json(read_reply(AIMessage(text)).model_dump_json())
    assert reply.text == reply.message.text == text
