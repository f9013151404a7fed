"""`law import`: from files to a new state of the store, all at once or not at all."""

import shutil
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, islice
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.errors import UsageError, VouchError
from ...core.results.cite import ImportResult, Refusal
from .formats import Item, Origin, read_paths
from .merge import merge
from .records import Card, Decision, Edition, History
from .rows import Batch, rows
from .store import Store, open_store, segments, sql
from .store.book import write_book
from .store.layout import publish
from .store.reader import store_folder

Progress = Callable[[str], None]

_LISTED = 200
# About a second of a worker's time. A decision without words counts as `_BARE` characters.
BATCH_CHARACTERS, _BARE = 2_000_000, 200


def import_paths(
    law: str,
    paths: list[Path],
    *,
    as_of: date | None = None,
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = lambda _: None,
) -> ImportResult:
    """Import files and folders into the user's store. `as_of` is the day on which they were current."""
    if as_of and as_of > date.today():
        raise UsageError(f"--as-of {as_of} is in the future")
    with open_store(law) as store:
        origin = Origin(law, as_of, store.as_of)
    return import_items(law, read_paths(paths, origin, progress), jobs=jobs, ray=ray, progress=progress)


def import_items(
    law: str,
    items: Iterable[Item],
    *,
    folder: Path | None = None,
    bundled: bool = True,
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = lambda _: None,
) -> ImportResult:
    """Import what readers produced, with `jobs` processes here or on the cluster at `ray`."""
    folder, tally = folder or store_folder(law), _Tally()
    with writing(law, folder, bundled=bundled, progress=progress) as (store, db, staging):
        writer = segments.SegmentWriter(db, folder, staging, store.manifest)
        with closing(rows(_batches(store, items, tally, progress), jobs, ray)) as done:
            lines = chain.from_iterable(done)
            for first in lines:
                part = chain([first], islice(lines, segments.SEGMENT - 1))
                with sql.as_table(part, segments.COLUMNS, staging / "incoming.jsonl") as table:
                    writer.add(table)
        return _finish(store, db, writer, tally, staging, progress)


@contextmanager
def writing(
    law: str, folder: Path, *, bundled: bool, progress: Progress
) -> Generator[tuple[Store, sql.Connection, Path]]:
    """The store, a database to work in, and a folder for new files. Writers take turns."""
    lock, staging = FileLock(folder / "import.lock"), folder / "staging"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            progress("waiting for another import")
            lock.acquire()
        try:
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            with open_store(law, folder, bundled=bundled) as store, sql.connect(folder, staging) as db:
                yield store, db, staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.release()
    except OSError as error:
        raise VouchError(f"nothing was imported: {error}") from error


@dataclass
class _Tally:
    book: list[Card | History | Edition] = field(default_factory=list[Card | History | Edition])
    refused: list[Refusal] = field(default_factory=list[Refusal])
    skipped: list[str] = field(default_factory=list[str])
    refused_count: int = 0
    decisions: int = 0
    files: int = 0


def _finish(
    store: Store,
    db: sql.Connection,
    writer: segments.SegmentWriter,
    tally: _Tally,
    staging: Path,
    progress: Progress,
) -> ImportResult:
    manifest = store.manifest
    if not tally.book and not tally.decisions:
        causes = [f"{r.where}: {r.reason}" for r in tally.refused[:5]] or [
            f"no file is in a format of --law {store.law}"
        ]
        raise UsageError("nothing to import; " + "; ".join(causes))
    acts, lives = merge(store, tally.book)
    if acts:
        progress(f"indexing {len(lives):,} provisions")
        earlier = store.folder / manifest.book if manifest.book else None
        name = manifest.new_name("book")
        if write_book(db, staging / name, acts, lives, earlier):
            manifest.book = name
    added = writer.finish(progress)
    publish(store.folder, staging, manifest)
    return ImportResult(
        law=store.law,
        files=tally.files,
        acts=len(acts),
        provisions=sum(len(item.lives) for item in tally.book if not isinstance(item, Card)),
        decisions=tally.decisions,
        new_decisions=added,
        refused_count=tally.refused_count,
        refused=tally.refused,
        skipped=tally.skipped,
    )


def _batches(store: Store, items: Iterable[Item], tally: _Tally, progress: Progress) -> Iterator[Batch]:
    """Stream the decisions, which may not fit in memory, and set everything else aside."""
    names, keys = store.names, store.keys | {key: key for key in store.acts}
    waiting, size, unseen = list[Decision](), 0, set[str]()
    for item in items:
        if isinstance(item, Decision):
            if waiting and (unseen or size >= BATCH_CHARACTERS):
                yield Batch(store.law, names, keys, waiting)
                waiting, size = [], 0
            if unseen:
                names, unseen = names | unseen, set[str]()
            waiting.append(item)
            size += _BARE + len(item.text or "") + len(item.summary or "")
            tally.decisions += 1
            if tally.decisions % 10_000 == 0:
                progress(f"read {tally.decisions:,} decisions")
        elif isinstance(item, Refusal):
            tally.refused_count += 1
            tally.refused += [item] if len(tally.refused) < _LISTED else []
        elif isinstance(item, tuple):
            path, understood = item
            tally.files += understood
            tally.skipped += [str(path)] if not understood and len(tally.skipped) < _LISTED else []
        else:
            tally.book.append(item)
            unseen |= {item.act.name} - names
    if waiting:
        yield Batch(store.law, names, keys, waiting)
