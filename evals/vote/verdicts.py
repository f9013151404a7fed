"""How often `verified` is right, and how soon sampling can stop."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...tools.voting.clusters import cluster
from ...tools.voting.confidence import SHIPPED, Calibration, Support, support
from ...tools.voting.consensus import consensus
from ...tools.voting.evidence import undecided, weigh
from .cases import Case, by_benchmark
from .data import SAMPLES
from .tables import Cell, Table, percent

_THRESHOLDS = (0, 0.6, 0.7, 0.75, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94, 0.96)


@dataclass(frozen=True)
class Judged:
    """The default rule's pick. An `eligible` one has all that `verified` needs, except perhaps confidence."""

    samples: int
    right: bool
    eligible: bool = False
    support: Support | None = None

    def verified(self, calibration: Calibration = SHIPPED) -> bool:
        return self.eligible and self.support is not None and calibration.admits(self.support)


def judge(case: Case) -> Judged:
    ballot = case.ballot.stable()
    if (winner := consensus(ballot)) is None:
        return Judged(len(case.right), False)
    measured = support(ballot, winner)
    evidence = weigh(ballot, winner, measured, SHIPPED.at(0))
    eligible = all(check.status == "passed" for check in evidence)
    return Judged(len(case.right), case.is_right(winner), eligible, measured)


def judge_early(case: Case) -> Judged:
    """Draw as `solve` does: two samples, and then one more while the vote is undecided."""
    for count in range(2, SAMPLES):
        judged = judge(case.first(count))
        if judged.support and not undecided(judged.support):
            return judged
    return judge(case)


def _rates(judged: Sequence[Judged], chosen: Sequence[bool], groups: dict[str, list[int]]) -> list[Cell]:
    cells: list[Cell] = []
    for members in groups.values():
        right = [judged[index].right for index in members if chosen[index]]
        cells += [percent(len(right), len(members)), percent(sum(right), len(right))]
    return cells


def _columns(groups: dict[str, list[int]]) -> list[str]:
    return [f"{name} {what}" for name in groups for what in ("coverage", "right")]


def verified(cases: Sequence[Case], judged: Sequence[Judged], early: Sequence[Judged]) -> Table:
    groups = by_benchmark(cases)
    unanimous = [
        [len(group.members) for group in cluster(case.ballot.fingerprints)] == [len(case.right)]
        for case in cases
    ]
    shipped = [one.verified() for one in judged]
    rows: list[list[Cell]] = [
        ["unanimity", *_rates(judged, unanimous, groups)],
        ["verified", *_rates(judged, shipped, groups)],
        ["verified, stopping early", *_rates(early, [one.verified() for one in early], groups)],
    ]
    for model in dict.fromkeys(case.model for case in cases):
        own = {name: [n for n in members if cases[n].model == model] for name, members in groups.items()}
        rows.append([f"verified, {model}", *_rates(judged, shipped, own)])
    title = f"Per cent of cases vouched for, and per cent of those right (threshold {SHIPPED.threshold})"
    return Table(title=title, columns=["", *_columns(groups)], rows=rows)


def by_threshold(
    cases: Sequence[Case], judged: Sequence[Judged], calibration: Calibration = SHIPPED
) -> Table:
    groups = by_benchmark(cases)
    rows: list[list[Cell]] = [
        [threshold, *_rates(judged, [one.verified(calibration.at(threshold)) for one in judged], groups)]
        for threshold in sorted({*_THRESHOLDS, calibration.threshold})
    ]
    return Table(title="`verified`, by threshold", columns=["Threshold", *_columns(groups)], rows=rows)


def sampling(cases: Sequence[Case], judged: Sequence[Judged], early: Sequence[Judged]) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            round(sum(early[index].samples for index in members) / len(members), 2),
            *(percent(sum(each[index].right for index in members), len(members)) for each in (early, judged)),
        ]
        for name, members in (by_benchmark(cases) | {"both": list(range(len(cases)))}).items()
    ]
    columns = ["", "Samples drawn", "Right", f"Right with {SAMPLES}"]
    return Table(title="Sampling only while the vote is undecided", columns=columns, rows=rows)
