"""`vouchgraph eval NAME`: the table of benchmarks."""

import typer

from . import eval_locate

app = typer.Typer(help="Run a benchmark.", no_args_is_help=True)
for command in (eval_locate.locate, eval_locate.locate_train, eval_locate.locate_speed):
    app.command()(command)
