import pytest
from hypothesis import given
from hypothesis import strategies as st

from vouchgraph.core.results.typecheck import TypeIssue
from vouchgraph.prompts import render
from vouchgraph.tools.repo.snapshot import Snapshot
from vouchgraph.tools.typecheck.compare import brought, error_hash
from vouchgraph.tools.typecheck.mypy import read_errors
from vouchgraph.tools.typecheck.pyright import read_report
from vouchgraph.tools.typecheck.step import Step


def issue(message="wrong", line=1, **fields):
    return TypeIssue(**{"path": "a.py", "code": "misc", "line": line, "message": message, **fields})


def new_lines(before, after):
    """Each word is a line, and each that starts with `bad` has the same error."""
    sides = [
        {path: text.replace(" ", "\n").encode() for path, text in side.items()} for side in (before, after)
    ]
    errors = [
        [
            issue(path=path, line=number, snippet=word)
            for path, text in side.items()
            for number, word in enumerate(text.split(), 1)
            if word.startswith("bad")
        ]
        for side in (before, after)
    ]
    return [(error.path, error.line) for error in brought(Step(Snapshot("", {}), *sides), *errors)]


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ("a bad b", "x y a bad b", []),
        ("a bad b", "a bad b bad", [4]),
        ("a b bad c", "bad a b bad c", [1]),
        ("a bad b", "a bad_edited b", []),
        ("bad a b c", "a b c bad", []),
        ("bad a b c", "good a b bad_other", [4]),
    ],
)
def test_only_further_errors_are_new(before, after, new):
    assert new_lines({"a.py": before}, {"a.py": after}) == [("a.py", line) for line in new]


def test_a_renamed_file_keeps_its_errors_and_a_copy_doubles_them():
    assert new_lines({"a.py": "bad"}, {"b.py": "bad"}) == []
    assert new_lines({"a.py": "bad"}, {"a.py": "bad", "b.py": "bad"}) == [("b.py", 1)]


@given(
    st.lists(st.sampled_from(["a", "b", "bad"]), max_size=12),
    st.integers(0, 12),
    st.sampled_from(["a", "bad"]),
)
def test_an_inserted_line_brings_its_own_error_and_no_other(lines, place, line):
    after = [*lines[:place], line, *lines[place:]]
    assert len(new_lines({"a.py": " ".join(lines)}, {"a.py": " ".join(after)})) == (line == "bad")


def test_the_hash_ignores_line_shifts_order_and_temporary_paths():
    one = [issue('"f" already defined on line 3', 9), issue('No module "/tmp/x1/tree/m"')]
    other = [issue('No module "/var/y2/tree/m"', 5), issue('"f" already defined on line 7', 13)]
    assert error_hash(one) == error_hash(other)
    different = [one, one[:1], one + one[:1], [issue(path="b.py")], [issue()], [issue(code="index")]]
    assert len({error_hash(errors) for errors in different}) == len(different)
    assert error_hash([]) is None


def test_a_union_is_the_same_in_any_order():
    def marked(actual, expected):
        return error_hash([issue(f"Type '{actual}' is not assignable to type '{expected}'.")])

    assert marked("A | B", "C") == marked("B | A", "C") != marked("C", "A | B")


def test_the_template_states_each_conflict_and_one_note_for_its_kind():
    error = issue(code="arg-type", line=7, snippet="f({{ x }})", expected="Wanted", actual="Given")
    text = render("type_errors", errors=[error] * 25)
    for part in (
        "a.py, line 7 [arg-type]",
        "f({{ x }})",
        "Expected type: Wanted",
        "Actual type: Given",
        "other 5",
    ):
        assert part in text
    assert text.count("Note on") == 1
    assert "None" not in render("type_errors", errors=[issue()])


@pytest.mark.parametrize(
    "output", ["", "null", "{}", "[1]", '[{"file": "a.py"}]', "[" * 10**5, '{"summary": 1}'], ids=len
)
@pytest.mark.parametrize("read", [read_errors, read_report])
def test_output_of_another_shape_is_no_clean_result(read, output):
    with pytest.raises(ValueError, match=r"Expecting|validation|nested"):
        read(output)
