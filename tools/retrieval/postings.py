"""Term lists laid end to end. One pass finds a query's terms, so there is no inverted index to keep fresh."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from .terms import Array, distinct

MAX_CHUNKS = 2**16


def pack(terms: Array, chunks: Array | int = 0) -> bytes:
    """Return one owner's list: each distinct term and chunk with its count, in 8 bytes, sorted."""
    entries, counts = distinct(terms.astype("<u8") << 32 | np.asarray(chunks, "<u8") << 16)
    return (entries | np.minimum(counts, 0xFFFF).astype("<u8")).tobytes()


class Hits(NamedTuple):
    """Parallel arrays, in the owners' order. `term` is a place in the list of terms that was asked for."""

    term: Array
    owner: Array
    chunk: Array
    times: Array

    def by_owner(self) -> "Hits":
        """Add up each owner's chunks."""
        first = np.ones(len(self.term), bool)
        first[1:] = (self.term[1:] != self.term[:-1]) | (self.owner[1:] != self.owner[:-1])
        at = np.flatnonzero(first)
        return Hits(self.term[at], self.owner[at], self.chunk[at], np.add.reduceat(self.times, at))


class Postings:
    """Rows of 32-bit numbers whose last is a term: `width` is 2 for packed lists, and 1 for bare terms."""

    def __init__(self, data: bytes, offsets: Array, width: int = 2) -> None:
        self.rows = np.frombuffer(data, "<u4").reshape(-1, width)
        self.offsets = offsets

    @classmethod
    def join(cls, lists: Sequence[bytes], width: int = 2) -> Self:
        return cls(b"".join(lists), offsets_of([len(one) // (4 * width) for one in lists]), width)

    def of(self, owner: int) -> tuple[Array, Array]:
        """Return one owner's terms, and the chunk of each."""
        rows = self.rows[self.offsets[owner] : self.offsets[owner + 1]]
        return rows[:, -1], rows[:, 0] >> 16

    def every(self) -> Hits:
        """Return all rows, each with its term itself."""
        rest = self.rows[:, 0].astype(int)
        return Hits(self.rows[:, -1], owners(self.offsets), rest >> 16, rest & 0xFFFF)

    def find(self, terms: Array) -> Hits:
        """Return every occurrence of `terms`, which are sorted and distinct."""
        # A table on the terms' upper halves lets few rows through to the exact comparison.
        table = np.zeros(2**16, bool)
        table[terms >> 16] = True
        upper = self.rows.view("<u2")[:, -1]
        step = 2**16
        blocks = [np.flatnonzero(table.take(upper[at : at + step])) + at for at in range(0, len(upper), step)]
        at = np.concatenate([np.zeros(0, int), *blocks])
        found = self.rows[:, -1][at]
        # A second table, on the lower halves, places nearly all of them without a search.
        places = np.zeros(2**16, int)
        places[terms & 0xFFFF] = np.arange(len(terms))
        term = places.take(found.view("<u2")[::2])
        exact = terms.take(term) == found
        unsure = np.flatnonzero(~exact)
        term[unsure] = np.minimum(np.searchsorted(terms, found[unsure]), len(terms) - 1)
        exact[unsure] = terms[term[unsure]] == found[unsure]
        at = at[exact]
        rest = self.rows[:, 0][at].astype(int)
        return Hits(term[exact], owners(np.searchsorted(at, self.offsets)), rest >> 16, rest & 0xFFFF)


def offsets_of(sizes: Sequence[int] | Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes, dtype=int)])


def owners(offsets: Array) -> Array:
    """Return, for each row, the number of the list that it lies in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def total(groups: Array, values: Array | None, size: int) -> Array:
    """Sum `values`, or count, by group."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def highest(groups: Array, values: Array, size: int) -> Array:
    """Return the largest of each group's values, and 0 for an empty group."""
    result = np.zeros(size)
    np.maximum.at(result, groups, values)
    return result


def best(scores: Array, count: int) -> Array:
    """Return the places of up to `count` positive scores, highest first. The earlier wins a tie."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        positive = scores[places]
        places = places[positive >= np.partition(positive, -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")][:count]


def idf(frequency: Array, size: int) -> Array:
    """Lucene's form, which stays positive in a project of two files."""
    return np.log1p((size - frequency + 0.5) / (frequency + 0.5))


def saturate(times: Array, relative_length: Array, k1: float = 1.2, b: float = 0.75) -> Array:
    """BM25's weight of a term that occurs `times` in a text."""
    return times * (k1 + 1) / (times + k1 * (1 - b + b * relative_length))
