"""`vouchgraph ask`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import options


def ask(
    question: Annotated[
        str, Argument(metavar="QUESTION", description="The question, or - for standard input.")
    ],
    law: Annotated[str | None, Option(metavar="ua|kr|us", description="The jurisdiction.")] = None,
    date: Annotated[
        str | None,
        Option(metavar="YYYY-MM-DD", description="The day that matters; by default the last that is known."),
    ] = None,
    rounds: options.Rounds = None,
    model: options.Model = None,
    thinking: options.Thinking = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    price_in: options.PriceIn = None,
    price_out: options.PriceOut = None,
    model_timeout: options.ModelTimeout = None,
    as_json: options.Json = False,
) -> None:
    """Answer a legal question, with every citation and quotation checked."""
    flags = dict(locals())
    from ...core.inputs import read_text
    from ...core.settings import only_settings
    from .. import api
    from .live import run_session

    given: dict[str, Any] = only_settings(flags) | {"date": date}
    run_session(
        lambda listen: api.ask(
            read_text(Path("-")) if question == "-" else question, on_progress=listen, **given
        ),
        as_json,
    )
