"""`vote` on functions, as a user meets it."""

import codecs
import os
import uuid
from pathlib import Path

import pytest

from support.projects import run, run_json, write

TASK = '''def second(items):
    """Return the second largest distinct value.

    >>> second([1, 5, 3])
    3
    >>> second([10, 2, 8, 4])
    8
    >>> second([-1, 7])
    -1
    """
'''
RIGHT = "def second(items): return sorted(set(items))[-2]"
ALSO_RIGHT = "def second(items):\n    top = max(items)\n    return max(x for x in items if x != top)"
KEEPS_DUPLICATES = "def second(items): return sorted(items)[-2]"
LARGEST = "def second(items): return max(items)"


@pytest.fixture
def vote(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def vote(programs, *flags, function="second", command=run_json, **files):
        names = [f"{letter}.py" for letter in "abcdefghij"[: len(programs)]]
        write(tmp_path, dict(zip(names, programs, strict=True)) | files)
        options = [part for name in files for part in (f"--{name}", name)]
        return command("vote", *names, "--function", function, *options, *flags)

    return vote


def members(result):
    return [[name[0] for name in cluster["members"]] for cluster in result["clusters"]]


def returning(*expressions):
    return [f"def second(x): return {expression}" for expression in expressions]


def test_agreement_and_examples_verify(vote):
    status, result = vote([LARGEST, RIGHT, ALSO_RIGHT, RIGHT, ALSO_RIGHT], task=TASK)

    assert (status, result["verdict"], result["winner"]) == (0, "verified", "b.py"), result["reason"]
    assert result["dropped"] == {"a.py": "fails an example: second([1, 5, 3]) should give 3, got: 5"}


def test_an_example_outweighs_a_majority(vote):
    assert vote([LARGEST, LARGEST, LARGEST, RIGHT], task=TASK)[1]["winner"] == "d.py"


def test_an_example_that_all_fail_is_reported_and_not_enforced(vote):
    status, result = vote([RIGHT] * 4, task=TASK + "assert second([1, 2]) == 9")

    assert (status, result["verdict"], result["dropped"]) == (1, "review", {})
    assert "every candidate fails an example" in result["reason"]


@pytest.mark.parametrize(
    ("programs", "files", "missing"),
    [
        ([RIGHT], {"task": TASK}, "no second candidate"),
        ([RIGHT] * 8, {}, "no example"),
        ([RIGHT] * 8, {"task": TASK, "inputs": "[1, 5, 3]"}, "0 inputs beyond the examples"),
        ([RIGHT, RIGHT, KEEPS_DUPLICATES, KEEPS_DUPLICATES], {"task": TASK}, "2 with other results"),
    ],
)
def test_short_evidence_goes_to_review(vote, programs, files, missing):
    status, result = vote(programs, **files)

    assert (status, result["verdict"]) == (1, "review")
    assert missing in result["reason"]


def test_grown_inputs_find_the_difference_that_the_examples_miss(vote):
    _, result = vote([KEEPS_DUPLICATES, RIGHT, RIGHT], task=TASK)

    assert (result["winner"], members(result)) == ("b.py", [["b", "c"], ["a"]])
    shown = [one["outcomes"] for one in result["differences"]]
    assert any(one["a.py"] != one["b.py"] and "raises" not in one["b.py"] for one in shown)


def test_inputs_grow_from_types_alone(vote):
    programs = [f"def second(text: str, n: int): return text[{cut}]" for cut in (":n", "0:n", "n:")]
    assert members(vote(programs)[1]) == [["a", "b"], ["c"]]


def test_given_inputs_are_used_exactly_and_the_smallest_difference_comes_first(vote):
    _, result = vote([RIGHT, KEEPS_DUPLICATES], inputs="[9, 9, 9, 1]\n# a comment\n\n[2, 2, 1]\n[1, 2]\n")

    assert [one["input"] for one in result["outcomes"]] == ["[9, 9, 9, 1]", "[2, 2, 1]", "[1, 2]"]
    assert result["differences"] == [{"input": "[2, 2, 1]", "outcomes": {"a.py": "1", "b.py": "2"}}]


def test_candidates_that_fail_everywhere_are_no_majority(vote):
    broken = "def second(items): return missing(items)"
    _, result = vote([broken, broken, broken, RIGHT, "def second(:", "def other(): pass"], inputs="[1, 2]")

    assert result["winner"] == "d.py"
    reasons = [reason.partition(":")[0] for reason in result["dropped"].values()]
    assert reasons == [*["fails on every input"] * 3, "does not load", "does not define second"]


def test_no_usable_candidate_fails(vote):
    status, result = vote(["def second(:", "raise SystemExit"], task=TASK)
    assert (status, result["verdict"], result["winner"]) == (1, "failed", None)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (
            "subprocess.Popen(['sleep', '600', '0.{mark}'], start_new_session=True); time.sleep(600)",
            "timeout",
        ),
        ("while True: print('x' * 1000)", "timeout"),
        ("return input()", "EOFError"),
        ("os._exit(0)", "crashed"),
    ],
)
def test_a_candidate_that_misbehaves_fails_alone(vote, body, status):
    mark = uuid.uuid4().int
    unruly = f"import os, subprocess, time\ndef second(items):\n    {body.format(mark=mark)}"
    _, result = vote([RIGHT, unruly, ALSO_RIGHT], "--timeout", 0.2, inputs="[1, 2]")

    assert status in result["dropped"]["b.py"]
    assert members(result) == [["a", "c"]]
    assert not [line for line in command_lines() if str(mark).encode() in line]


