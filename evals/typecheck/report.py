"""The benchmarks as one result."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...core.results.base import Record
from .history import History
from .reading import Reading
from .repair import ROUNDS, Ending, Repair
from .speed import Speed


class Report(Record):
    reading: list[Reading]
    history: list[History]
    speed: list[Speed]
    repair: list[Repair]

    def lines(self) -> list[str]:
        return [
            *map(_reading, self.reading),
            *map(_history, self.history),
            *map(_speed, self.speed),
            *(line for row in self.repair for line in _repair(row)),
        ]


def _reading(row: Reading) -> str:
    return (
        f"reading, {row.checker} on {', '.join(row.packages)}: {row.parsed} of {row.errors} errors parsed, "
        f"{row.invented} invented; types right for {row.right} of {row.mismatches} mismatches"
    )


def _history(row: History) -> str:
    return (
        f"history, {row.checker} on {row.commits} commits up to {row.last_commit}: {row.old} old errors, "
        f"{row.new} new in {row.commits_with_new} commits; "
        f"{len(row.missed)} missed, {len(row.invented)} invented"
    )


def _speed(row: Speed) -> str:
    return (
        f"speed, {row.checker} on {row.package} ({row.lines:,} lines): {row.ours.wall} s against "
        f"{row.afresh.wall} s afresh, {row.afresh.wall / row.ours.wall:.1f} times as fast "
        f"(CPU: {row.ours.cpu} s against {row.afresh.cpu} s); "
        f"{row.new_errors} new errors, {'the same' if row.same_errors else 'NOT the same'} as afresh"
    )


def _repair(row: Repair) -> Iterator[str]:
    yield f"repair, {row.model} on {len(row.trajectories)} faults, {row.feedback} feedback:"
    yield f"  halting: {_endings([one.halting for one in row.trajectories])}"
    yield f"  {ROUNDS} rounds: {_endings([one.fixed for one in row.trajectories])}"
    if stuck := [one for one in row.trajectories if not one.fixed.clean]:
        halting, fixed = sum(one.halting.calls for one in stuck), sum(one.fixed.calls for one in stuck)
        halts = Counter(one.halting.halted for one in stuck)
        yield (
            f"  {len(stuck)} loops never converge: {halting} calls against {fixed}, "
            f"{1 - halting / fixed:.0%} saved ({', '.join(f'{n} {halt}' for halt, n in halts.items())})"
        )


def _endings(endings: Sequence[Ending]) -> str:
    clean = [one for one in endings if one.clean]
    verified = [one for one in clean if one.verdict == "verified"]
    return (
        f"{len(clean)} clean ({sum(one.restored for one in clean)} as the original), "
        f"{len(verified)} verified ({sum(one.restored for one in verified)} as the original, "
        f"{sum(one.wrongly_verified for one in endings)} wrongly); "
        f"{sum(one.rounds for one in endings)} rounds, {sum(one.calls for one in endings)} calls, "
        f"{sum(one.tokens for one in endings):,} tokens"
    )
