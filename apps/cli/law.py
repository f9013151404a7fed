"""`vouchgraph law`: filling the law store, and seeing what it holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from . import law_training, options
from .cite import Law
from .law_training import say
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.cite import ImportResult, StatsResult

app = typer.Typer(description="Fill the law store, see what it holds, and train on it.", no_args_is_help=True)


@app.command("import")
def import_files(
    paths: Annotated[list[Path], Argument(metavar="PATH...", description="Files, or folders of them.")],
    law: Law,
    as_of: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", description="The day on which the files were current.")
    ] = None,
    jobs: options.Jobs = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Import statutes and decisions from official files or JSON Lines. Repeating it changes nothing."""
    with reporting_errors(as_json):
        from .. import api
        from .live import stoppable

        with stoppable(lambda: "stopped; the store holds all of this import or none of it"):
            result = api.law_import(law, paths, as_of=as_of, jobs=jobs, ray=ray, on_progress=say)
    finish(result, as_json, _render_import)


@app.command()
def sync(
    law: Annotated[str, Argument(metavar="ua|kr|us")],
    act: Annotated[
        list[str] | None,
        Option(
            description="Only this act: a Rada id, a Korean act's name, or a title's number. May be repeated."
        ),
    ] = None,
    source: Annotated[str | None, Option(metavar="URL", description="A mirror of the official site.")] = None,
    as_json: options.Json = False,
) -> None:
    """Download the current statutes from the official source and import them. Run it again to resume."""
    with reporting_errors(as_json):
        from .. import api

        result = api.law_sync(law, acts=act or [], source=source, on_progress=say)
    finish(result, as_json, _render_import, ok=not result.refused_count)


@app.command()
def stats(
    law: Annotated[
        str | None, Option("--law", metavar="ua|kr|us", description="Only this one, with its acts.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show which acts, dates and decisions the store covers."""
    with reporting_errors(as_json):
        from .. import api

        result = api.law_stats(law)
    finish(result, as_json, _render_stats)


app.command()(law_training.pairs)
app.command()(law_training.train)


def _render_import(console: "Console", result: "ImportResult") -> None:
    lines = [f"refused {refusal.where}: {refusal.reason}" for refusal in result.refused]
    if more := result.refused_count - len(result.refused):
        lines.append(f"refused {more:,} more")
    lines += [f"skipped {path}: not in a format of --law {result.law}" for path in result.skipped]
    lines.append(
        f"files {result.files:,}, acts {result.acts:,}, provisions {result.provisions:,},"
        f" decisions {result.decisions:,} ({result.new_decisions:,} new or changed),"
        f" refused {result.refused_count:,}"
    )
    console.print(plain("\n".join(lines)), soft_wrap=True)


def _render_stats(console: "Console", result: "StatsResult") -> None:
    lines = [
        f"{a.act}: {f'from {a.covered_from} ' if a.covered_from else ''}up to {a.as_of}" for a in result.acts
    ]
    for held in result.jurisdictions:
        lines.append(
            f"{held.law}: {held.acts:,} acts, {held.provisions:,} provisions ({held.texts:,} with text),"
            f" {held.decisions:,} decisions, {held.edges:,} edges"
        )
        lines += [f"    {s.acts:,} from {s.name}, known up to {s.as_of}" for s in held.sources]
    console.print(plain("\n".join(lines)), soft_wrap=True)
