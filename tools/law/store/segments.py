"""Writing decisions, in segments of bounded size, so that memory does not grow with an import.

An import rewrites only the segments whose decisions it changes, and those that are still small.
"""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from . import sql
from .indexes import index_segment
from .layout import ROW_BITS, Manifest, serial_of

COLUMNS = {
    "id": "VARCHAR",
    "date": "DATE",
    "court": "VARCHAR",
    "name": "VARCHAR",
    "numbers": "VARCHAR[]",
    "cites": "VARCHAR[]",
    "gist": "VARCHAR",
    "text": "VARCHAR",
    "digest": "VARCHAR",
}
SEGMENT = 250_000
_SMALL = 20_000
_FIELDS = ", ".join(COLUMNS)
# The same decision often comes twice, from an index and in full. The fuller record wins in either order.
_FULLNESS = "((text NOT NULL)::INT * 4 + (gist NOT NULL)::INT * 2 + (date NOT NULL)::INT)"


class SegmentWriter:
    """Takes decisions a batch at a time; `finish` then enters them in `manifest`."""

    def __init__(self, db: sql.Connection, folder: Path, staging: Path, manifest: Manifest) -> None:
        self._db, self._folder, self._staging, self._manifest = db, folder, staging, manifest
        self._new: dict[Path, int] = {}

    def add(self, table: str) -> None:
        """Take up to `SEGMENT` rows of `COLUMNS`. A later row gets a higher `doc`."""
        target = self._staging / self._manifest.new_name("decisions")
        doc = f"{(serial_of(target.name) << ROW_BITS) - 1}::BIGINT + row_number() OVER () AS doc"
        query = f"SELECT {doc}, {_FIELDS} FROM {table}"
        self._new[target] = sql.save(self._db, query, target / "decisions.parquet", group=2048)

    def finish(self, progress: Callable[[str], None]) -> int:
        """Return how many of the decisions were new or changed."""
        if not self._new:
            return 0
        held = {self._folder / part.name: part.decisions for part in self._manifest.segments}
        progress("looking for decisions that came twice")
        lost = self._outdone(held)
        kept = {path: size - lost.get(serial_of(path.name), 0) for path, size in (held | self._new).items()}
        if not (added := sum(kept[path] for path in self._new)):
            return 0
        loose = {path: size for path, size in kept.items() if size < _SMALL or serial_of(path.name) in lost}
        for group in _groups(loose):
            if len(group) > 1 or serial_of(group[0].name) in lost:
                self._join(group, sum(kept[path] for path in group))
        for count, target in enumerate(self._new, 1):
            progress(f"indexing decisions: segment {count:,} of {len(self._new):,}")
            self._manifest.segments.append(index_segment(self._db, target))
        return added

    def _outdone(self, held: dict[Path, int]) -> dict[int, int]:
        """List in `outdone` each record that yields to another of its id, and count them by segment."""
        new = _decisions(self._new)
        twice = f"SELECT hash(id) AS key FROM {new} GROUP BY key HAVING count(*) > 1"
        twice += (
            f" UNION SELECT hash(id) FROM {_decisions(held)} old SEMI JOIN {new} fresh USING (id)"
            if held
            else ""
        )
        self._db.execute(f"CREATE TABLE twice AS {twice}; CREATE TABLE outdone (doc BIGINT)")
        if sql.count(self._db, "twice"):
            first_new = min(serial_of(path.name) for path in self._new) << ROW_BITS
            self._db.execute(f"""
                CREATE TABLE rivals AS SELECT id, doc, digest, {_FULLNESS} AS fullness
                FROM {_decisions(held | self._new)} SEMI JOIN twice ON hash(id) = key;
                INSERT INTO outdone
                WITH best AS (
                    SELECT id, max({{'fullness': fullness, 'doc': doc, 'digest': digest}}) AS record
                    FROM rivals WHERE doc >= {first_new} GROUP BY id),
                winners AS (
                    SELECT if(old.digest = record.digest OR old.fullness > record.fullness,
                              old.doc, record.doc) AS doc
                    FROM best LEFT JOIN (FROM rivals WHERE doc < {first_new}) old USING (id))
                SELECT doc FROM rivals SEMI JOIN best USING (id) ANTI JOIN winners USING (doc)
                ORDER BY doc""")
        return dict(
            self._db.execute(f"SELECT doc >> {ROW_BITS}, count(*) FROM outdone GROUP BY 1").fetchall()
        )

    def _join(self, group: list[Path], size: int) -> None:
        """Replace segments by one that has what is left of them."""
        if size:
            serials = ", ".join(str(serial_of(path.name)) for path in group)
            gone = f"SELECT doc FROM outdone WHERE doc >> {ROW_BITS} IN ({serials})"
            self.add(f"{_decisions(group)} WHERE doc NOT IN ({gone})")
        names = {path.name for path in group}
        self._manifest.segments = [part for part in self._manifest.segments if part.name not in names]
        for path in self._new.keys() & group:
            del self._new[path]
            shutil.rmtree(path)


def _decisions(segments: Iterable[Path]) -> str:
    return sql.parquet(path / "decisions.parquet" for path in segments)


def _groups(sizes: dict[Path, int]) -> list[list[Path]]:
    """Runs of segments that fit in one."""
    groups, room = list[list[Path]](), -1
    for path, size in sizes.items():
        if size > room:
            groups.append([])
            room = SEGMENT
        groups[-1].append(path)
        room -= size
    return groups