def command_lines():
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        try:
            yield Path("/proc", pid, "cmdline").read_bytes()
        except OSError:
            continue


def test_equal_behaviour_gives_one_cluster(vote):
    box = "type('Box', (), {})()"
    pairs = [
        ("{'a', 'b', 8, 0}", "{0, 8, 'b', 'a'}"),
        ("float('nan')", "float('inf') - float('inf')"),
        ("0.1 + 0.2", "0.3"),
        ("(n for n in range(x))", "iter([0, 1])"),
        (box, f"[{box} for _ in range(9)][-1]"),
    ]
    _, result = vote(returning(*(side for pair in pairs for side in pair)), inputs="2")
    assert members(result) == [list(pair) for pair in ("ab", "cd", "ef", "gh", "ij")]


def test_one_true_and_the_text_stay_apart(vote):
    _, result = vote(returning("1", "True", "'1'"), inputs="2")
    assert list(result["differences"][0]["outcomes"].values()) == ["1", "True", "'1'"]
    assert len(result["clusters"]) == 3


def test_functions_that_work_in_place_are_told_apart_by_what_they_leave(vote):
    programs = returning("x.reverse()", "x.sort()", "x.__setitem__(slice(None), sorted(x))", "x[0]")
    _, result = vote(programs, inputs="[3, 1, 2]")

    assert (result["winner"], members(result)) == ("b.py", [["b", "c"], ["a"], ["d"]])
    assert result["outcomes"][0]["outcomes"]["b.py"] == "None, leaving [1, 2, 3]"
    assert result["outcomes"][0]["outcomes"]["d.py"] == "3"


def test_an_input_whose_outcome_varies_is_left_out(vote):
    erratic = "import os\ndef second(x): return x or os.urandom(8)"
    _, result = vote([erratic, erratic + " "], inputs="0\n1")

    assert members(result) == [["a", "b"]]
    assert "two runs of the same code differ: 1, such as 0" in result["notes"][0]


@pytest.mark.parametrize("strategy", ["fuzz", "examples"])
def test_a_published_rule_and_strategy_ignore_the_expected_results(vote, strategy):
    flags = ("--rule", "semanticvote", "--input-strategy", strategy)
    status, result = vote([RIGHT, LARGEST + "  # long", LARGEST], *flags, task=TASK)

    assert (status, result["verdict"], result["winner"]) == (1, "review", "c.py")
    assert "fails an example" in result["reason"]


