"""`vouchgraph solve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options


def solve(
    task: Annotated[Path, Argument(metavar="TASK", description="The task, as text or as a Python stub.")],
    function: Annotated[str, Option(metavar="NAME", description="The function to write.")],
    candidates: options.Candidates = None,
    rule: options.Rule = None,
    input_strategy: options.InputStrategy = None,
    retriever: Annotated[str | None, Option(hidden=True)] = None,
    model: options.Model = None,
    thinking: options.Thinking = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    price_in: options.PriceIn = None,
    price_out: options.PriceOut = None,
    model_timeout: options.ModelTimeout = None,
    python: options.Python = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Write a function for a task, with the evidence for it."""
    flags = dict(locals())
    from ...core.settings import only_settings
    from .. import api
    from .live import run_session

    run_session(
        lambda listen: api.solve(
            task, function, background=False, on_progress=listen, **only_settings(flags)
        ),
        as_json,
    )
