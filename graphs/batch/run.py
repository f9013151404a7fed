"""Running a batch: hands out the unfinished items, and gathers what comes of them."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import takewhile
from pathlib import Path

from ...core.errors import BatchCapError, ProviderError, UsageError, VouchError
from ...core.home import home
from ...core.results.batch import BatchItem, BatchResult
from ...core.settings import Settings, load_settings
from ...core.workers import LOST, spread
from ..pool import open_batch
from ..store import UNFINISHED, Session
from .identity import Projects, batch_id, sessions_of
from .items import Item, read_items
from .tally import Tally, check_output, standing
from .variables import Variables
from .work import Failure, Plan, run_item

JOBS = 4
# After this many items in a row, the provider is taken to be down.
_PROVIDER_FAILURES = 5


def run_batch(
    file: Path,
    *,
    output: Path | None = None,
    repo: Path = Path(),
    repos: Path | None = None,
    name: str = "",
    jobs: int | None = None,
    ray: str | None = None,
    requests_per_minute: float | None = None,
    progress: Callable[[str], None] = lambda _: None,
    **flags: object,
) -> BatchResult:
    """Run each item of `file` that has no result yet. `flags` are settings; the caps are for the whole batch.

    The same file with the same settings and `name` is the same batch, which goes on where it stopped.
    """
    items, refused = read_items(file)
    plan, settings = _plan(file, items, repo, repos, name, requests_per_minute, flags)
    model, embedded = _model(settings, progress)
    if output:
        check_output(output, plan.batch)
    output = output.resolve() if output else home("batches", plan.batch) / "predictions.jsonl"
    pending = [
        BatchItem(id=item.id or str(line), line=line, status="pending") for line, item in items.items()
    ]
    tally, lines = Tally(plan.batch, pending, refused, model, output), sessions_of(plan, items)
    projects = Projects(plan, {file.resolve(), output})
    left: dict[Session, Item] = {}
    for session, line in lines.items():
        begun = session.exists() and tally.record(line, session, stale=projects.changed(session, items[line]))
        if not begun or begun.status in UNFINISHED:
            left[session] = items[line]
    tally.write(UsageError)
    earlier = len(items) - len(left)
    progress(f"{len(items)} items on {model}" + (f"; {earlier} were finished earlier" if earlier else ""))
    for item in refused:
        progress(f"line {item.line} is refused: {item.reason}")

    stop = _Stop()
    if left:
        open_batch(plan.batch)
        results = spread(
            partial(run_item, plan),
            takewhile(lambda _: not stop.reason, left.items()),
            jobs=jobs or (None if ray else 1 if embedded else JOBS),
            ray=ray,
            ordered=False,
            lost=lambda order: (order[0], Failure(LOST, VouchError)),
        )
        try:
            with closing(results):
                for done, (session, failure) in enumerate(results, earlier + 1):
                    item = tally.record(lines[session], session, failure and failure.reason)
                    why = "" if item.verdict == "verified" else f": {item.reason.partition(chr(10))[0][:160]}"
                    progress(f"[{done}/{len(items)}] {item.id} {standing(item)}{why}")
                    stop.consider(failure)
                    tally.write_now_and_then()
        finally:
            tally.write()
    counts = tally.counts()
    return BatchResult(
        batch=plan.batch,
        items=list(tally.items.values()),
        counts=counts,
        earlier=earlier,
        usage=tally.usage(),
        predictions=str(output),
        stopped=stop.reason,
        exit_code=3 if stop.outside else 0 if counts.keys() == {"verified"} else 1,
    )


class _Stop:
    """Whether to hand out no more items, and whether something outside broke."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self.outside = False
        self._in_a_row = 0

    def consider(self, failure: Failure | None) -> None:
        self._in_a_row = self._in_a_row + 1 if failure and failure.kind is ProviderError else 0
        if failure:
            self.outside |= failure.kind.exit_code == 3
            if failure.kind is BatchCapError or self._in_a_row == _PROVIDER_FAILURES:
                self.reason = self.reason or failure.reason


def _plan(
    file: Path,
    items: dict[int, Item],
    repo: Path,
    repos: Path | None,
    name: str,
    rate: float | None,
    flags: dict[str, object],
) -> tuple[Plan, Settings]:
    flags = {flag: value for flag, value in flags.items() if value is not None}
    settings = load_settings(None, **flags)
    if settings.python and os.sep in settings.python:
        flags["python"] = os.path.abspath(os.path.expanduser(settings.python))
    if rate is not None and not rate >= 0.01:
        raise UsageError("--requests-per-minute must be at least 0.01")
    folder = Path.cwd() if str(file) == "-" else file.resolve().parent
    batch, variables = batch_id(file, items, name, settings), Variables.needed(settings)
    return Plan(batch, folder, repo.resolve(), repos and repos.resolve(), flags, rate, variables), settings


def _model(settings: Settings, progress: Callable[[str], None]) -> tuple[str, bool]:
    """A missing key or price is told once, here, and not by every item."""
    from ...agents.models import EMBEDDED_NOTE, MemoryJournal, open_model

    model = open_model(settings, MemoryJournal(), lambda _: None)
    if not settings.model:
        progress(EMBEDDED_NOTE)
    return model.name, model.embedded