def test_files_as_people_save_them(vote):
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    _, result = vote([saved(ALSO_RIGHT), RIGHT], task=saved(TASK), inputs=saved("[1, 2]\n[4, 4, 3]\n"))
    assert (members(result), result["evidence"][0]["status"]) == ([["a", "b"]], "passed")


@pytest.mark.parametrize(
    ("flags", "files", "message"),
    [
        ((), {"inputs": "[1, 2]\nopen('x')"}, "line 2"),
        ((), {"inputs": "\n"}, "holds no inputs"),
        ((), {"inputs": "1\n" * 2001}, "limit of 2000"),
        ((), {"task": TASK.encode("utf-16")}, "UTF-16"),
        ((), {"task": "x" * 200_001}, "limit is 200,000"),
        ((), {"claims": "no test here"}, "holds no test"),
        (("--rule", "best"), {}, "semanticvote"),
        (("--input-strategy", "sketch"), {}, "needs a model"),
        (("--timeout", "nan"), {}, "--timeout"),
        (("--test", "pytest"), {}, "does not apply"),
        (("./a.py",), {}, "given twice"),
        (("missing.py",), {}, "cannot read missing.py"),
    ],
)
def test_bad_input_is_refused_with_its_cause(vote, flags, files, message):
    status, result = vote([RIGHT], *flags, **files)
    assert status == 2
    assert message in result["error"]


def test_the_terminal_shows_the_difference_as_text(vote):
    loud = "def second(x):\n    if x: raise ValueError('\\x1b[2J[red]')"
    shown = vote([loud, *returning("None")], command=run, inputs="0\n1").stdout

    assert "a.py: raises ValueError: \\x1b[2J[red]" in shown
    assert "\x1b" not in shown


def test_a_failure_that_all_share_is_not_hidden(vote):
    _, grown = vote([RIGHT] * 6, task=TASK)
    _, given = vote([RIGHT] * 6, task=TASK, inputs="[1, 2]\n[2, 3]\n[3, 4]\n[5]")

    assert "the winner fails on" in grown["notes"][0]
    assert given["verdict"] == "review"
    assert "second([5]): raises IndexError" in given["reason"]


def test_a_check_that_cannot_be_read_stands_in_the_way(vote):
    _, result = vote([RIGHT] * 6, task=TASK + "assert second(a long list) == 3")
    assert (result["verdict"], "cannot read" in result["reason"]) == ("review", True)


def test_what_is_printed_counts_only_where_nothing_is_returned(vote):
    programs = returning("print('*' * x)", "print(x * '*')", "print('#')", "None", "print('hm') or x", "x")
    _, result = vote(programs, inputs="2")

    assert members(result) == [["a", "b"], ["e", "f"], ["c"], ["d"]]
    assert result["outcomes"][0]["outcomes"]["a.py"] == "prints '**'"


def test_a_coroutine_is_awaited(vote):
    _, result = vote(["async def second(x): return x + 1", "def second(y): return 1 + y"], inputs="2")
    assert members(result) == [["a", "b"]]


def test_claims_may_be_wrong_and_still_decide(vote):
    claims = "assert second([2, 2, 1]) == 1\n" * 3 + "assert second([2, 2, 1]) == 7"
    _, result = vote([KEEPS_DUPLICATES, KEEPS_DUPLICATES, RIGHT], claims=claims)
    assert (result["winner"], result["verdict"], result["dropped"]) == ("c.py", "review", {})


def test_a_dissent_at_the_edge_of_two_arguments_is_found(vote):
    usual = "def has(text, part): return any(text.startswith(part, n) for n in range(len(text)))"
    programs = [usual] * 3 + ["def has(text, part): return part in text"]
    _, result = vote(programs, function="has", task="has('quince', 'inc') == True")

    assert (result["verdict"], result["differences"][0]["input"]) == ("review", "'', ''")
