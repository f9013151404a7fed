import itertools
import json

from support.projects import run_json, write
from support.providers import MODELS

TASK = '''from typing import List


def second(items: List[int]) -> int:
    """Return the second largest distinct value.

    >>> second([1, 5, 3])
    3
    >>> second([10, 2, 8, 4])
    8
    """
'''
RIGHT = "```python\ndef second(items: List[int]) -> int:\n    return sorted(set(items))[-2]\n\nprint(second([1, 2]))\n```"
KEEPS_DUPLICATES = RIGHT.replace("set(items)", "items")
INPUTS = json.dumps({"repeats": ["[4, 4, 1]", "[2, 7, 7]"], "plain": ["[1, 2]", "__import__('os')"]})


def solve(tmp_path, server, samples, *flags, task=TASK, function="second"):
    turns = itertools.cycle(samples)

    def script(request):
        if "You write those inputs" in request.text:
            return INPUTS
        if "<result>" in request.text:
            call = request.messages[0][1].split("\n")[2]
            return f"<result>{sorted(set(json.loads(call[7:-1])))[-2]}</result>"
        return next(turns)

    server.script = script
    write(tmp_path, {"task.py": task})
    return run_json(
        "solve", tmp_path / "task.py", "--function", function, "--model", MODELS["openai"], *flags
    )


def test_agreeing_samples_stop_the_sampling_and_stand_alone(tmp_path, server):
    status, result = solve(tmp_path, server, [RIGHT])

    assert (status, result["verdict"], result["patch"]) == (0, "verified", None), result["reason"]
    assert len(result["candidates"]) < 10
    assert result["code"].startswith("from typing import List\n\n\ndef second")
    assert "print" not in result["code"]


def test_the_model_decides_a_split_but_does_not_vouch(tmp_path, server):
    status, result = solve(tmp_path, server, [KEEPS_DUPLICATES, RIGHT], "-n", 3)

    assert (status, result["verdict"]) == (1, "review")
    assert "set(items)" in result["code"]
    assert result["outcomes"][0]["input"] == result["differences"][0]["input"]
    assert len(result["outcomes"]) == 60
    assert "by the model's reading of the task" in result["notes"][0]


def test_a_published_rule_sees_all_samples_and_only_literal_inputs(tmp_path, server):
    flags = ("-n", 5, "--rule", "semanticvote", "--input-strategy", "sketch")
    _, result = solve(tmp_path, server, [KEEPS_DUPLICATES, RIGHT], *flags)

    assert [len(cluster["members"]) for cluster in result["clusters"]] == [3, 2]
    assert result["differences"][0]["input"] == "[2, 7, 7]"


def test_no_usable_sample_fails(tmp_path, server):
    status, result = solve(tmp_path, server, ["Sorry."], "-n", 2)

    assert (status, result["verdict"], result["code"]) == (1, "failed", None)


def test_direct_inputs_are_asked_for_without_sketches(tmp_path, server):
    _, result = solve(tmp_path, server, [RIGHT, KEEPS_DUPLICATES], "-n", 2, "--input-strategy", "direct")

    (asked,) = [request.text for request in server.requests if "You write those inputs" in request.text]
    assert "sketch" not in asked
    assert result["differences"][0]["input"] == "[2, 7, 7]"


def test_the_delivered_module_has_the_definitions_and_none_of_the_trials(tmp_path, server):
    task = '''"""A module."""\nimport math\n\nBASE = 2\n\n\ndef fingerprint(x): ...\n\n\nassert fingerprint(3) == 8\n'''
    code = "def fingerprint(x: Later):\n    return int(math.pow(BASE, x))\n"
    trials = "n = int(input())\nm = n + 1\nfor x in [1]:\n    print(fingerprint(x))\n"
    future = "from __future__ import annotations\n"
    _, result = solve(tmp_path, server, [future + code + trials], "-n", 1, task=task, function="fingerprint")

    assert result["code"] == f"{future}import math\nBASE = 2\n\n\n{code}"
