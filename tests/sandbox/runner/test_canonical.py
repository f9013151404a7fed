import ast
from collections import Counter, OrderedDict, namedtuple

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vouchgraph.sandbox.runner.guest.canonical import MAX_TEXT, bounded, canonical


class Plain:
    def __init__(self, x):
        self.x = x


class Slotted:
    __slots__ = ("x",)

    def __init__(self, x):
        self.x = x


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ({8, 0}, {0, 8}),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ([float("nan")], [float("nan")]),
        (0.1 + 0.2, 0.3),
        (-0.0, 0.0),
        ((n for n in range(3)), map(int, "012")),
        (object(), object()),
        (Plain([Plain(1)]), Plain([Plain(1)])),
        (lambda: 1, lambda: 1),
    ],
)
def test_equal_behaviour_reads_the_same(left, right):
    assert canonical(left) == canonical(right)


def test_different_values_stay_apart():
    long = numpy.zeros(5000)
    values = [
        1,
        True,
        "1",
        1.0,
        b"1",
        [1],
        (1,),
        {1},
        iter([1]),
        iter([2]),
        1.0000001,
        10**5000,
        10**5000 + 1,
    ]
    values += [Plain(1), Plain(2), Slotted(1), Slotted(2), Counter("a"), {"a": 1}, namedtuple("P", "x")(1)]
    values += [OrderedDict(a=1, b=2), OrderedDict(b=2, a=1), long, long + (numpy.arange(5000) == 2500)]
    values += ["<a at 0x7f0011223344>", "<a at 0x7f0011223345>"]
    texts = [bounded(canonical(value)) for value in values]
    assert len(set(texts)) == len(values)
    assert max(map(len, texts)) <= MAX_TEXT


def test_a_cycle_ends():
    node = Plain(None)
    node.x = [node]
    assert canonical(node) == "Plain(x=[<cycle>])"


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.sets(st.integers(), max_size=3),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(max_size=2), inner),
        max_leaves=8,
    )
)
def test_a_literal_reads_back(value):
    assert ast.literal_eval(canonical(value)) == value
