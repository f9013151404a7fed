"""`vouchgraph fix`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ...core.inputs import issue_of
from . import options


def fix(
    issue: options.Issue = None,
    message: options.Message = None,
    repo: options.Repo = Path(),
    candidates: options.Candidates = None,
    apply: options.Apply = False,
    strategy: options.Strategy = None,
    retriever: options.Retriever = None,
    rule: options.Rule = None,
    input_strategy: options.InputStrategy = None,
    law: Annotated[
        str | None,
        Option(
            metavar="ua|kr|us", description="Check the citations that it adds.", autocompletion=options.LAWS
        ),
    ] = None,
    model: options.Model = None,
    thinking: options.Thinking = None,
    max_tokens_total: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    price_in: options.PriceIn = None,
    price_out: options.PriceOut = None,
    model_timeout: options.ModelTimeout = None,
    repro: options.Repro = None,
    test: options.Test = None,
    setup: options.Setup = None,
    test_timeout: options.TestTimeout = None,
    python: options.Python = None,
    checker: options.Checker = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Turn an issue into a patch, with the evidence for it."""
    flags = dict(locals())
    from ...core.settings import only_settings
    from .. import api
    from .live import run_session

    run_session(
        lambda listen: api.fix(
            issue_of(issue, message),
            repo,
            repro=repro,
            apply=apply,
            background=False,
            on_progress=listen,
            **only_settings(flags),
        ),
        as_json,
    )
