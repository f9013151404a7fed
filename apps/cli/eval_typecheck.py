"""`vouchgraph eval typecheck`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from . import options
from .output import finish, progress, reporting_errors


def typecheck(
    only: Annotated[
        Literal["reading", "history", "speed", "repair"] | None, typer.Option(description="Run one part.")
    ] = None,
    checker: Annotated[
        Literal["mypy", "pyright", "tsc"] | None, typer.Option(description="Run one checker.")
    ] = None,
    package: Annotated[
        list[str] | None,
        typer.Option(description="An installed Python package for `reading`; may be repeated."),
    ] = None,
    npm: Annotated[
        Path | None, typer.Option(description="An npm package with TypeScript in src/, for tsc.")
    ] = None,
    history: Annotated[
        Path | None, typer.Option(description="A clone of a typed project with its code in src/.")
    ] = None,
    commits: Annotated[int, typer.Option(ge=1, description="How many of its commits.")] = 50,
    modules: Annotated[
        int, typer.Option(ge=1, description="Over how many modules `speed` spreads its candidates.")
    ] = 3,
    tasks: Annotated[
        Path | None, typer.Option(description="HumanEval+ as JSON lines, in which `repair` seeds its faults.")
    ] = None,
    faults: Annotated[int, typer.Option(ge=1, description="How many faults to repair.")] = 40,
    model: options.Model = None,
    jobs: Annotated[
        int, typer.Option(ge=1, description="How many repairs to ask of a remote model at once.")
    ] = 4,
    seed: Annotated[int, typer.Option(description="Chooses the faults.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Measure how type errors are read, told from old ones and repaired. Only `repair` calls a model."""
    with reporting_errors(as_json):
        from ...core.errors import UsageError
        from ...core.settings import load_settings
        from ...evals.typecheck.cases import seeded_cases
        from ...evals.typecheck.history import measure_history
        from ...evals.typecheck.projects import npm_files, package_files
        from ...evals.typecheck.reading import measure_reading
        from ...evals.typecheck.repair import measure_repair
        from ...evals.typecheck.report import Report
        from ...evals.typecheck.speed import measure_speed

        if only == "history" and not history:
            raise UsageError("name a clone with --history")
        if only == "repair" and not tasks:
            raise UsageError("name the file of HumanEval+ with --tasks")
        if only == "repair" and checker not in (None, "mypy"):
            raise UsageError("`repair` runs on mypy")
        if checker == "tsc" and (not npm or only not in (None, "reading")):
            raise UsageError("tsc takes part in `reading` alone, on the package that --npm names")

        report = Report(reading=[], history=[], speed=[], repair=[])
        for name in [checker] if checker else ["mypy", "pyright", *(["tsc"] if npm else [])]:
            if only in (None, "reading"):
                progress(f"{name}: reading")
                python = map(package_files, package or ["jinja2", "requests", "httpx"])
                packages = dict([npm_files(npm)] if npm and name == "tsc" else python)
                report.reading.append(measure_reading(name, packages, seed))
            if only in (None, "history") and history and name != "tsc":
                report.history.append(measure_history(name, history, commits, progress))
            if only in (None, "speed") and name != "tsc":
                progress(f"{name}: speed")
                report.speed.append(measure_speed(name, "rich", modules, seed))
        if only in (None, "repair") and tasks:
            cases = seeded_cases(tasks, faults, seed)
            report.repair.extend(measure_repair(cases, load_settings(model=model), jobs, progress))
    finish(report, as_json, lambda console, report: console.print("\n".join(report.lines()), soft_wrap=True))
