"""Signals from shared words: with a file, its best function, its path and its definitions."""

import numpy as np

from .corpus import Corpus
from .document import Field
from .postings import Hits, Postings, highest, idf, saturate, total
from .query import Query
from .terms import Array, among, distinct

Signals = dict[str, Array]


def find_field(postings: Postings, terms: Array, field: int = 0) -> Hits:
    """Find distinct `terms`, in any order, in one field."""
    salted = terms.astype("<u4") ^ np.uint32(field)
    order = np.argsort(salted)
    hits = postings.find(salted[order])
    return hits._replace(term=order[hits.term])


class Wording:
    """`signals` score every file, and `chunks` every chunk. `hits` are the words shared with the issue."""

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus, self._query = corpus, query
        self.signals: Signals = {}
        self.chunks: Signals = {}
        used = np.flatnonzero(query.weights["all"])
        hits = corpus.body.find(query.terms[used])
        hits = hits._replace(term=used[hits.term])
        self.hits = hits.by_owner()
        count = len(query.terms)
        self.in_sources = total(self.hits.term, corpus.is_source[self.hits.owner], count)
        # Translations and tests would otherwise decide which words count as common.
        everywhere = idf(total(self.hits.term, None, count), corpus.size)
        self.idf: Array = (
            everywhere + np.minimum(everywhere + 1, idf(self.in_sources, corpus.is_source.sum()))
        ) / 2
        self._files()
        self._chunks(hits)
        self._heads()
        self._phrases()

    def weighed(self, weights: Array) -> tuple[Array, Array]:
        """Score each file, and its best chunk, with these weights on the issue's terms."""
        corpus, (term, chunk, strength) = self._corpus, self._chunk_hits
        chunks = total(chunk, strength * weights[term], len(corpus.chunk_lengths))
        return (
            total(self.hits.owner, self._file_strength * weights[self.hits.term], corpus.size),
            np.maximum.reduceat(chunks, corpus.chunk_offsets[:-1]),
        )

    def _files(self) -> None:
        corpus, hits = self._corpus, self.hits
        typical = corpus.lengths[corpus.is_source] if corpus.is_source.any() else corpus.lengths
        relative = corpus.lengths[hits.owner] / max(1, typical.mean())
        rarity = self.idf[hits.term]
        strength = saturate(hits.times, relative) * rarity
        weights = {view: weight[hits.term] for view, weight in self._query.weights.items()}
        for view, weight in weights.items():
            self.signals[f"words_{view}"] = total(hits.owner, strength * weight, corpus.size)
        # A word's vote is split among the files that use it, by how much they use it.
        spread = total(hits.term, np.sqrt(hits.times) * corpus.is_source[hits.owner], len(self.idf))
        vote = np.sqrt(hits.times) / (
            spread[hits.term] + np.sqrt(hits.times) * ~corpus.is_source[hits.owner] + 1
        )
        dense = saturate(hits.times, relative, k1=6, b=0.5) * rarity
        self._file_strength = saturate(hits.times, relative, k1=2.5, b=0.6)
        whole = self._query.terms[hits.term] & 1
        for name, values in {
            "votes_all": vote * weights["all"],
            "votes_title": vote * weights["title"],
            "votes_prose": vote * weights["prose"],
            "dense_lead": dense * weights["lead"],
            "dense_title": dense * weights["title"],
            "identifiers": strength * whole * weights["all"],
            "covers_title": rarity * weights["title"],
        }.items():
            self.signals[name] = total(hits.owner, values, corpus.size)
        # One word that is nearly a file's own can say more than many common ones.
        for view in ("title", "lead"):
            self.signals[f"votes_best_{view}"] = highest(hits.owner, vote * weights[view], corpus.size)

    def _chunks(self, hits: Hits) -> None:
        corpus = self._corpus
        chunk, count = corpus.chunk_offsets[hits.owner] + hits.chunk, len(corpus.chunk_lengths)
        rarity = (idf(total(hits.term, None, len(self.idf)), count) + self.idf) / 2
        strength = saturate(hits.times, corpus.chunk_lengths[chunk] / 120, b=0.6)
        self._chunk_hits = hits.term, chunk, strength
        for view, weight in self._query.weights.items():
            scores = self.chunks[view] = total(chunk, strength * (rarity * weight)[hits.term], count)
            self.signals[f"chunk_{view}"] = np.maximum.reduceat(scores, corpus.chunk_offsets[:-1])
        mass = np.add.reduceat(np.square(np.square(self.chunks["lead"])), corpus.chunk_offsets[:-1])
        self.signals["chunk_mass"] = mass**0.25

    def _heads(self) -> None:
        corpus, query = self._corpus, self._query
        fields = {"file": Field.FILE_WORD, "folder": Field.FOLDER_WORD, "symbol": Field.SYMBOL_WORD}
        for name, field in fields.items():
            found = find_field(corpus.heads, query.terms, field)
            hits = found.by_owner()
            rarity = idf(
                total(hits.term, corpus.is_source[hits.owner], len(query.terms)), corpus.is_source.sum()
            )
            size = corpus.symbol_counts / 30 if name == "symbol" else corpus.field_sizes[field] / 2
            strength = saturate(hits.times, size[hits.owner], b=0.6) * (rarity + self.idf)[hits.term]
            for view in ("title", "lead", "all"):
                weight = query.weights[view][hits.term]
                self.signals[f"{name}_{view}"] = total(hits.owner, strength * weight, corpus.size)
            if name == "file":
                self._file_names(hits)
            if name == "symbol":
                chunk = corpus.chunk_offsets[found.owner] + found.chunk
                weight = (rarity * query.weights["lead"])[found.term]
                self.chunks["name"] = total(chunk, weight, len(corpus.chunk_lengths))
                self.signals["best_symbol"] = np.maximum.reduceat(
                    self.chunks["name"], corpus.chunk_offsets[:-1]
                )

    def _file_names(self, hits: Hits) -> None:
        """A word that is a file's whole name counts by how seldom it is anything else."""
        corpus, query = self._corpus, self._query
        entire = (query.terms[hits.term] & 1 == 1) | (corpus.field_sizes[Field.FILE_WORD][hits.owner] == 1)
        namesakes = total(hits.term, entire & corpus.is_source[hits.owner], len(query.terms))
        spellings = self.in_sources + self.in_sources[np.searchsorted(query.terms, query.terms ^ 1)]
        vote = entire / np.sqrt(np.maximum(1, namesakes) * (1 + spellings / 4))[hits.term]
        for view in ("title", "lead"):
            weight = np.minimum(query.weights[view][hits.term] * 2, 1)
            self.signals[f"votes_name_{view}"] = highest(hits.owner, vote * weight, corpus.size)

    def _phrases(self) -> None:
        corpus, query = self._corpus, self._query
        wanted = distinct(query.phrase)[0]
        hits = corpus.pairs.find(wanted)
        rarity = idf(total(hits.term, None, len(wanted)), corpus.size)
        vote = 1 / (
            total(hits.term, corpus.is_source[hits.owner], len(wanted))[hits.term]
            + ~corpus.is_source[hits.owner]
        )
        damping = np.sqrt(0.5 + corpus.lengths / 3000)
        for view, phrase in {"all": wanted, "title": query.title_phrase, "prose": query.prose_phrase}.items():
            inside = among(wanted, phrase)[hits.term]
            self.signals[f"pairs_{view}"] = (
                total(hits.owner, rarity[hits.term] * inside, corpus.size) / damping
            )
            self.signals[f"pair_votes_{view}"] = total(hits.owner, vote * inside, corpus.size)
        # The pairs in their order, against the files that share the most: a long run is a quotation.
        shared = total(hits.owner, vote, corpus.size)
        files = np.sort(np.argsort(-shared, kind="stable")[:200])
        row = np.full(corpus.size, len(files))
        row[files] = np.arange(len(files))
        has = np.zeros((len(files) + 1, len(wanted)), bool)
        has[row[hits.owner], hits.term] = True
        order = np.searchsorted(wanted, query.phrase)
        along = has[:-1, order]
        sums = np.cumsum(along * rarity[order].astype(np.float32), axis=1)
        runs = sums - np.maximum.accumulate(np.where(along, 0, sums), axis=1)
        self.signals["quotation"] = highest(files, runs.max(axis=1, initial=0), corpus.size)
