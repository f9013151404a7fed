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
from .terms import Array
from .wording import Signals, Wording

SHORTLIST = 100

# Doing well by any one of these puts a file on the shortlist.
_NOMINATING = (
    *("words_all", "words_title", "chunk_lead", "chunk_all", "dense_lead", "votes_all", "pair_votes_all"),
    *("file_lead", "symbol_lead", "path", "module", "frame_inner", "defines_best", "quotation", "repeat"),
    *("similar_lead", "similar_all", "profile_lead", "profile_votes_lead", "changes_with_tests"),
    *("changes_with_sources", "called_by_named", "called_by_tests", "changed_this_era"),
    *("votes_name_title", "votes_best_title", "fixed_alone", "cited", "proven_lead", "proven_chunk_lead"),
)


class Shortlist(NamedTuple):
    """`signals` has a row for each of `files`. `context` describes the issue and the project as a whole."""

    files: Array
    names: list[str]
    signals: Array
    kinds: Array
    context: Array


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
        return Precedents(self.corpus, self.query, self.wording, history, self._seeds)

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
        )
