"""Every signal for one issue, and the shortlist of files that the ranker then puts in order."""

from typing import NamedTuple

import numpy as np

from .corpus import Corpus
from .history import History
from .links import leaders, link_signals
from .mentions import Mentions
from .postings import best
from .precedents import Precedents
from .query import Query
from .terms import Array, numbered
from .wording import Signals, Wording

SHORTLIST = 100

# Doing well by any one of these puts a file on the shortlist.
_NOMINATING = (
    *("words_all", "words_title", "chunk_lead", "chunk_all", "dense_lead", "votes_all", "pair_votes_all"),
    *("file_lead", "symbol_lead", "path", "module", "frame_inner", "defines_best", "quotation", "repeat"),
    *("similar_lead", "similar_all", "profile_lead", "profile_votes_lead", "changes_with_tests"),
    *("changes_with_sources", "called_by_named", "called_by_tests", "changed_this_era"),
    *("votes_name_title", "votes_best_title", "fixed_alone"),
)


class Shortlist(NamedTuple):
    """`signals` has a row for each of `files`, and `relations[r, a, b]` says how `b` follows from `a`."""

    files: Array
    names: list[str]
    signals: Array
    kinds: Array
    context: Array
    relations: Array


class Evidence:
    """What the files themselves say of an issue. `shortlist` adds what a history says."""

    def __init__(self, corpus: Corpus, issue: str) -> None:
        self.corpus = corpus
        self.query = Query(issue)
        self.wording = Wording(corpus, self.query)
        self.mentions = Mentions(corpus, self.query)
        self._seeds = leaders(corpus, self.wording, self.mentions)
        links = link_signals(corpus, self.wording, self.mentions, self._seeds)
        self.signals: Signals = self.wording.signals | self.mentions.signals | links

    def precedents(self, history: History) -> Precedents:
        return Precedents(self.corpus, self.query, history, self._seeds)

    def shortlist(self, history: History, precedents: Precedents, count: int = SHORTLIST) -> Shortlist:
        corpus, signals = self.corpus, self.signals | precedents.signals
        merit = 1e-6 * corpus.is_source
        for name in _NOMINATING:
            for among, weight in ((corpus.is_source, 1), (~corpus.is_source, 0.3)):
                top = best(signals[name] * among, 2 * count)
                merit[top] += weight / (3 + np.arange(len(top)))
        files = np.argsort(-merit, kind="stable")[:count]
        context = [
            np.log1p(self.query.length) / 5,
            np.log1p(history.in_use) / 8,
            np.log1p(corpus.is_source.sum()) / 6,
            signals["frame"].max(),
            signals["path"].max(),
        ]
        return Shortlist(
            files,
            list(signals),
            np.stack([values[files] for values in signals.values()], axis=1),
            corpus.kinds[files],
            np.array(context),
            _relations(corpus, history, files),
        )


def _relations(corpus: Corpus, history: History, files: Array) -> Array:
    """Changes with (both ways), imports, is imported by, shares a folder, and shares a name."""
    count = len(files)
    place = np.full(corpus.size, -1)
    place[files] = np.arange(count)
    listed = place[history.file] >= 0
    weights = np.sqrt(history.share)[history.change[listed]]
    together = _overlap(place[history.file[listed]], history.change[listed], weights, count)
    imports = np.zeros((count + 1, count + 1))
    imports[place[corpus.imports[0]], place[corpus.imports[1]]] = 1
    names = np.array([corpus.paths[file].rpartition("/")[2] for file in files])
    relations = [
        together / (together.diagonal()[:, None] + 2),
        together / (together.diagonal()[None, :] + 2),
        imports[:-1, :-1],
        imports[:-1, :-1].T,
        corpus.folders[files][:, None] == corpus.folders[files],
        (names[:, None] == names) & (names != "__init__.py"),
    ]
    return (np.stack(relations) * (1 - np.eye(count))).astype(np.float32)


def _overlap(rows: Array, columns: Array, values: Array, count: int) -> Array:
    """Return the products of a sparse matrix's rows."""
    used, column = numbered(columns)
    matrix = np.zeros((count, len(used)), np.float32)
    matrix[rows, column] = values
    return matrix @ matrix.T
