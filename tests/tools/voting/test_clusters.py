from vouchgraph.core.results.vote import Outcome
from vouchgraph.tools.voting.clusters import cluster, differences


def ok(*values):
    return [Outcome("ok", value) for value in values]


def test_clusters_come_largest_first_and_messages_do_not_split_them():
    fingerprints = {
        "a": ok("1"),
        "b": [Outcome("KeyError", message="x")],
        "c": [Outcome("KeyError")],
        "d": ok("2"),
    }
    found = [(group.members, group.failures) for group in cluster(fingerprints)]
    assert found == [(["b", "c"], 1), (["a"], 0), (["d"], 0)]


def test_each_split_is_shown_once_by_its_smallest_input():
    fingerprints = {"a": ok("1", "1", "1", "1"), "b": ok("2", "3", "1", "1"), "c": ok("1", "1", "1", "4")}
    found = differences(["[1, 2]", "[1]", "[]", "[1, 2, 3]"], fingerprints)
    assert [difference.input for difference in found] == ["[1]", "[1, 2, 3]"]
    assert found[0].outcomes == {"a": "1", "b": "3", "c": "1"}


def test_long_values_that_differ_in_the_middle_read_differently():
    (found,) = differences(["0"], {name: ok("x" * 400 + name + "x" * 400) for name in "AB"})
    assert "xAx" in found.outcomes["A"]
    assert "xBx" in found.outcomes["B"]
