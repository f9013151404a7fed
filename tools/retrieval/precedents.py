"""Signals from history: what similar changes touched, what changes often, and what changes together."""

import numpy as np

from .corpus import Corpus
from .history import History
from .postings import best, highest, idf, offsets_of, saturate, total
from .query import Query
from .terms import Array, among, numbered
from .wording import Signals, Wording


class Precedents:
    """`signals` score every file, and `similarity` every change."""

    def __init__(
        self, corpus: Corpus, query: Query, wording: Wording, history: History, seeds: Signals
    ) -> None:
        self._corpus, self._query, self._history = corpus, query, history
        self._wording = wording
        self.signals: Signals = {}
        used = np.flatnonzero(query.weights["all"])
        hits = history.terms.find(query.terms[used])
        self._hits = hits._replace(term=used[hits.term])
        self._idf = idf(total(self._hits.term, None, len(query.terms)), history.size)
        # Counted in changes, so that a quiet project's past does not fade sooner than a busy one's.
        self._age = np.maximum(0, np.arange(history.size) - history.fix_count)
        self.similarity = self._neighbours()
        self._profiles()
        near_tests = history.to_changes(seeds["tests"]) * history.share * (0.1 + self.similarity) ** 2
        self.signals["similar_with_tests"] = np.sqrt(history.to_files(near_tests) * corpus.is_source)
        self._activity()
        self.cited = self._cited()
        self.signals["cited"] = highest(
            history.file, (self.cited * np.sqrt(history.share))[history.change], corpus.size
        )
        for name, weights in seeds.items():
            self.signals[f"changes_with_{name}"] = self._changes_with(weights)

    def _neighbours(self) -> Array:
        corpus, history, hits = self._corpus, self._history, self._hits
        relative = history.lengths / (25 + 125 * (np.arange(history.size) < history.fix_count))
        strength = saturate(hits.times, relative[hits.owner]) * self._idf[hits.term]
        strength *= history.breadth[hits.owner] > 0
        similarity: Signals = {}
        for view in ("title", "lead", "all"):
            scores = total(hits.owner, strength * self._query.weights[view][hits.term], history.size)
            similarity[view] = scores = scores / (scores.max(initial=0) or 1)
            near = np.zeros(history.size)
            top = best(scores, 100)
            near[top] = scores[top] ** 4 * history.share[top]
            self.signals[f"similar_{view}"] = np.sqrt(history.to_files(near))
            if view == "lead":
                self.signals["similar_recent"] = np.sqrt(history.to_files(near / (1 + self._age / 300)))
                self.signals["similar_fix"] = np.sqrt(history.to_files(near * history.is_fix))
                self.signals["similar_rate"] = history.to_files(near) / (3 + history.to_files(history.share))
                by_folder = total(corpus.folders, history.to_files(near) * corpus.is_source, corpus.size)
                self.signals["similar_folder"] = np.sqrt(by_folder[corpus.folders])
        # Unlike the others, this is on a fixed scale: the share of the issue that one change's text has too.
        wanted = self._query.weights["lead"] * np.minimum(self._idf, np.log1p(history.size / 1.5))
        covered = total(hits.owner, wanted[hits.term], history.size) / (wanted.sum() or 1)
        self.signals["repeat"] = highest(
            history.file, (covered * np.sqrt(history.share))[history.change], corpus.size
        )
        return similarity["lead"] + similarity["all"]

    def _profiles(self) -> None:
        """Treat all the messages of a file's changes as one text."""
        corpus, history, hits = self._corpus, self._history, self._hits
        counts = history.breadth[hits.owner].astype(int)
        starts = offsets_of(counts)
        edge = np.repeat(history.offsets[hits.owner] - starts[:-1], counts) + np.arange(int(starts[-1]))
        weight = history.share / np.sqrt(1 + history.lengths / 25)
        cells, place = numbered(np.repeat(hits.term, counts) * corpus.size + history.file[edge])
        times = total(place, weight[history.change[edge]], len(cells))
        term, file = np.divmod(cells, corpus.size)
        length = history.to_files(weight)
        everywhere = total(term, times, len(self._idf))[term]
        # How much likelier the word makes the file, against the file's share of all changes.
        lift = np.log1p(times / (everywhere + 1) * length.sum() / (length[file] + 8))
        strength = saturate(times, length[file] / 15, k1=1) * self._idf[term]
        whole = (self._query.terms & 1) * np.sqrt(self._query.weights["lead"])
        self.signals["profile_identifiers"] = total(
            file, whole[term] * times / (everywhere + 0.5), corpus.size
        )
        for view in ("title", "lead"):
            wanted = self._query.weights[view][term]
            self.signals[f"profile_{view}"] = total(file, strength * wanted, corpus.size)
            self.signals[f"lift_{view}"] = total(file, lift * wanted * self._idf[term], corpus.size)
            vote = times / (everywhere + 2) * self._idf[term]
            self.signals[f"profile_votes_{view}"] = total(file, vote * wanted, corpus.size)
        self._proven(term, file, times, length)

    def _proven(self, term: Array, file: Array, times: Array, activity: Array) -> None:
        """Weigh a word by how often the changes that spoke of it went to a file that has it.

        This is the Robertson-Spärck Jones weight, with the project's past as the relevance judgements.
        """
        corpus, shared, count = self._corpus, self._wording.hits, len(self._idf)
        times = times * corpus.is_source[file]
        has = among(term * corpus.size + file, shared.term * corpus.size + shared.owner)
        activity = (activity + np.sqrt(corpus.lengths) / 30 + 0.01) * corpus.is_source
        by_chance = (total(shared.term, activity[shared.owner], count) + 1) / (activity.sum() + 2)
        seen = (total(term, times * has, count) + 1 + by_chance) / (total(term, times, count) + 2)
        proof = np.maximum(0, np.log(seen / (1 - seen) * (1 - by_chance) / by_chance))
        for view in ("title", "lead", "all"):
            self.signals[f"proven_{view}"], self.signals[f"proven_chunk_{view}"] = self._wording.weighed(
                proof * self._query.weights[view]
            )

    def _cited(self) -> Array:
        """Weigh the changes that the issue cites, by their id or by a ticket's number."""
        query, history, hits = self._query, self._history, self._hits
        numbers = among(query.terms, query.tickets)[hits.term] & (history.breadth[hits.owner] > 0)
        term = hits.term[numbers]
        cited = highest(
            hits.owner[numbers], 1 / np.sqrt(total(term, None, len(query.terms))[term]), history.size
        )
        if labels := tuple(f"commit {commit}" for commit in query.commits):
            cited[[label.startswith(labels) for label in history.labels]] = 1
        return cited

    def _activity(self) -> None:
        history = self._history
        for name, weights in {
            "changed": history.share,
            "changed_lately": history.share * np.exp(-self._age / 150),
            "changed_this_era": history.share * np.exp(-self._age / 1500),
            "fixed": history.share * history.is_fix,
            "fixed_alone": (history.source_breadth == 1) * (history.breadth > 1) * np.exp(-self._age / 4000),
        }.items():
            self.signals[name] = np.log1p(history.to_files(weights))

    def _changes_with(self, seeds: Array) -> Array:
        """Return the chance that a file changes, given that one of the weighted files does."""
        history = self._history
        weight = history.share / (1 + self._age / 3000)
        scaled = seeds / (1 + history.to_files(weight))
        others = history.to_changes(scaled)[history.change] - scaled[history.file]
        return np.sqrt(total(history.file, np.maximum(others, 0) * weight[history.change], len(seeds)))
