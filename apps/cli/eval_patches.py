"""`vouchgraph eval patches`: `vote` on real patches for django and sympy issues."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from . import options
from .eval_locate import Repos
from .output import finish, progress, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...evals.vote.tables import Report


def patches(
    data: options.Data,
    repos: Repos,
    split: Annotated[Literal["report", "dev"], Option(description="Tune on dev only.")] = "report",
    limit: Annotated[
        int | None, Option(ge=1, description="Only the first so many issues that were drawn.")
    ] = None,
    test_timeout: Annotated[float, Option(ge=1, description="As for `vote`.")] = 60,
    as_json: options.Json = False,
) -> None:
    """Vote on pools of right and wrong patches, beside the published rule. A run that is stopped resumes."""
    with reporting_errors(as_json):
        from ...evals.patches.pools import load_pools
        from ...evals.patches.run import evaluate

        report = evaluate(load_pools(data, split)[:limit], repos, test_timeout, progress)
    finish(report, as_json, _show)


def _show(console: "Console", report: "Report") -> None:
    for table in report.tables.values():
        console.print(f"{table.markdown()}\n", soft_wrap=True)
