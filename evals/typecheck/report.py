"""The three benchmarks as one result."""

from ...core.results.base import Record
from .history import History
from .reading import Reading
from .speed import Speed


class Report(Record):
    reading: list[Reading]
    history: list[History]
    speed: list[Speed]

    def lines(self) -> list[str]:
        return [*map(_reading, self.reading), *map(_history, self.history), *map(_speed, self.speed)]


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
