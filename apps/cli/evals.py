"""`vouchgraph eval NAME`: the table of benchmarks."""

import typer

from . import eval_cite, eval_locate, eval_patches, eval_quixbugs, eval_typecheck, eval_vote

app = typer.Typer(description="Run a benchmark.", no_args_is_help=True)
app.command()(eval_quixbugs.quixbugs)
app.command()(eval_locate.locate)
app.command()(eval_locate.locate_train)
app.command()(eval_locate.locate_speed)
app.command()(eval_typecheck.typecheck)
app.command()(eval_cite.cite)
app.command()(eval_patches.patches)
eval_vote.register(app)
