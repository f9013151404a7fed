"""Timing the pages in Chromium, on a full store of its own."""

import os
import tempfile
from collections.abc import Callable
from random import Random
from statistics import median
from typing import TYPE_CHECKING
from unittest.mock import patch

from ...core.errors import VouchError
from ...core.results.base import Record
from .browsing import chromium, served
from .filling import long_session, short_session

if TYPE_CHECKING:
    from playwright.sync_api import Page

# The second frame begins when the first one that has the whole page is drawn.
_TIMES = """async () => {
    await new Promise(requestAnimationFrame);
    const drawn = await new Promise((done) => requestAnimationFrame(() => done(performance.now())));
    const [visit] = performance.getEntriesByType("navigation");
    return [visit.responseEnd - visit.requestStart, drawn];
}"""


class Opening(Record):
    """Milliseconds from the start of navigation until the page is drawn, of which `server` is the wait."""

    page: str
    server: float
    first: float
    median: float
    slowest: float


class UiBenchmark(Record):
    sessions: int
    steps: int
    repeats: int
    browser: str
    pages: list[Opening]


def run(sessions: int, steps: int, repeats: int, progress: Callable[[str], None]) -> UiBenchmark:
    with (
        chromium() as browser,
        tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder,
        patch.dict(os.environ, VOUCHGRAPH_HOME=folder, VOUCHGRAPH_DATABASE=""),
    ):
        progress(f"storing {sessions:,} sessions, one of them with {steps:,} steps")
        random = Random(0)
        for _ in range(sessions - 1):
            short_session(random)
        long = long_session(random, steps).id
        pages = {
            "list": ("", "a.row"),
            "list, last page": (f"?page={sessions}", "a.row"),
            "list, searched": ("?q=cart+total", "#found"),
            "review pool": ("review", "#found"),
            "session": (f"sessions/{long}", ".matrix"),
            "session, timeline": (f"sessions/{long}#timeline", "summary.step"),
        }
        with served() as url:
            tab = browser.new_page(viewport={"width": 1360, "height": 900})
            timed = [_open(tab, name, url + path, shown, repeats) for name, (path, shown) in pages.items()]
        return UiBenchmark(
            sessions=sessions, steps=steps, repeats=repeats, browser=browser.version, pages=timed
        )


def _open(tab: "Page", name: str, url: str, shown: str, repeats: int) -> Opening:
    server: list[float] = []
    drawn: list[float] = []
    for _ in range(repeats):
        tab.goto("about:blank")
        tab.goto(url)
        waited, whole = tab.evaluate(_TIMES)
        server.append(waited)
        drawn.append(whole)
    if not tab.locator(shown).first.is_visible():
        raise VouchError(f"the page '{name}' did not open")
    return Opening(page=name, server=median(server), first=drawn[0], median=median(drawn), slowest=max(drawn))
