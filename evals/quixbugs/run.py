"""One `fix` per program, and its score."""

import tempfile
import time
from pathlib import Path

from ...core.results.base import Record, Verdict
from ...core.settings import Settings
from ...graphs import requests
from ...graphs.running import Listener, start
from ...sandbox.backends import open_sandbox
from ...sandbox.protocol import Sandbox
from ...tools.repo.patches import read_patch
from ...tools.repo.snapshot import take_snapshot
from .programs import Program, load_program


class Row(Record):
    """`right` is of the patch that was delivered; `samples` counts the lost ones too."""

    program: str
    session: str
    verdict: Verdict | None
    reason: str
    samples: int
    first_right: bool
    any_right: bool
    right: bool
    seconds: float


class Report(Record):
    rows: list[Row]
    totals: dict[str, int]


def run(data: Path, names: list[str], settings: Settings, listen: Listener) -> Report:
    sandbox = open_sandbox(settings.sandbox)
    rows: list[Row] = []
    for program in [load_program(data, name, sandbox) for name in names]:
        listen(program.name, program.issue)
        rows.append(row := _attempt(program, settings, sandbox, listen))
        listen(program.name, f"{row.verdict}, and {'right' if row.right else 'not right'}: {row.reason}")
    totals = {
        "programs": len(rows),
        "first sample right": sum(row.first_right for row in rows),
        "any sample right": sum(row.any_right for row in rows),
        "delivered patch right": sum(row.right for row in rows),
        "verified and right": sum(row.verdict == "verified" and row.right for row in rows),
        "verified and wrong": sum(row.verdict == "verified" and not row.right for row in rows),
    }
    return Report(rows=rows, totals=totals)


def _attempt(program: Program, settings: Settings, sandbox: Sandbox, listen: Listener) -> Row:
    path = f"{program.name}.py"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, path).write_text(program.source, "utf-8")
        started = time.monotonic()
        result = start(requests.fix(program.issue, Path(folder), settings), listen)
        seconds = time.monotonic() - started
        snapshot = take_snapshot(Path(folder))
    right = {
        patch
        for patch in set(result.candidates.values())
        if program.is_right(sandbox, (read_patch(snapshot, patch.encode()).get(path) or b"").decode())
    }
    return Row(
        program=program.name,
        session=result.session,
        verdict=result.verdict,
        reason=result.reason,
        samples=len(result.candidates.keys() | result.dropped.keys()),
        first_right=result.candidates.get("c1") in right,
        any_right=bool(right),
        right=result.patch in right,
        seconds=round(seconds, 1),
    )
