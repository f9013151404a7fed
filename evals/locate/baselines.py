"""The methods that the default is compared with. They rank Python files only, which is to their advantage."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...tools.retrieval import embeddings, published
from ...tools.retrieval.commits import Changes
from ...tools.retrieval.corpus import Corpus
from ...tools.retrieval.document import Document
from ...tools.retrieval.history import History
from ...tools.retrieval.kinds import Kind
from ...tools.retrieval.postings import idf, saturate, total
from ...tools.retrieval.terms import Array, among, distinct, words
from .data import Issue

ALPHAS = tuple(step / 10 for step in range(11))
_OUTLINE_NAMES = 5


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


def embeddings_alone(outlines: Sequence[str], issue: str) -> Array:
    """Cosines with the files' outlines. A file without one comes last."""
    files = [file for file, outline in enumerate(outlines) if outline]
    vectors = embeddings.embed([issue, *(outlines[file] for file in files)])
    scores = np.full(len(outlines), -1.0)
    scores[files] = vectors[1:] @ vectors[0]
    return scores


def _outline(path: str, document: Document) -> str:
    """A source file's path and first public names: every version's whole text would take a CPU days."""
    if document.kind != Kind.SOURCE or not document.symbol_count:
        return ""
    names = [one.name for one in document.symbols() if "." not in one.name and not one.name.startswith("_")]
    return " ".join(re.split(r"[/_]+", " ".join([path.removesuffix(".py"), *names[:_OUTLINE_NAMES]])))


def without_model(corpus: Corpus, log: Changes, issue: str) -> dict[str, list[Any]]:
    """Return, for each Python file, all that the baselines need of one revision."""
    corpus = corpus.only([path for path in corpus.paths if path.endswith(".py")])
    return {
        "paths": corpus.paths,
        "bm25": published.bm25(corpus, issue).tolist(),
        "tf-idf": tf_idf(corpus, issue).tolist(),
        "commits": past_commits(History(corpus, log), issue).tolist(),
        "outlines": [*map(_outline, corpus.paths, corpus.documents)],
    }
