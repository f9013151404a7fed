"""`vouchgraph doctor`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from . import options
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.doctor import DoctorResult

_MARKS = {"passed": ("ok", "green"), "short": ("absent", "yellow"), "failed": ("FAILED", "red")}


def doctor(
    repo: options.Repo = Path("."),
    model: options.Model = None,
    sandbox: options.Sandbox = None,
    python: options.Python = None,
    as_json: options.Json = False,
) -> None:
    """Check that this machine and project have what `fix` needs."""
    from ...core.errors import VouchError
    from .. import api

    with reporting_errors(as_json):
        result = api.doctor(repo, model=model, sandbox=sandbox, python=python)
    with suppress(typer.Exit):
        finish(result, as_json, _render)
    raise typer.Exit(0 if result.ready else VouchError.exit_code)


def _render(console: "Console", result: "DoctorResult") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    table = Table.grid(Column(no_wrap=True), Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for check in result.checks:
        table.add_row(Text(*_MARKS[check.status]), check.name, Text(plain(check.detail)))
    console.print(table)
    failed = ", ".join(check.name for check in result.checks if check.status == "failed")
    console.print("\n`fix` can run." if result.ready else f"\n`fix` cannot run; see above: {failed}.")
