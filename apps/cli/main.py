"""The `vouchgraph` command. Each command imports its engine when it runs, so that `--help` stays quick."""

import typer

from . import evals

app = typer.Typer(
    help="Turn an issue into a patch, and ship it only with evidence.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(evals.app, name="eval")


def main() -> None:
    app(prog_name="vouchgraph")
