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


def solve(tmp_path, server, samples, *flags):
    turns = itertools.cycle(samples)

    def script(request):
        if "You write those inputs" in request.text:
            return INPUTS
        if "<result>" in request.text:
            call = request.messages[0][1].split("\n")[2]
            return f"<result>{sorted(set(json.loads(call[7:-1])))[-2]}</result>"
        return next(turns)

    server.script = script
    write(tmp_path, {"task.py": TASK})
    return run_json(
        "solve", tmp_path / "task.py", "--function", "second", "--model", MODELS["openai"], *flags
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
    assert result["differences"]


def test_a_published_rule_sees_all_samples_and_only_literal_inputs(tmp_path, server):
    flags = ("-n", 5, "--rule", "semanticvote", "--input-strategy", "sketch")
    _, result = solve(tmp_path, server, [KEEPS_DUPLICATES, RIGHT], *flags)

    assert [len(cluster["members"]) for cluster in result["clusters"]] == [3, 2]
    assert result["differences"][0]["input"] == "[2, 7, 7]"


def test_no_usable_sample_fails(tmp_path, server):
    status, result = solve(tmp_path, server, ["Sorry."], "-n", 2)

    assert (status, result["verdict"], result["code"]) == (1, "failed", None)
