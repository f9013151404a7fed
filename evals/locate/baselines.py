"""The methods that the default is compared with. They rank Python files only, which is to their advantage."""

from collections.abc import Sequence

import numpy as np

from ...tools.retrieval import embeddings, published
from ...tools.retrieval.corpus import Corpus
from ...tools.retrieval.history import History
from ...tools.retrieval.postings import idf, saturate, total
from ...tools.retrieval.terms import Array, among, distinct, words
from ...tools.retrieval.trees import Tree
from .data import Issue

ALPHAS = tuple(step / 10 for step in range(11))


def python_only(corpus: Corpus) -> Corpus:
    return corpus.only([path for path in corpus.paths if path.endswith(".py")])


def tf_idf(corpus: Corpus, issue: str) -> Array:
    """Cosines of vectors with logarithmic counts and smoothed IDF."""
    hits = corpus.body.every().by_owner()
    vocabulary, term, frequency = np.unique(hits.term, return_inverse=True, return_counts=True)
    rarity = np.log((1 + corpus.size) / (1 + frequency)) + 1
    weights = (1 + np.log(hits.times)) * rarity[term]
    asked, times = distinct(words(issue))
    known = among(asked, vocabulary)
    query = np.zeros(len(vocabulary))
    query[np.searchsorted(vocabulary, asked[known])] = 1 + np.log(times[known])
    norms = np.sqrt(total(hits.owner, weights**2, corpus.size))
    return total(hits.owner, weights * (query * rarity)[term], corpus.size) / np.maximum(norms, 1e-9)


def past_issues(paths: Sequence[str], issue: Issue, earlier: Sequence[Issue]) -> Array:
    """The paper's history signal: earlier issues, and the files that their patches touched."""
    scores = dict.fromkeys(paths, 0.0)
    if usable := [one for one in earlier if scores.keys() & one.files]:
        vectors = embeddings.embed([one.problem_statement for one in (issue, *usable)])
        for one, weight in zip(usable, published.nearest(vectors[1:] @ vectors[0]), strict=True):
            scores |= {path: scores[path] + weight for path in one.files if path in scores}
    return np.array([*scores.values()])


def past_commits(history: History, issue: str) -> Array:
    """The same signal from the git log, with BM25 in place of the embeddings, which would take hours."""
    hits = history.terms.find(distinct(words(issue))[0])
    strength = saturate(
        hits.times, history.lengths[hits.owner] / (history.lengths.mean() if history.size else 1)
    )
    rarity = idf(np.bincount(hits.term), history.size)[hits.term]
    scores = total(hits.owner, strength * rarity, history.size) * (history.breadth > 0)
    return history.to_files(published.nearest(scores))


def embeddings_alone(tree: Tree, corpus: Corpus, issue: str) -> Array:
    """Cosines with each source file's path and beginning; tests are left out to save time."""
    files = np.flatnonzero(corpus.is_source)
    read = tree.read(corpus.paths[file] for file in files)
    vectors = embeddings.embed(
        [issue, *(f"{path}\n{text[:1500].decode(errors='replace')}" for path, _, text in read)]
    )
    scores = np.full(corpus.size, -1.0)
    scores[files] = vectors[1:] @ vectors[0]
    return scores
