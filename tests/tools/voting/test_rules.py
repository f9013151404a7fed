from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vouchgraph.core.results.vote import Outcome
from vouchgraph.tools.voting.ballot import Ballot
from vouchgraph.tools.voting.confidence import SHIPPED, support
from vouchgraph.tools.voting.examples import Example
from vouchgraph.tools.voting.functions import tally
from vouchgraph.tools.voting.rules import RULES
from vouchgraph.tools.voting.task import Task

CHECKS = [Example("f", text, "0") for text in ("-1", "-2", "-3")]


def ballot(rows, sources=(), checks=(), **fields):
    """One row for each candidate, one character for each input: `!` raises, and any other is returned."""
    fingerprints = {
        name: [Outcome("ValueError") if one == "!" else Outcome("ok", one) for one in row]
        for name, row in zip("abcdefghij", rows.split(), strict=False)
    }
    programs = {name: f"x = {name!r}" for name in fingerprints} | dict(sources)
    inputs = [str(n) for n in range(len(fingerprints["a"]))]
    answers = dict.fromkeys(fingerprints, [Outcome("ok", "0")] * len(checks))
    return Ballot(programs, inputs, fingerprints, checks, answers, **fields)


@pytest.mark.parametrize(
    ("rule", "rows", "sources", "winner"),
    [
        ("semanticvote", "1! 1! 1! 12 12 13", {"d": "x = 'long'"}, "e"),
        ("semanticvote", "!1 2! 2!", {}, "b"),
        ("first-valid", "!! 12 12", {}, "a"),
        ("majority", "1! 1! 1! 13 12 12", {}, "e"),
        ("majority", "1! !2", {}, None),
        ("weighted", "1!! 1!! 222", {}, "c"),
        ("weighted", "11! 11! 222", {}, "a"),
        ("mbr-exec", "912 192 119 112 777 777", {}, "d"),
        ("mbr-exec", "1 ! !", {}, "b"),
        ("ast", "1 2 3", {"b": "def f(x): return x", "c": "def f(y: int):\n    'Doc.'\n    return y"}, "b"),
        ("default", "912 192 119 112", {}, "d"),
        ("default", "!! !! !! 12", {}, "d"),
        ("default", "123! 123! 123! 9999", {}, "a"),
        ("default", "12! 123 1!3 999 999", {}, "b"),
        ("default", "1 2", {"a": "x = [1, 2, 3]"}, "b"),
        ("default", "1 1 1 2 2", dict.fromkeys("abc", f"x = {[0] * 500}"), "a"),
    ],
)
def test_each_rule_picks_as_it_is_defined(rule, rows, sources, winner):
    assert RULES[rule](ballot(rows, sources)) == winner


def test_an_exception_that_the_task_names_is_a_result():
    rows = "12! 12! 123"
    assert RULES["default"](ballot(rows)) == "c"
    assert RULES["default"](ballot(rows, task=Task("f", "Raises ValueError for 2."))) == "a"


def test_claims_choose_but_neither_drop_nor_vouch():
    task = Task("f", claims=((Example("f", "0", "9"), 5), (Example("f", "0", "1"), 1)))
    result = tally(ballot("1234 1234 9234", checks=CHECKS, task=task))
    assert (result.winner, result.verdict, result.dropped) == ("c", "review", {})


def test_sampling_goes_on_while_the_vote_is_split_or_the_winner_fails_an_example():
    assert not tally(ballot("1234 " * 4, checks=CHECKS)).undecided
    assert tally(ballot("1234 1234 9234", checks=CHECKS)).undecided
    assert tally(ballot("1234 " * 4, checks=[Example("f", "-1", "7")])).undecided


def test_the_shipped_confidence_rises_with_support_and_falls_with_dissent():
    base = support(ballot("1234 " * 3, checks=CHECKS), "a")
    for field, direction in {"agreeing": 1, "examples": 1, "dissenting": -1, "dropped": -1}.items():
        more = replace(base, **{field: getattr(base, field) + 1})
        assert direction * (SHIPPED.confidence(more) - SHIPPED.confidence(base)) > 0, field


@given(st.lists(st.text("12!", min_size=4, max_size=4), min_size=1, max_size=7), st.sampled_from(list(RULES)))
def test_every_candidate_is_accounted_for_and_only_a_majority_is_verified(rows, rule):
    cast = ballot(" ".join(rows), checks=CHECKS)
    result = tally(cast, rule)

    members = [name for cluster in result.clusters for name in cluster.members]
    assert sorted([*members, *result.dropped]) == list(cast.programs)
    assert bool(result.differences) == (len(result.clusters) > 1)
    if result.verdict == "verified":
        own = rows[list(cast.programs).index(result.winner)]
        assert 2 * rows.count(own) > len(rows) > 1
