import pytest
from hypothesis import given
from hypothesis import strategies as st

from vouchgraph.tools.voting.edges import edges
from vouchgraph.tools.voting.grow import grow
from vouchgraph.tools.voting.literals import Arguments, parse_arguments


def grown(*seeds, **options):
    inputs = grow(seeds, 40, **options)
    assert len(set(inputs) - set(seeds)) == 40
    return [parse_arguments(text).values for text in inputs]


def test_order_sign_and_a_given_length_are_kept():
    for items, length in grown("[1, 3, 5, 9], 4", "[2, 2, 7], 3"):
        assert items == sorted(items)
        assert min(items) > 0
        assert length == len(items)


def test_alphabets_and_matching_lengths_are_kept():
    for left, right in grown("'010', '110'", "'1', '0'"):
        assert set(left + right) <= {"0", "1"}
        assert len(left) == len(right)


def test_matrices_stay_square_and_records_keep_their_fields():
    for matrix, pairs in grown("[[1, 2, 0], [3, 4, 1], [0, 9, 2]], [('a', 1), ('bc', 2)]"):
        assert {len(row) for row in matrix} == {len(matrix)}
        assert {(type(name), type(number)) for name, number in pairs} == {(str, int)}


def test_loose_inputs_reach_the_edges():
    lists = [items for (items,) in grown("[1, 3, 5, 9]", loose=True)]
    assert [] in lists
    assert any(min(items, default=0) < 0 for items in lists)


def test_seeds_that_are_not_literals_give_nothing():
    assert grow(["open('x')", "1) + (2"], 5) == []


atoms = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(max_size=5)
    | st.binary(max_size=3)
)
values = st.recursive(
    atoms | st.sets(atoms, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(atoms, inner, max_size=2)
    ),
    max_leaves=6,
)


@given(st.lists(st.lists(values, max_size=3), min_size=1, max_size=3), st.booleans())
def test_any_seeds_grow_into_literals_and_always_the_same(rows, loose):
    seeds = [str(Arguments(tuple(row))) for row in rows]
    inputs = grow(seeds, 6, loose=loose)
    assert inputs == grow(seeds, 6, loose=loose)
    assert {len(parse_arguments(text).values) for text in inputs} <= {len(row) for row in rows}


@pytest.mark.parametrize(
    ("seed", "reached"),
    [
        ("'abcd', 'ab'", ["'', ''", "'abcd', ''", "'ABCD', 'ab'"]),
        ("[3, 1, 2], 3", ["[], 0", "[3], 1", "[3, 3], 2", "[0, 1, 2], 3"]),
        ("name='notes.txt'", ["name='.txt'", "name='notes'"]),
        ("[1, 'a']", ["[1, 'a', True]", "[1, 'a', None]"]),
        ("{'a': (4, 5)}, 2.0", ["{}, 0.0", "{'a': ()}, 2.0"]),
    ],
)
def test_edges_are_reached_without_luck(seed, reached):
    found = edges([seed], 40)
    assert set(reached) <= set(found)
    assert seed not in found
    assert len(set(map(str, map(parse_arguments, found)))) == len(found) <= 40


def test_a_length_stays_that_of_its_sequence_at_the_edges():
    rows = [parse_arguments(text).values for text in edges(["[3, 1, 2], 3", "[7, 7], 2"], 40)]
    assert all(len(items) == count for items, count in rows)
