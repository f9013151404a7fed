"""`law import`: from files to a new state of the store, all at once or not at all."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.errors import UsageError, VouchError
from ...core.results.cite import ImportResult, Refusal
from .cases import case_key
from .extract import extract
from .formats import Item, Origin, read_paths
from .merge import merge
from .records import Card, Decision, Edition, History, provision
from .store import Store, open_store, sql
from .store.book import write_book
from .store.layout import publish
from .store.reader import store_folder
from .store.segments import COLUMNS, write_segments

Progress = Callable[[str], None]

_LISTED = 200
_OPENING, _AROUND, _GIST = 2000, 300, 8000


def import_paths(
    law: str, paths: list[Path], *, as_of: date | None = None, progress: Progress = lambda _: None
) -> ImportResult:
    """Import files and folders into the user's store. `as_of` is the day on which they were current."""
    if as_of and as_of > date.today():
        raise UsageError(f"--as-of {as_of} is in the future")
    with open_store(law) as store:
        origin = Origin(law, as_of, store.as_of)
    return import_items(law, read_paths(paths, origin, progress), progress=progress)


def import_items(
    law: str,
    items: Iterable[Item],
    *,
    folder: Path | None = None,
    bundled: bool = True,
    progress: Progress = lambda _: None,
) -> ImportResult:
    """Import what readers produced. Imports into one store take turns; readers are never held up."""
    folder = folder or store_folder(law)
    folder.mkdir(parents=True, exist_ok=True)
    lock, staging = FileLock(folder / "import.lock"), folder / "staging"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress("waiting for another import")
        lock.acquire()
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        with open_store(law, folder, bundled=bundled) as store, sql.connect(folder, staging / "work") as db:
            return _import(store, db, items, staging, progress)
    except OSError as error:
        raise VouchError(f"nothing was imported: {error}") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()


@dataclass
class _Tally:
    book: list[Card | History | Edition] = field(default_factory=list[Card | History | Edition])
    refused: list[Refusal] = field(default_factory=list[Refusal])
    skipped: list[str] = field(default_factory=list[str])
    refused_count: int = 0
    decisions: int = 0
    files: int = 0


def _import(
    store: Store, db: sql.Connection, items: Iterable[Item], staging: Path, progress: Progress
) -> ImportResult:
    tally, manifest = _Tally(), store.manifest
    sql.load(db, "incoming", COLUMNS, _decision_rows(store, items, tally, progress), staging)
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
    added = write_segments(db, store.folder, staging, manifest, progress)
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


def _decision_rows(
    store: Store, items: Iterable[Item], tally: _Tally, progress: Progress
) -> Iterator[dict[str, object]]:
    """Stream the decisions, which may not fit in memory, and set everything else aside."""
    names, unseen = store.names, set[str]()
    for item in items:
        if isinstance(item, Decision):
            if unseen:
                names, unseen = names | unseen, set[str]()
            tally.decisions += 1
            if tally.decisions % 10_000 == 0:
                progress(f"read {tally.decisions:,} decisions")
            yield _row(store, item, names)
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


def _row(store: Store, decision: Decision, names: frozenset[str]) -> dict[str, object]:
    cites, text = decision.cites, decision.text or ""
    places: list[int] = []
    if cites is None:
        mentions = extract(decision.references or text, store.law, names)
        cited = [(m.act, m.article, m.start) for m in mentions if m.act and m.article and not m.implied]
        cites = [(act, article) for act, article, _ in cited]
        places = [] if decision.references else [start for _, _, start in cited]
    row: dict[str, object] = {
        "id": decision.id,
        "date": decision.date,
        "court": decision.court,
        "name": decision.name,
        "numbers": sorted({case_key(number) for number in decision.numbers}),
        "cites": sorted({provision(store.key(act), article) for act, article in cites}),
        "gist": (decision.summary or _gist(text, places))[:_GIST] or None,
        "text": text or None,
    }
    return row | {"digest": hashlib.blake2b(repr(row).encode(), digest_size=12).hexdigest()}


def _gist(text: str, places: list[int]) -> str:
    """Stand in for a headnote: the opening, and the words around each citation."""
    pieces, reached = [text[:_OPENING]], _OPENING
    for place in places:
        pieces.append(text[max(reached, place - _AROUND) : place + _AROUND])
        reached = max(reached, place + _AROUND)
    return re.sub(r"\s+", " ", " ".join(pieces)).strip()
