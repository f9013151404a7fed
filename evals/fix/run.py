"""Both systems on the drawn issues, and the tables."""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...core.results.base import Record
from ...core.settings import Settings
from ..swebench import Instance
from ..vote.tables import Cell, Table
from .attempts import Ours, Peer, ours, peer
from .peer import mini


class Row(Record):
    issue: str
    ours: Ours | None
    peer: Peer | None


class Report(Record):
    rows: list[Row]
    totals: dict[str, Cell]

    def markdown(self) -> str:
        columns = [
            "Issue",
            "Verdict",
            "Resolved",
            "First candidate's tokens",
            "Tokens",
            "Peer resolved",
            "Peer's tokens",
        ]
        tables = [
            Table(title="Issues", columns=columns, rows=list(map(_cells, self.rows))),
            Table(title="Totals", columns=["", ""], rows=list(map(list, self.totals.items()))),
        ]
        return "\n\n".join(table.markdown() for table in tables)


def run(
    instances: Iterable[Instance],
    repos: Path,
    settings: Settings,
    only: str | None,
    jobs: int,
    progress: Callable[[str], None],
) -> Report:
    if only != "vouchgraph":
        mini()

    def both(instance: Instance) -> Row:
        row = Row(
            issue=instance.instance_id,
            ours=ours(instance, repos, settings, progress) if only != "peer" else None,
            peer=peer(instance, repos, settings) if only != "vouchgraph" else None,
        )
        progress(" ".join(str(cell) for cell in _cells(row) if cell is not None))
        return row

    with ThreadPoolExecutor(jobs) as pool:
        rows = list(pool.map(both, list(instances)))
    return Report(rows=rows, totals=totals(rows))


def totals(rows: Sequence[Row]) -> dict[str, Cell]:
    found: dict[str, Cell] = {"issues": len(rows)}
    if mine := [row.ours for row in rows if row.ours]:
        verified = [one.resolved for one in mine if one.verdict == "verified"]
        found |= {
            "resolved": _share([one.resolved for one in mine]),
            "verified": _share([one.verdict == "verified" for one in mine]),
            "right, of the verified": _share(verified),
            "right, of the others": _share([one.resolved for one in mine if one.verdict != "verified"]),
            "retrieve: every file found": sum(one.files_found for one in mine),
            **{f"{node}: right after it": sum(one.right[node] for one in mine) for node in mine[0].right},
            "any candidate right": sum(one.any_right for one in mine),
            "candidates": sum(one.candidates for one in mine),
            "tokens of the first candidates": sum(one.first_tokens for one in mine),
            **{f"{node}: tokens": sum(one.tokens[node] for one in mine) for node in mine[0].tokens},
        }
    if theirs := [row.peer for row in rows if row.peer]:
        found |= {
            "peer: resolved": _share([one.resolved for one in theirs]),
            "peer: calls": sum(one.calls for one in theirs),
            "peer: tokens": sum(one.tokens for one in theirs),
        }
    if pairs := [(row.ours.resolved, row.peer.resolved) for row in rows if row.ours and row.peer]:
        wins, losses = pairs.count((True, False)), pairs.count((False, True))
        tail = sum(math.comb(wins + losses, k) for k in range(min(wins, losses) + 1)) / 2 ** (wins + losses)
        found["resolved by one alone"] = f"{wins} to {losses} (sign test, p = {min(1, 2 * tail):.2f})"
    return found


def _share(outcomes: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    hits, count, z = sum(outcomes), len(outcomes), 1.96
    if not count:
        return "none"
    middle, half = hits + z**2 / 2, z * math.sqrt(hits * (count - hits) / count + z**2 / 4)
    low, high = (abs(end) / (count + z**2) for end in (middle - half, middle + half))
    return f"{hits} of {count} ({low:.0%} to {high:.0%})"


def _cells(row: Row) -> list[Cell]:
    mine, theirs, words = row.ours, row.peer, ("no", "yes")
    return [
        row.issue,
        *(
            [mine.verdict, words[mine.resolved], mine.first_tokens, sum(mine.tokens.values())]
            if mine
            else [None] * 4
        ),
        *([words[theirs.resolved], theirs.tokens] if theirs else [None] * 2),
    ]
