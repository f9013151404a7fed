"""PatchRecall as published: BM25 over the files, similar past issues, and their weighted sum."""

from importlib import import_module

import numpy as np

from . import embeddings
from .corpus import Corpus
from .history import History
from .postings import best, total
from .terms import Array, distinct, numbered, words

NEIGHBOURS = 10
# Embedding a whole log would take a CPU half an hour, so only the commits nearest in wording are embedded.
MAX_EMBEDDED_COMMITS = 200


def bm25(corpus: Corpus, issue: str) -> Array:
    """Return rank-bm25's Okapi score of each file, from the index's counts instead of the files' text."""
    query = words(issue)
    if not corpus.lengths.any():
        return np.zeros(corpus.size)
    terms, place = numbered(query)
    hits = corpus.body.find(terms).by_owner()
    counts: list[dict[int, int]] = [{} for _ in range(corpus.size)]
    for file, term, times in zip(
        hits.owner.tolist(), terms[hits.term].tolist(), hits.times.tolist(), strict=True
    ):
        counts[file][term] = times
    vocabulary, frequency = distinct(corpus.body.every().by_owner().term)
    model = import_module("rank_bm25").BM25Okapi([[0]])
    model.corpus_size, model.doc_freqs = corpus.size, counts
    model.doc_len, model.avgdl, model.idf = corpus.lengths, corpus.lengths.mean(), {}
    model._calc_idf(dict(zip(vocabulary.tolist(), frequency.tolist(), strict=True)))
    scores = np.zeros(corpus.size)
    repeats = total(place, None, len(terms))
    for term in distinct(hits.term)[0]:
        scores += repeats[term] * model.get_scores([int(terms[term])])
    return scores


def similarity(history: History, issue: str, wording: Array) -> Array:
    """Return each change's cosine with the issue. `wording` picks the commits; no stored fix is skipped."""
    usable = history.breadth > 0
    usable[: history.fix_count] = False
    commits = best((wording + 1e-9) * usable, MAX_EMBEDDED_COMMITS)
    chosen = np.concatenate([np.flatnonzero(history.breadth[: history.fix_count]), commits])
    cosines = np.zeros(history.size)
    if len(chosen):
        vectors = embeddings.embed([issue, *(history.texts[int(change)] for change in chosen)])
        cosines[chosen] = vectors[1:] @ vectors[0]
    return cosines


def nearest(cosines: Array) -> Array:
    """Keep the `NEIGHBOURS` highest. Summed by file, they give frequency weighted by similarity."""
    weights, top = np.zeros(len(cosines)), best(cosines, NEIGHBOURS)
    weights[top] = cosines[top]
    return weights


def hybrid(history: Array, codebase: Array, alpha: float) -> Array:
    return alpha * _min_max(history) + (1 - alpha) * _min_max(codebase)


def _min_max(scores: Array) -> Array:
    return (scores - scores.min()) / (np.ptp(scores) or 1)
