"""How often each rule, and each source of inputs, picks a right program."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...tools.voting.ballot import Ballot
from ...tools.voting.rules import RULES
from .cases import Case, by_benchmark
from .data import SAMPLES
from .scores import Bootstrap, Scores, accuracy, best, chance, gap, picks
from .tables import Cell, Table

WITHHELD = "default, expected outputs withheld"
_INPUT_COUNTS = (1, 2, 5, 10, 20, 30, 45, 60)


def withheld(ballot: Ballot) -> Ballot:
    return replace(ballot, examples=(), answers=dict.fromkeys(ballot.answers, ()))


def score_rules(cases: Sequence[Case]) -> dict[str, Scores]:
    scored = {rule: picks(cases, rule) for rule in RULES if rule != "default"}
    return scored | {WITHHELD: picks(cases, "default", withheld), "default": picks(cases, "default")}


def compare(title: str, cases: Sequence[Case], scored: Mapping[str, Scores], against: str) -> Table:
    """Accuracy on each benchmark and the gap closed on both, with a paired test against one of the rows."""
    groups, bootstrap = by_benchmark(cases), Bootstrap(cases)
    rows: list[list[Cell]] = [
        [
            name,
            *(accuracy(one[members]) for members in groups.values()),
            gap(cases, one),
            bootstrap.gap_interval(one) if name in scored else None,
            bootstrap.p(one, scored[against]) if name in scored and name != against else None,
        ]
        for name, one in {"random pick": chance(cases), **scored, "best pick": best(cases)}.items()
    ]
    columns = ["", *(f"{name} ({len(members)})" for name, members in groups.items())]
    return Table(
        title=title, columns=[*columns, "Gap closed", "95% interval", f"p against {against}"], rows=rows
    )


def by_pool(cases: Sequence[Case], scored: Mapping[str, Scores]) -> Table:
    pools: dict[tuple[str, str], list[int]] = {}
    for index, case in enumerate(cases):
        pools.setdefault((case.benchmark, case.model), []).append(index)
    top, default = best(cases), scored["default"]
    shown = [chance(cases), scored["semanticvote"], scored[WITHHELD], default, top]
    rows: list[list[Cell]] = [
        [
            *pool,
            *(accuracy(one[members]) for one in [*shown, 1 - top, top - default]),
            gap([cases[index] for index in members], default[members]),
        ]
        for pool, members in pools.items()
    ]
    columns = ["Benchmark", "Pool", "Random", "semanticvote", "Withheld", "default", "Best"]
    return Table(
        title="Per cent right in each pool, and the default rule's errors",
        columns=[*columns, "Generation failures", "Selection failures", "Gap closed"],
        rows=rows,
    )


def by_candidates(cases: Sequence[Case]) -> Table:
    rows: list[list[Cell]] = []
    for count in range(1, SAMPLES + 1):
        fewer = [case.first(count) for case in cases]
        scored = [chance(fewer), picks(fewer, "semanticvote"), picks(fewer, "default"), best(fewer)]
        rows.append([count, *map(accuracy, scored)])
    columns = ["N", "random pick", "semanticvote", "default", "best pick"]
    return Table(title="Per cent right, by the number of candidates", columns=columns, rows=rows)


def by_inputs(cases: Sequence[Case]) -> Table:
    def first(count: int, ballot: Ballot) -> Ballot:
        return ballot.on(range(min(count, len(ballot.inputs))))

    def row(view: Callable[[Ballot], Ballot]) -> list[Cell]:
        published = [picks(cases, rule, view) for rule in ("semanticvote", "mbr-exec")]
        ours = [picks(cases, "default", lambda one: withheld(view(one))), picks(cases, "default", view)]
        return [gap(cases, one) for one in [*published, *ours]]

    return Table(
        title="Gap closed, by the number of inputs",
        columns=["D", "semanticvote", "mbr-exec", WITHHELD, "default"],
        rows=[[count, *row(partial(first, count))] for count in _INPUT_COUNTS],
    )
