"""Reading one jurisdiction: the imported acts, the bundled ones behind them, and the decisions."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from ....core.home import home
from ....core.results.cite import Holdings, Source
from ..jurisdictions import fold, jurisdiction
from ..records import Act, Life
from . import sql
from .edges import FILE, Edge, read_edges
from .layout import BUNDLED, ROW_BITS, read_manifest, serial_of

_BOOK_TABLES = {"acts": "acts", "lives": "lives", "provision_terms": "terms"}


class Store:
    """The store as it was when opened. Use it from one thread."""

    def __init__(self, db: sql.Connection, law: str, folder: Path, bundled: Path | None) -> None:
        self.db, self.law, self.folder = db, law, folder
        self.manifest = read_manifest(folder)
        self._bundled = bundled
        self._lives: dict[str, list[Life]] = {}
        self.imported = self._acts(self.table("acts")) if self.manifest.book else {}
        behind = self._acts(sql.parquet([bundled / "acts.parquet"])) if bundled else {}
        self.acts = behind | self.imported

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.db.execute(query).fetchall()

    def columns(self, query: str) -> dict[str, Any]:
        """A result as numpy arrays."""
        result: Any = self.db.execute(query)
        return result.fetchnumpy()  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]

    def table(self, name: str) -> str:
        """SQL for a table of the imported book, or of all segments. There must be a book, or a segment."""
        if name in _BOOK_TABLES:
            return sql.parquet([self.folder / str(self.manifest.book) / f"{_BOOK_TABLES[name]}.parquet"])
        return sql.parquet(self.folder / part.name / f"{name}.parquet" for part in self.manifest.segments)

    def edges(self, docs: Iterable[int]) -> dict[int, list[Edge]]:
        """What these decisions cite. The time does not grow with the store."""
        found, wanted = dict[int, list[Edge]](), defaultdict[int, list[int]](list)
        for doc in docs:
            found[doc] = []
            wanted[doc >> ROW_BITS].append(doc)
        for serial, group in wanted.items():
            segment = self.folder / self._segments[serial]
            if (older := segment / "edges.parquet").exists():
                query = f"SELECT doc, provision, year FROM {sql.parquet([older])}"
                for doc, node, year in self.rows(f"{query} WHERE doc IN ({', '.join(map(str, group))})"):
                    found[doc].append((node, year))
            else:
                places = (doc - (serial << ROW_BITS) for doc in group)
                found.update(zip(group, read_edges(segment / FILE, places), strict=True))
        return found

    @cached_property
    def _segments(self) -> dict[int, str]:
        return {serial_of(part.name): part.name for part in self.manifest.segments}

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name of every act, former ones too."""
        return frozenset(name for act in self.acts.values() for name in (act.name, *act.former_names))

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each act's key by its folded names, former ones too. A renamed act keeps its key."""
        return {fold(name): act.key for act in self.acts.values() for name in (*act.former_names, act.name)}

    def key(self, name: str) -> str:
        """The key of the act that has or had this name, whether or not the store holds it."""
        key = fold(name)
        return key if key in self.acts else self.keys.get(key, key)

    def fetch(self, keys: Iterable[str]) -> None:
        """Read the articles of several acts at once, so that `lives` need not."""
        wanted = {key for key in keys if key in self.acts and key not in self._lives}
        self._lives |= {key: [] for key in wanted}
        for life in self.read_lives(wanted, texts=False):
            self._lives[life.act].append(life)

    def lives(self, key: str) -> list[Life]:
        """An act's articles, in order, without their texts."""
        self.fetch([key])
        return self._lives.get(key, [])

    def read_lives(self, keys: set[str], *, texts: bool) -> list[Life]:
        columns = ", ".join(f'"{name}"' for name in Life._fields if texts or not name.startswith("text"))
        tables = [(self.table("lives"), keys & self.imported.keys())] if self.manifest.book else []
        if self._bundled:
            tables.append((sql.parquet([self._bundled / "lives.parquet"]), keys - self.imported.keys()))
        # Older books do not date their texts.
        dated = "(FROM {} UNION ALL BY NAME (SELECT NULL::DATE AS text_as_of WHERE false))" if texts else "{}"
        return [
            Life(*row)
            for table, wanted in tables
            if wanted
            for row in self.rows(
                f"SELECT {columns} FROM {dated.format(table)} WHERE act IN ({sql.literals(wanted)})"
            )
        ]

    @cached_property
    def as_of(self) -> date:
        """The day up to which most acts are known."""
        days = Counter(act.as_of for act in self.acts.values())
        return min(days.most_common(1)[0][0], date.today()) if days else date.today()

    @property
    def decisions(self) -> int:
        return sum(segment.decisions for segment in self.manifest.segments)

    @property
    def described(self) -> int:
        return sum(segment.described for segment in self.manifest.segments)

    def holdings(self) -> Holdings:
        count = "SELECT count(DISTINCT (act, article)), count(DISTINCT (act, article)) FILTER (text NOT NULL)"
        parts = self.rows(f"{count} FROM {self.table('lives')}") if self.manifest.book else []
        if self._bundled:
            lives = sql.parquet([self._bundled / "lives.parquet"])
            parts += self.rows(
                f"{count} FROM {lives} WHERE act NOT IN ({sql.literals(['', *self.imported])})"
            )
        return Holdings(
            law=self.law,
            acts=len(self.acts),
            provisions=sum(row[0] for row in parts),
            texts=sum(row[1] for row in parts),
            decisions=self.decisions,
            edges=sum(segment.edges for segment in self.manifest.segments),
            as_of=self.as_of,
            sources=sources((act.source, act.as_of) for act in self.acts.values()),
        )

    def _acts(self, table: str) -> dict[str, Act]:
        acts = (Act(*row) for row in self.rows(f"FROM {table}"))
        return {act.key: act._replace(former_names=tuple(act.former_names)) for act in acts}


def sources(origins: Iterable[tuple[str, date]]) -> list[Source]:
    """Count the acts that come from each source."""
    return [Source(name=name, as_of=day, acts=n) for (name, day), n in Counter(origins).most_common()]


def store_folder(law: str) -> Path:
    jurisdiction(law)
    return home("law", law)


@contextmanager
def open_store(law: str, folder: Path | None = None, *, bundled: bool = True) -> Generator[Store]:
    """Open the user's store, or the one in `folder`. This takes no lock, and waits for no import."""
    jurisdiction(law)
    folder = folder or store_folder(law)
    with sql.connect(folder) as db:
        yield Store(db, law, folder, BUNDLED / law if bundled else None)
