"""A provider that fails 30% of its calls, behind each of the three real clients."""

import random
import threading
from collections import Counter

import pytest

from support import numbered
from support.kills import report, size
from support.projects import run_json
from support.providers import HANG, MODELS, Fail, Raw, Say, Torn
from vouchgraph.agents.models import model


class Flaky:
    """`billed` is the most that a provider could charge: in full for whatever it did not refuse."""

    def __init__(self, seed):
        self.rng, self.lock = random.Random(seed), threading.Lock()
        self.faults, self.billed = Counter(), Counter()

    def __call__(self, request):
        text = numbered.answer(request)
        used = len(request.text) // 4, request.max_tokens
        faults = {
            "429": Fail(429),
            "500": Fail(500, retry_after=None),
            "503": Fail(503),
            "hang": HANG,
            "cut at the limit": Say(text[: len(text) // 2], finish="length", tokens=used),
            "cut in transit": Torn(text),
            "half a body": Raw(b'{"id": "1", "choices": [{"message": {"content": "def sh'),
        }
        with self.lock:
            name = self.rng.choice(list(faults)) if self.rng.random() < 0.3 else "none"
            self.faults[name] += 1
            tokens = used if name in faults else (used[0], len(text) // 4)
            self.billed[numbered.number_of(request)] += 0 if name.isdigit() else sum(tokens)
        return faults.get(name, Say(text, tokens=tokens))


@pytest.mark.parametrize("provider", MODELS)
def test_each_session_comes_to_a_verdict_within_its_cap(provider, server, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "FIRST_PAUSE", 0.01)
    server.script = flaky = Flaky(provider)
    counts, root = Counter(), numbered.project(tmp_path / "project", 0)
    for number in range(0, size(2) * 10, 10):
        cap = (10**7, 12_000, 50_000)[number // 10 % 3]
        flags = ["--model", MODELS[provider], "--model-timeout", 1.5, "--max-tokens-total", cap]
        if number % 100 == 90:
            job = ["fix", "-m", numbered.issue(number), "--repo", root]
        else:
            job = ["solve", numbered.task_file(tmp_path, number), "--function", "shift"]
        status, result = run_json(*job, *flags)
        for _ in range(10):
            if status == 3:
                counts["resumes"] += 1
                status, result = run_json("resume", result["session"])

        assert flaky.billed[number] <= cap
        if result["verdict"] == "verified":
            assert f"x + {number}\n" in (result["code"] or "") or f"high  # {number}\n" in result["patch"]
        capped = "--max-tokens-total" in result["reason"]
        counts[f"{result['verdict']}{' at the cap' * capped}"] += 1
    report(provider, **counts, faults=flaky.faults)
