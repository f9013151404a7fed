"""`vouchgraph eval ask`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import options
from .output import finish, plain, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.ask.run import Report


def ask(
    data: options.Data,
    model: Annotated[
        list[str] | None, Option(metavar="PROVIDER:NAME", description="A model to measure; repeat for more.")
    ] = None,
    law: Annotated[list[str] | None, Option(metavar="kr|ua", description="By default, both.")] = None,
    system: Annotated[
        list[str] | None, Option(metavar="alone|retrieval|loop", description="By default, all three.")
    ] = None,
    count: Annotated[int, Option(ge=1, description="Questions for each law.")] = 100,
    development: Annotated[
        bool, Option("--development", description="Use the questions that are for tuning.")
    ] = False,
    jobs: Annotated[int, Option(ge=1, le=512, description="Questions in flight at once.")] = 8,
    rounds: options.Rounds = None,
    thinking: options.Thinking = None,
    model_timeout: options.ModelTimeout = None,
    as_json: options.Json = False,
) -> None:
    """Score the citations of models alone, with retrieval, and with retrieval and the repair loop."""
    with reporting_errors(as_json):
        from ...core.settings import load_settings
        from ...evals.ask.questions import LAWS
        from ...evals.ask.run import run
        from ...evals.ask.systems import SYSTEMS

        shared = load_settings(rounds=rounds, thinking=thinking, model_timeout=model_timeout)
        models = [shared.changed(model=name) for name in dict.fromkeys(model or [])] or [shared]
        half = "development" if development else "test"
        report = run(data, models, law or LAWS, system or SYSTEMS, count, half, jobs, progress)
    finish(report, as_json, _render)


def _render(console: "Console", report: "Report") -> None:
    for table in report.tables.values():
        console.print(plain(table.markdown()), end="\n\n", soft_wrap=True)
