"""The benchmark: observe each pool, then score the rules against the labels."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.errors import UsageError
from ...tools.voting.patches.ballot import weigh
from ...tools.voting.patches.judge import Progress
from ...tools.voting.task import Task
from ..vote.cases import Case
from ..vote.scores import Bootstrap, accuracy, chance, gap, scores
from ..vote.tables import Cell, Report, Table
from .observing import Observation, observe
from .pools import Pool
from .rules import OURS, RULES, applying, ballot_of


def evaluate(pools: Sequence[Pool], repos: Path, test_timeout: float, say: Progress) -> Report:
    if not pools:
        raise UsageError("the data holds no django or sympy issue with mixed labels for this split")
    # In the order of their numbers, issues share most of their files and bytecode with the one before.
    pools = sorted(pools, key=lambda pool: (pool.task.base.repo, _number(pool)))
    seen = [observe(pool.task, repos, test_timeout, say) for pool in pools]
    return Report(tables={"rules": _rules(pools, seen), "verdicts": _verdicts(pools, seen)})


def _number(pool: Pool) -> str:
    return pool.task.base.instance_id.rpartition("-")[2].zfill(9)


def _rules(pools: Sequence[Pool], seen: Sequence[Observation]) -> Table:
    cases = [
        Case("swebench", "", pool.task.base.instance_id, Task(""), ballot_of(one), list(pool.right.values()))
        for pool, one in zip(pools, seen, strict=True)
    ]
    # To refuse a diff that does not apply takes no judge, so the gap is also given without those.
    fair = [
        replace(case, right=[pool.right[name] for name in applying(one)] or [False])
        for case, pool, one in zip(cases, pools, seen, strict=True)
    ]
    scored = {"Random": chance(cases)} | {
        name: scores(_share_right(pool, rule(one)) for pool, one in zip(pools, seen, strict=True))
        for name, rule in RULES.items()
    }
    bootstrap = Bootstrap(cases)
    rows: list[list[Cell]] = [
        [
            name,
            accuracy(score),
            gap(cases, score),
            bootstrap.gap_interval(score),
            gap(fair, score) if name != "Random" else None,
            bootstrap.p(score, scored[OURS]) if name != OURS else None,
        ]
        for name, score in scored.items()
    ]
    columns = [
        "Rule",
        "Resolved, %",
        "Gap closed, %",
        "95% interval",
        "Among those that apply, %",
        "p against `vote`",
    ]
    title = f"{len(pools)} issues, {sum(len(pool.right) for pool in pools)} candidates"
    return Table(title=title, columns=columns, rows=rows)


def _share_right(pool: Pool, picked: Sequence[str | None]) -> float:
    return sum(pool.right.get(name or "", False) for name in picked) / max(1, len(picked))


def _verdicts(pools: Sequence[Pool], seen: Sequence[Observation]) -> Table:
    groups: dict[str, list[bool]] = {"verified": [], "review": [], "failed": []}
    tempting: list[bool] = []
    for pool, one in zip(pools, seen, strict=True):
        result = weigh(one.kit, one.trials)
        right = pool.right.get(result.winner or "", False)
        groups[result.verdict].append(right)
        tempting += [right] if result.winner and _looks_proven(one, result.winner) else []
    groups["passes a whole test that failed, and breaks none"] = tempting
    seconds = statistics.median(one.cpu_seconds for one in seen)
    return Table(
        title=f"The winners of `vote`, at a median of {seconds:.0f} processor seconds an issue",
        columns=["Winner", "Issues", "Wrong"],
        rows=[[name, len(rights), rights.count(False)] for name, rights in groups.items()],
    )


def _looks_proven(seen: Observation, winner: str) -> bool:
    """What would be vouched for, if a model-written test were taken for the user's reproducer."""
    trial, tests = seen.trials[winner], seen.kit.unvouched
    failed = {claim.whole for claim, one in zip(tests.claims, tests.unpatched, strict=True) if not one.ok}
    failing = {claim.whole for claim, one in zip(tests.claims, trial.claimed, strict=True) if not one.ok}
    return bool(failed - failing) and not (trial.tests and trial.tests.broken)
