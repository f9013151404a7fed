"""`vouchgraph eval fix`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from . import options
from .output import finish, progress, reporting_errors


def fix(
    data: options.Data,
    repos: Annotated[Path, Option(description="A folder of clones, each named OWNER__NAME.")],
    model: options.Model = None,
    issues: Annotated[int, Option(ge=1, description="How many issues to run.")] = 20,
    skip: Annotated[int, Option(ge=0, description="Pass over this many, to get new ones.")] = 0,
    only: Annotated[Literal["vouchgraph", "peer"] | None, Option(description="Run one system.")] = None,
    jobs: Annotated[int, Option(ge=1, description="How many issues to run at once.")] = 2,
    seed: Annotated[int, Option(description="Chooses the issues.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Fix SWE-bench Verified issues beside mini-swe-agent, and score both by the issues' own tests."""
    with reporting_errors(as_json):
        from itertools import islice

        from ...core.settings import load_settings
        from ...evals.fix.draw import drawn
        from ...evals.fix.run import run

        chosen = islice(drawn(data, repos, seed, progress), skip, skip + issues)
        report = run(chosen, repos, load_settings(model=model), only, jobs, progress)
    finish(report, as_json, lambda console, report: console.print(report.markdown(), soft_wrap=True))
