"""The parts of the store's indexes that questions have needed so far, read once each."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numpy.typing import NDArray

from ..store import Store, sql

Row = tuple[Any, ...]


class Rows:
    """A table's rows by the value of one column."""

    def __init__(self, store: Store, table: str, key: str, columns: str) -> None:
        self._store, self._table, self._key, self._columns = store, table, key, columns
        self._rows: dict[Any, list[Row]] = defaultdict(list)
        self._whole = not store.decisions

    def of(self, keys: Iterable[Any]) -> dict[Any, list[Row]]:
        keys = list(keys)
        if not self._whole and (missing := {key for key in keys if key not in self._rows}):
            self._read(f"{self._key} IN ({sql.literals(missing)})")
        return {key: self._rows[key] for key in keys}

    def preload(self) -> None:
        if not self._whole:
            self._rows.clear()
            self._read("true")
            self._whole = True

    def _read(self, condition: str) -> None:
        table = self._store.table(self._table)
        for row in self._store.rows(f"SELECT {self._key}, {self._columns} FROM {table} WHERE {condition}"):
            self._rows[row[0]].append(row[1:])


class Matches(NamedTuple):
    """Documents, each with its share of the most that any could score, and the number of terms it has."""

    docs: NDArray[np.int64]
    shares: NDArray[np.float64]
    terms: NDArray[np.int64]

    def best(self, limit: int) -> dict[int, float]:
        places = np.flatnonzero(self.shares >= np.sort(self.shares)[-limit:].min(initial=np.inf))
        places = places[np.argsort(-self.shares[places], kind="stable")[:limit]]
        return dict(zip(self.docs[places].tolist(), self.shares[places].tolist(), strict=True))


class _Posting(NamedTuple):
    df: int
    docs: NDArray[np.int64]
    weights: NDArray[np.uint8]


class Postings:
    """BM25 over one index. `sizes` gives the number of documents in each of its fields."""

    def __init__(self, store: Store, table: str, sizes: dict[str, int]) -> None:
        self._store, self._table, self._sizes = store, table, sizes
        self._read: set[str] = set()
        self._postings: dict[tuple[str, str], list[_Posting]] = defaultdict(list)

    def fetch(self, terms: Iterable[str]) -> None:
        if not any(self._sizes.values()) or not (missing := set(terms) - self._read):
            return
        db, table = self._store.db, self._store.table(self._table)
        db.execute(
            f"CREATE OR REPLACE TEMP TABLE found AS FROM {table} WHERE term IN ({sql.literals(missing)})"
        )
        hits = self._store.columns("SELECT unnest(hits, recursive := true) FROM found")
        start = 0
        for field, term, df, count in self._store.rows("SELECT field, term, df, len(hits) FROM found"):
            docs, weights = (np.asarray(hits[name][start : start + count]) for name in ("doc", "weight"))
            self._postings[field, term].append(_Posting(df, docs, weights))
            start += count
        self._read |= missing

    def match(self, field: str, terms: dict[str, int]) -> Matches:
        self.fetch(terms)
        size, most = self._sizes[field], 1e-9
        docs, scores = [np.zeros(0, np.int64)], [np.zeros(0)]
        for term, count in terms.items():
            postings = self._postings.get((field, term), ())
            if 0 < (df := sum(posting.df for posting in postings)) <= 20 + 0.3 * size:
                stress = np.log(1 + size / (1 + df)) ** 1.5 * (1 + np.log(count))
                most += 255 * stress
                docs += [posting.docs for posting in postings]
                scores += [posting.weights * stress for posting in postings]
        found, places, counts = np.unique(np.concatenate(docs), return_inverse=True, return_counts=True)
        return Matches(found, np.bincount(places, np.concatenate(scores), len(found)) / most, counts)


class Book:
    """The imported articles as columns, with a row for each life, act by act."""

    def __init__(self, store: Store) -> None:
        days = "coalesce({} - DATE '0001-01-01' + 1, {})".format
        query = f"""
            SELECT act, article, text NOT NULL AS has_text, coalesce(length(title), 0) AS title_length,
                   {days("not_before", 0)} AS first, {days("ended", date.max.toordinal())} AS ended
            FROM {store.table("lives")} ORDER BY doc"""
        columns = store.columns(query)
        self.acts: list[str] = columns["act"].tolist()
        self.articles: list[str] = columns["article"].tolist()
        self.has_text: NDArray[np.bool_] = columns["has_text"]
        self.title_length: NDArray[np.int64] = columns["title_length"]
        self._first, self._ended = columns["first"], columns["ended"]
        starts = [0, *(np.flatnonzero(columns["act"][1:] != columns["act"][:-1]) + 1).tolist()]
        ends = [*starts[1:], len(self.acts)]
        self.spans = {self.acts[a]: slice(a, b) for a, b in zip(starts, ends, strict=True) if a < b}
        self._rows: dict[str, dict[str, list[int]]] = {}

    def may_stand(self, day: date) -> NDArray[np.bool_]:
        return (self._first <= day.toordinal()) & (day.toordinal() < self._ended)

    def rows(self, act: str) -> dict[str, list[int]]:
        if act not in self._rows:
            rows, span = defaultdict[str, list[int]](list), self.spans.get(act, slice(0, 0))
            for row in range(span.start, span.stop):
                rows[self.articles[row]].append(row)
            self._rows[act] = dict(rows)
        return self._rows[act]


class Index:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.counts = Rows(store, "counts", "provision", "year, n")
        self.pairs = Rows(store, "pairs", "provision", "partner, year, n")
        names = store.decisions - store.described
        self.decisions = Postings(store, "terms", {"gist": store.described, "name": names})
        self.book = Book(store) if store.manifest.book else None
        size = len(self.book.acts) if self.book else 0
        self.provisions = Postings(store, "provision_terms", {"body": size, "title": size})
        store.db.execute(sql.TERMS)

    @cached_property
    def act_counts(self) -> dict[str, int]:
        store = self._store
        query = "SELECT act, sum(n) FROM {} GROUP BY act"
        return dict(store.rows(query.format(store.table("counts")))) if store.decisions else {}

    def terms(self, texts: list[str]) -> list[list[str]]:
        listed = sql.literals(text.encode(errors="replace").decode() for text in texts)
        return [
            terms for (terms,) in self._store.rows(f"SELECT terms(t) FROM unnest([{listed}]) AS texts(t)")
        ]

    def preload(self, questions: list[str]) -> None:
        """Read at once all that these questions can need, from a store that fits in memory."""
        terms = {term for terms in self.terms(["", *questions]) for term in terms}
        for postings in (self.decisions, self.provisions):
            postings.fetch(terms)
        for rows in (self.counts, self.pairs):
            rows.preload()


_INDEXES = WeakKeyDictionary[Store, Index]()


def index_of(store: Store) -> Index:
    if store not in _INDEXES:
        _INDEXES[store] = Index(proxy(store))
    return _INDEXES[store]
