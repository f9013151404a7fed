"""From decisions to rows. Reading their citations is most of an import's work, so it is spread."""

import hashlib
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ...core.workers import spread
from .cases import case_key
from .extract import extract
from .jurisdictions import fold
from .records import Decision, provision
from .store import sql

_OPENING, _AROUND, _GIST = 2000, 300, 8000
# So few batches are done before workers would have started.
_AT_HOME = 3


@dataclass(frozen=True)
class Batch:
    """Decisions, and all that a worker must know: the acts' `names`, and their `keys` by folded name."""

    law: str
    names: frozenset[str]
    keys: dict[str, str]
    decisions: list[Decision]


def rows(batches: Iterator[Batch], jobs: int | None, ray: str | None) -> Generator[list[bytes]]:
    """Each batch's rows, in order. Workers touch no file, so a cluster needs no shared disk."""
    first = list(islice(batches, _AT_HOME + 1))
    if ray is None and (jobs == 1 or len(first) <= _AT_HOME):
        yield from map(_lines, chain(first, batches))
    else:
        yield from spread(_lines, chain(first, batches), jobs=jobs, ray=ray)


def _lines(batch: Batch) -> list[bytes]:
    return [sql.line(_row(batch, decision)) for decision in batch.decisions]


def _row(batch: Batch, decision: Decision) -> dict[str, object]:
    cites, text = decision.cites, decision.text or ""
    places: list[int] = []
    if cites is None:
        mentions = extract(decision.references or text, batch.law, batch.names)
        cited = [(m.act, m.article, m.start) for m in mentions if m.act and m.article and not m.implied]
        cites = [(act, article) for act, article, _ in cited]
        places = [] if decision.references else [start for _, _, start in cited]
    row: dict[str, object] = {
        "id": decision.id,
        "date": decision.date,
        "court": decision.court,
        "name": decision.name,
        "numbers": sorted({case_key(number) for number in decision.numbers}),
        "cites": sorted({provision(batch.keys.get(fold(act), fold(act)), article) for act, article in cites}),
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
