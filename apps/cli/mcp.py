"""`vouchgraph mcp`, and `mcp install`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from . import options
from .completion import table
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.mcp import Installed

app = typer.Typer(description="Serve a coding assistant over MCP, on standard input and output.")


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    wait: Annotated[
        float,
        Option(ge=0.1, le=45, description="Seconds that a call waits, before it replies with an id instead."),
    ] = 40,
    as_json: Annotated[bool, Option("--json", hidden=True)] = False,
) -> None:
    if context.invoked_subcommand is None:
        from ..mcp import server

        server.serve(wait)


@app.command()
def install(
    client: Annotated[
        str,
        Argument(
            metavar="CLIENT",
            description="claude-code, codex, gemini, cursor or vscode.",
            autocompletion=table("apps.mcp.clients", "CLIENTS"),
        ),
    ],
    project: Annotated[
        bool, Option("--project", description="Write the settings in this folder, not the user's.")
    ] = False,
    model: options.Model = None,
    show: Annotated[bool, Option("--print", description="Print the entry, and write nothing.")] = False,
    as_json: options.Json = False,
) -> None:
    """Add the server to an assistant's settings. All else in the file stays, comments too."""
    from .. import api

    with reporting_errors(as_json):
        result = api.mcp_install(client, project="." if project else None, model=model, write=not show)
    finish(result, as_json, _show_entry if show else _show_done)


def _show_entry(console: "Console", result: "Installed") -> None:
    console.print(plain(result.entry), soft_wrap=True, end="")


def _show_done(console: "Console", result: "Installed") -> None:
    lines = [f"{result.path} already has vouchgraph."]
    if result.changed:
        lines = [f"Wrote vouchgraph's entry in {result.path}. Restart the assistant to load it."]
    if result.replaced:
        lines.append(f"It replaces: {result.replaced}")
    console.print(plain("\n".join(lines)), soft_wrap=True)
