import pytest

from vouchgraph.core.results.vote import Outcome
from vouchgraph.tools.voting.examples import Example, find_arguments, find_examples
from vouchgraph.tools.voting.expectation import meets
from vouchgraph.tools.voting.literals import parse_arguments


def read(text, **options):
    return [f"{example.call} -> {example.expected}" for example in find_examples(text, **options)]


@pytest.mark.parametrize(
    "text",
    [
        ">>> f(2)\n4",
        "assert f(2) == 4",
        "self.assertEqual(f(2), 4)",
        "f(2) == 4",
        "- f(2) => 4",
        "`f(2)` should return `4`.",
        "f(2) returns 5, expected 4",
        "f(2) returns 5 but should return 4",
        "f(2) returns 5 instead of 4",
        pytest.param(f"f(2) returns {list(range(200))} but should return 4", id="long list"),
        pytest.param(f"f(2) doesn't work: it returns '{'x' * 900}', expected 4", id="long text"),
        "f(2) raises ValueError('no') instead of returning 4",
        "I expected `f(2)` to return 4, but got 5",
        "f(2)  # 5, should be 4",
        "```\n>>> f(2)\n5\n```\n\n**Expected output:**\n```python\n4\n```",
        "Actual:\n>>> f(2)\n5\n\nExpected:\n>>> f(2)\n4",
        "Expected:\n>>> f(2)\n4\n\nActual:\n>>> f(2)\n5",
        "f(2) gives 5. The correct answer is 4.",
    ],
)
def test_an_issue_gives_the_expected_result_and_not_the_reported_one(text):
    assert read(text) == ["f(2) -> 4"]


@pytest.mark.parametrize(
    "text",
    [
        "f(2) returns 5",
        "f(2) == 5, which is wrong",
        "This is a bug:\n>>> f(2)\n5",
        "f(2) should not return 5",
        "f(2) should return 3 items",
        "f(2) should return 4 or 5",
        "f(2) returns 5 instead of raising",
        "f(2) returns 5 and g(x) should return 4",
        "assert f(2) != 5",
        "assert f(2) == 2 ** 10",
        "assert 2 * f(2) == 8",
        "assert len(f(2)) == 4",
        "len(f(2)) should be 4",
        "f(2).real should be 4",
        "assert f(__import__('os').getpid()) == 4 and f(x) == 4",
        "f(2) == 4 and f(2) == 5",
        "f(" * 5000,
    ],
    ids=lambda text: text[:40],
)
def test_nothing_is_made_of_what_is_not_a_plain_expectation(text):
    assert [line for line in read(text) if line.startswith("f(")] == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("f('a', [1,\n  2]) ➞ true", "f('a', [1, 2]) -> True"),
        (">>> f([1,\n...   2], k=3)\n{'a': (1,)}\n", "f([1, 2], k=3) -> {'a': (1,)}"),
        ("It should not fail, but: f('hi') returns 'lm'", "f('hi') -> 'lm'"),
        ("f(19) -> 19 - 5 - 6 = 8", "f(19) -> 8"),
        ("Input: arr = [-3, 5], k = 3\n  Output: [5]", "f([-3, 5], 3) -> [5]"),
        ('For s = "ab", c = "a", the result should be 1.', "f('ab', 'a') -> 1"),
        ("assert set(f((1, 2))) == set((2, 1))", "f((1, 2)) -> (2, 1)"),
    ],
)
def test_a_task_says_only_what_is_right(text, found):
    assert read(text, function="f", task=True) == [found]


def test_calls_without_a_result_still_give_arguments():
    assert find_arguments("assert not f(1,2)\nround(f([3]), 2) and g(4)", "f") == ["1, 2", "[3]"]


@pytest.mark.parametrize(
    ("value", "expected", "comparison", "met"),
    [
        ("6.0", "6", "equal", True),
        ("1", "True", "equal", True),
        ("'1'", "1", "equal", False),
        ("(1, 2)", "[1, 2]", "equal", False),
        ("[0.333333333333]", "[0.3333333333333333]", "equal", True),
        ("0.3334", "0.3333", "equal", False),
        ("0.3334", "0.3333", "close", True),
        ("Counter({'a': 1})", "{'a': 1}", "equal", True),
        ("OrderedDict([('a', 1)])", "{'a': 1}", "equal", True),
        ("Decimal('1')", "'1'", "equal", False),
        ("iterator([1])", "[1]", "equal", False),
        ("[2, 1]", "(1, 2)", "set", True),
        ("None", "(1, 2)", "set", False),
    ],
)
def test_an_outcome_meets_an_example_as_python_compares(value, expected, comparison, met):
    assert meets(Outcome("ok", value), Example("f", "", expected, comparison)) is met


def test_a_failure_meets_nothing():
    assert not meets(Outcome("timeout"), Example("f", "", "''"))


@pytest.mark.parametrize("text", ["-2j", "0-2j", "-0j", "-1e999j", "1-2j"])
def test_a_complex_argument_keeps_the_sign_of_its_zero(text):
    assert repr(parse_arguments(str(parse_arguments(text))).values) == repr((eval(text),))
