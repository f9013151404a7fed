"""The `vouchgraph` command. Each command imports its engine when it runs, so that `--help` stays quick."""

import io
import sys

import typer

from . import ask, batch, cite, doctor, evals, fix, law, locate, mcp, sessions, solve, typecheck, ui, vote

app = typer.Typer(
    description="Turn an issue into a patch, and ship it only with evidence.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(fix.fix)
app.command()(solve.solve)
app.command()(ask.ask)
app.command()(batch.batch)
for check in (locate.locate, vote.vote, typecheck.typecheck, cite.cite):
    app.command(rich_help_panel="Checks that need no model")(check)
app.add_typer(sessions.app, name="sessions", rich_help_panel="Sessions")
for command in (
    sessions.show,
    sessions.resume,
    sessions.cancel,
    sessions.review,
    sessions.apply,
    sessions.undo,
):
    app.command(rich_help_panel="Sessions")(command)
app.command(rich_help_panel="Sessions")(ui.ui)
app.add_typer(mcp.app, name="mcp", rich_help_panel="More")
app.command(rich_help_panel="More")(doctor.doctor)
app.add_typer(law.app, name="law", rich_help_panel="More")
app.add_typer(locate.history_app, name="history", rich_help_panel="More")
app.add_typer(evals.app, name="eval", rich_help_panel="More")


def main() -> None:
    # On Windows, output to a pipe or file is in a code page that has no Cyrillic or Hangul.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # pyright: ignore[reportUnknownMemberType]
    app(prog_name="vouchgraph")
