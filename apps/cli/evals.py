"""`vouchgraph eval NAME`: the table of benchmarks."""

import typer

from . import (
    eval_ask,
    eval_cite,
    eval_fix,
    eval_fuzz,
    eval_locate,
    eval_mcp,
    eval_patches,
    eval_quixbugs,
    eval_scale,
    eval_train,
    eval_typecheck,
    eval_ui,
    eval_vote,
)

app = typer.Typer(description="Run a benchmark.", no_args_is_help=True)
app.command()(eval_fix.fix)
app.command()(eval_quixbugs.quixbugs)
app.command()(eval_locate.locate)
app.command()(eval_locate.locate_train)
app.command()(eval_locate.locate_speed)
app.command()(eval_typecheck.typecheck)
app.command()(eval_cite.cite)
app.command()(eval_patches.patches)
eval_vote.register(app)
app.command()(eval_ask.ask)
app.command()(eval_train.train)
app.command()(eval_scale.scale)
app.command()(eval_fuzz.fuzz)
app.command()(eval_ui.ui)
app.command()(eval_mcp.mcp)
