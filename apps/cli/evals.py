"""`vouchgraph eval NAME`: the table of benchmarks."""

import typer

app = typer.Typer(help="Run a benchmark.", no_args_is_help=True)
