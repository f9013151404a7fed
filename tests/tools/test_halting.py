import pytest
from hypothesis import given
from hypothesis import strategies as st

from vouchgraph.tools.halting import halt


@pytest.mark.parametrize(
    ("hashes", "limit", "reason"),
    [
        ([], 3, None),
        ([None], 3, "clean"),
        (["a"], 1, None),
        (["a", "b"], 1, "limit"),
        (["a", "b", "c"], 3, None),
        (["a", "b", "c", None], 3, "clean"),
        (["a", "a"], 1, "deadlock"),
        (["a", "b", "b"], 5, "deadlock"),
        (["a", "b", "c", "a"], 3, "oscillation"),
    ],
)
def test_each_way_to_stop(hashes, limit, reason):
    assert halt(hashes, limit) == reason


@given(st.lists(st.sampled_from([None, *"abcdefg"]), min_size=7, max_size=7), st.integers(1, 5))
def test_a_loop_never_passes_its_limit_nor_repairs_the_same_errors_twice(hashes, limit):
    repairs = next(n for n in range(7) if halt(hashes[: n + 1], limit))
    assert repairs <= limit
    assert len(set(hashes[:repairs])) == repairs
    assert None not in hashes[:repairs]
