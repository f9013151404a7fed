"""Signals from a file's place among the others, for an issue that speaks of a caller, test or doc page."""

import numpy as np

from .corpus import Corpus
from .document import Field
from .kinds import Kind
from .mentions import Mentions
from .postings import best, highest, total
from .terms import Array, among, distinct, numbered, words
from .wording import Signals, Wording, find_field


def leaders(corpus: Corpus, wording: Wording, mentions: Mentions) -> Signals:
    """Return weights, summing to 1 or 0, on the few tests, docs and sources that fit the issue best."""
    signals = wording.signals
    seeds: Signals = {}
    for name, kinds in {
        "tests": [Kind.TEST],
        "docs": [Kind.DOC, Kind.EXAMPLE],
        "sources": [Kind.SOURCE],
    }.items():
        chosen = among(corpus.kinds, np.array(kinds))
        views = ("chunk_lead", "chunk_all", "words_all", "dense_lead", "pairs_all")
        fit = sum((_relative(signals[view] * chosen) for view in views), np.zeros(corpus.size))
        fit += _relative(mentions.signals["defines_best"] * chosen) * (name == "sources")
        seeds[name] = _sharpened(fit, 10)
    return seeds


def link_signals(corpus: Corpus, wording: Wording, mentions: Mentions, seeds: Signals) -> Signals:
    size = corpus.size
    importer, imported = corpus.imports
    fan_in, fan_out = total(imported, None, size), total(importer, None, size)
    used_by_sources = total(imported, corpus.is_source[importer], size)
    signals: Signals = {
        "imports_sources": total(importer, (seeds["sources"] / np.sqrt(1 + fan_in))[imported], size)
    }
    for name in ("tests", "sources"):
        flow = total(imported, (seeds[name] / np.sqrt(1 + fan_out))[importer], size)
        signals[f"imported_by_{name}"] = flow / np.sqrt(1 + fan_in)
    fit = wording.chunks["lead"] + wording.chunks["all"] / 2
    kinds = corpus.kinds[corpus.chunk_files]
    signals["called_by_tests"] = _callees(corpus, _sharpened(fit * (kinds == Kind.TEST), 12))
    signals["called_by_sources"] = _callees(corpus, _sharpened(fit * (kinds == Kind.SOURCE), 12))
    signals["called_by_named"] = _callees(corpus, _sharpened(mentions.chunks * (kinds == Kind.SOURCE), 12, 1))
    signals["named_like_tests"] = _namesakes(corpus, seeds["tests"] + seeds["docs"] / 2)
    signals["folder_fit"] = total(corpus.folders, seeds["sources"], size)[corpus.folders]
    signals["folder_defines"] = highest(corpus.folders, mentions.signals["defines_best"], size)[
        corpus.folders
    ]
    sources = max(1, corpus.is_source.sum())
    return signals | {
        "size": np.sqrt(corpus.lengths),
        "symbols": np.sqrt(corpus.symbol_counts),
        "fan_in": np.log1p(used_by_sources),
        "fan_out": np.log1p(fan_out),
        "language_share": total(corpus.languages, corpus.is_source, size)[corpus.languages] / sources,
    }


def _relative(scores: Array) -> Array:
    return scores / (scores.max() or 1)


def _sharpened(scores: Array, count: int, power: int = 6) -> Array:
    weights = np.zeros(len(scores))
    top = best(scores, count)
    weights[top] = scores[top] ** power
    return weights / (weights.sum() or 1)


def _callees(corpus: Corpus, weights: Array) -> Array:
    """Score the files that define the names which the weighted chunks use."""
    chunks = np.flatnonzero(weights)
    used: list[Array] = []
    for chunk in chunks:
        file = corpus.chunk_files[chunk]
        terms, places = corpus.body.of(file)
        used.append(distinct(terms[places == chunk - corpus.chunk_offsets[file]] | 1)[0])
    return _spread(corpus, used, weights[chunks], Field.NAME, corpus.chunk_files[chunks])


def _namesakes(corpus: Corpus, weights: Array) -> Array:
    """Score the files whose names share words with the weighted files' paths."""
    files = np.flatnonzero(weights)
    used = [distinct(words(corpus.paths[file].rpartition(".")[0]))[0] for file in files]
    return sum(
        (
            _spread(corpus, used, weights[files], field, files)
            for field in (Field.FILE_WORD, Field.FOLDER_WORD)
        ),
        np.zeros(corpus.size),
    )


def _spread(corpus: Corpus, used: list[Array], weights: Array, field: Field, origins: Array) -> Array:
    """Each term's weight is shared by the source files that have it, unless its own file has it."""
    if not used:
        return np.zeros(corpus.size)
    foreign = [
        terms[~among(terms ^ np.uint32(field), corpus.heads.of(origin)[0])] if field == Field.NAME else terms
        for terms, origin in zip(used, origins, strict=True)
    ]
    terms, place = numbered(np.concatenate(foreign))
    weight = total(place, np.repeat(weights, [len(one) for one in foreign]), len(terms))
    hits = find_field(corpus.heads, terms, field).by_owner()
    source = corpus.is_source[hits.owner]
    meanings = np.maximum(1, total(hits.term, source, len(terms)))
    return total(hits.owner, (weight / meanings)[hits.term] * source, corpus.size)
