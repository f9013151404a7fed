"""The benchmark's figures, as a record and as a chart."""

from collections.abc import Collection
from math import comb
from statistics import mean
from typing import Any

from ...core.results.base import Record
from .baselines import ALPHAS
from .benchmark import Places

KS = (1, 3, 5, 10)

_SWEPT = ("issues", "commits")
# The published methods are points on the sweep over past issues.
_NAMED = {"issues 1.0": "history", "issues 0.5": "patchrecall", "commits 0.5": "bm25 + commit messages"}


class Row(Record):
    """Per cent, by k: `all_found` of issues with every file in the top k; `recall` of an issue's files."""

    method: str
    issues: int
    all_found: dict[int, float]
    recall: dict[int, float]


class Contest(Record):
    """Issues whose files only one of two methods has all in its top 5, and the two-sided sign test's p."""

    method: str
    against: str
    wins: int
    losses: int
    p: float


class Listing(Record):
    """The default without `-k`: the mean length of its list, and the per cent of lists with every file."""

    files: float
    all_found: float


class Report(Record):
    """`sweeps` has a row for each α."""

    split: str
    skipped: int
    rows: list[Row]
    groups: list[Row]
    sweeps: dict[str, list[Row]]
    contests: list[Contest]
    listing: Listing


def row(method: str, places: dict[str, list[int]], among: Collection[str] | None = None) -> Row:
    found = [one for issue, one in places.items() if among is None or issue in among]
    return Row(
        method=method,
        issues=len(found),
        all_found={k: round(100 * mean(max(one) <= k for one in found), 1) for k in KS},
        recall={k: round(100 * mean(mean(place <= k for place in one) for one in found), 1) for k in KS},
    )


def contest(method: str, against: str, places: Places) -> Contest:
    outcomes = [(max(one) <= 5, max(places[against][issue]) <= 5) for issue, one in places[method].items()]
    wins, losses = outcomes.count((True, False)), outcomes.count((False, True))
    tail = sum(comb(wins + losses, count) for count in range(min(wins, losses) + 1)) / 2 ** (wins + losses)
    return Contest(method=method, against=against, wins=wins, losses=losses, p=min(1, 2 * tail))


def summarise(
    split: str, skipped: int, places: Places, repos: dict[str, str], lengths: dict[str, int]
) -> Report:
    """`repos` and `lengths` give each issue's repository, and the length of its list without `-k`."""
    sweeps = {
        past: [row(str(alpha), places[f"{past} {alpha}"]) for alpha in ALPHAS]
        for past in _SWEPT
        if f"{past} 0.0" in places
    }
    named = {
        _NAMED.get(name, name): one
        for name, one in places.items()
        if name in _NAMED or not name.startswith(_SWEPT)
    }
    default = named["default"]
    groups = {
        repo: {issue for issue in default if repos[issue] == repo} for repo in sorted({*repos.values()})
    }
    groups["one file"] = {issue for issue, one in default.items() if len(one) == 1}
    groups["several files"] = default.keys() - groups["one file"]
    rivals = [("patchrecall", "bm25"), ("patchrecall", "history"), ("default", "patchrecall")]
    return Report(
        split=split,
        skipped=skipped,
        rows=[row(method, one) for method, one in named.items()],
        groups=[row(name, default, among) for name, among in groups.items() if among],
        sweeps=sweeps,
        contests=[contest(*pair, named) for pair in rivals if "patchrecall" in named],
        listing=Listing(
            files=round(mean(lengths.values()), 2),
            all_found=round(100 * mean(max(one) <= lengths[issue] for issue, one in default.items()), 1),
        ),
    )


def draw(report: Report, figure: Any) -> None:
    """Recall at k beside the α sweep."""
    by_k, by_alpha = figure.subplots(1, 2, sharey=True)
    for one in report.rows:
        by_k.plot(KS, list(one.recall.values()), marker="o", markersize=4, label=one.method)
    by_k.set(xlabel="k", ylabel="recall, %", xticks=KS, ylim=(0, 100), title=f"Recall at k ({report.split})")
    for past, rows in report.sweeps.items():
        by_alpha.plot(
            ALPHAS, [one.recall[5] for one in rows], marker="o", markersize=4, label=f"history from {past}"
        )
    by_alpha.axvspan(0.4, 0.6, color="0.92")
    by_alpha.set(xlabel="α (0 is BM25 alone, 1 is history alone)", title="The hybrid's recall at 5")
    for axes in (by_k, by_alpha):
        axes.legend(fontsize=8, loc="lower right" if axes is by_k else "lower left")
        axes.grid(alpha=0.3)
