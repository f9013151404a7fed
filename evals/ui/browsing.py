"""`vouchgraph ui` in a process of its own, and a real browser to open it with."""

import json
import shutil
import subprocess
import sys
from collections.abc import Generator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from ...core.errors import UsageError, VouchError, missing_extra

if TYPE_CHECKING:
    from playwright.sync_api import Browser

# With these, Chromium calls nobody of its own accord.
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_MAIN = "from vouchgraph.apps.cli.main import main; main()"


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium() -> Generator["Browser"]:
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise missing_extra("this benchmark", "eval") from error
    if not (path := find_chromium()):
        raise UsageError("this needs chromium on PATH")
    with (
        sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=path, args=_QUIET)) as one,
    ):
        yield one


@contextmanager
def served() -> Generator[str]:
    """The address of a new server on the current `VOUCHGRAPH_HOME`."""
    with subprocess.Popen([sys.executable, "-c", _MAIN, "ui", "--json"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            said = json.loads(server.stdout.readline() or "{}")
            if "url" not in said:
                raise VouchError(f"vouchgraph ui did not start: {said.get('error', 'it said nothing')}")
            yield said["url"]
        finally:
            server.terminate()
