"""The caps, against a provider that bills as much as it may."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from support.providers import Fail, Raw, Say
from vouchgraph.agents.models import MemoryJournal, Reply
from vouchgraph.agents.models.budget import Budget
from vouchgraph.core.errors import CapReachedError
from vouchgraph.core.settings import Settings

PROMPT = [HumanMessage("한" * 100)]


def ask_all(model, keys):
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(model.ask, str(key), PROMPT, max_tokens=1000) for key in keys]
    return [type(call.exception() or call.result()) for call in calls]


@pytest.mark.parametrize(
    "cap", [{"max_tokens_total": 40_000}, {"max_cost": 0.04, "price_in": 1, "price_out": 1}]
)
def test_a_cap_holds_with_parallel_calls_retries_and_a_resume(server, connect, provider, cap):
    billed, turns = [], itertools.count()

    def greedy(request):
        turn = next(turns)
        if turn % 7 == 0:
            return Fail(429)
        tokens = (len(request.text.encode()), request.max_tokens)
        billed.append(sum(tokens))
        return Fail(504) if turn % 7 == 3 else Say("fine", tokens=tokens)

    server.script = greedy
    journal = MemoryJournal()
    assert set(ask_all(connect(provider, journal, thinking="low", **cap), range(2))) == {Reply}
    assert CapReachedError in ask_all(connect(provider, journal, thinking="low", **cap), range(12))
    assert 39_000 < sum(billed) <= 40_000


def test_a_call_waits_for_those_in_flight_and_keeps_its_allowance(server, connect):
    server.script = lambda request: Say("fine", tokens=(10, 10))
    assert set(ask_all(connect(max_tokens_total=2000), range(16))) == {Reply}
    assert {request.max_tokens for request in server.requests} == {1000}


def test_the_allowance_shrinks_to_fit_and_then_the_call_is_refused(server, connect):
    server.script = lambda request: Say("fine", tokens=(300, request.max_tokens))
    model = connect(max_tokens_total=1000)
    assert 256 <= model.ask("a", PROMPT).output_tokens <= 700
    with pytest.raises(CapReachedError, match="--max-tokens-total 1000"):
        model.ask("b", PROMPT)
    assert model.ask("a", PROMPT).text == "fine"
    assert len(server.requests) == 1


def test_a_server_that_reports_no_usage_is_not_free(server, connect):
    server.script = lambda request: Raw(b'{"choices": [{"message": {"role": "assistant", "content": "hi"}}]}')
    model = connect()
    assert model.ask("a", PROMPT).text == "hi"
    assert model.usage().input_tokens >= 300
    assert model.usage().cost is None


def test_a_call_cut_short_by_a_kill_still_counts():
    settings, journal = Settings(max_tokens_total=1000), MemoryJournal()
    Budget(settings, journal).reserve(400, 400)
    with pytest.raises(CapReachedError, match="800 tokens are spent, counting calls that got no answer"):
        Budget(settings, journal).reserve(100, 400)


calls = st.tuples(st.integers(1, 900), st.integers(1, 900), st.sampled_from(["answer", "refusal", "kill"]))


@given(st.lists(calls, max_size=20), st.floats(0, 20), st.floats(0, 20))
def test_no_history_passes_either_cap(history, price_in, price_out):
    settings = Settings(max_tokens_total=5000, max_cost=0.02, price_in=price_in, price_out=price_out)
    journal, used_in, used_out = MemoryJournal(), 0, 0
    budget = Budget(settings, journal)
    for prompt, wanted, ending in history:
        try:
            hold = budget.reserve(prompt, wanted)
        except CapReachedError:
            continue
        reply = None
        if ending != "refusal":
            used_in, used_out = used_in + prompt, used_out + hold.output_tokens
            reply = Reply(input_tokens=prompt, output_tokens=hold.output_tokens)
        if ending == "kill":
            budget = Budget(settings, journal)
            continue
        if reply:
            journal.put(hold.hold, "{}", reply.model_dump_json())
        budget.settle(hold, reply)
        budget.finish(hold)
    assert used_in + used_out <= 5000
    assert used_in * price_in + used_out * price_out <= 20_000 + 1e-6
