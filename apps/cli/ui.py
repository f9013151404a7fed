"""`vouchgraph ui`."""

import json
from contextlib import suppress
from typing import Annotated

from typer import Option

from . import options
from .output import progress, reporting_errors


def ui(
    port: Annotated[int, Option(ge=0, le=65535, description="By default, any free one.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Read sessions and work the review pool in a web page, on this machine only."""

    def announce(url: str) -> None:
        print(json.dumps({"url": url}) if as_json else url, flush=True)
        progress(
            "Open this address in a browser. It holds this run's key, so keep it to yourself. Ctrl-C stops."
        )

    with reporting_errors(as_json), suppress(KeyboardInterrupt):
        from ..ui.server import serve

        serve(port, announce)
