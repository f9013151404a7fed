"""A file's best symbols, and the reasons for it in plain words."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .evidence import Evidence
from .history import History
from .postings import best
from .query import split_path
from .terms import LINE_END, Array, among, name_key, terms

MAX_SYMBOLS = 5
_MIN_QUOTED_PAIRS = 6
_MAX_NOTES = 5


class Explainer:
    """For each past change, `similarity` says how like the issue it is, and `cited` whether it is cited."""

    def __init__(self, evidence: Evidence, history: History, similarity: Array, cited: Array) -> None:
        self._evidence, self._corpus = evidence, evidence.corpus
        self._history, self._similarity, self._cited = history, similarity, cited

    def symbols(self, file: int) -> list[str]:
        """Return those that fit the issue nearly as well as the file's best one, best first."""
        symbols = self._corpus.documents[file].symbols()
        own = slice(self._corpus.chunk_offsets[file], self._corpus.chunk_offsets[file] + len(symbols))
        wording, mentions = self._evidence.wording.chunks, self._evidence.mentions.chunks
        fit = 0.5 * np.minimum(mentions[own], 1.5)
        for view, weight in (("lead", 1), ("all", 1), ("name", 0.4)):
            fit = fit + weight * wording[view][own] / (wording[view][own].max(initial=0) or 1)
        names = [symbols[int(at)].name for at in best(fit, MAX_SYMBOLS) if fit[at] >= 0.4 * fit.max()]
        return list(dict.fromkeys(names))

    def reasons(self, file: int, leaders: list[int]) -> list[str]:
        """Return what speaks for the file, the most direct first. `leaders` are the files listed above it."""
        notes = self._evidence.mentions.notes[file]
        found = sorted(notes, key=lambda note: -notes[note])[:2]
        for more in (self._definitions, self._quotation, self.precedent, self.words):
            found += more(file)
        return [*found, *self._companion(file, leaders)]

    def precedent(self, file: int) -> Iterator[str]:
        changes = self._history.change[self._history.file == file]
        for at in best(self._cited[changes], 1):
            yield f"changed by {self._history.title(int(changes[at]))}, which the issue refers to"
            return
        for at in best(self._similarity[changes] * self._history.share[changes] ** 0.25, 1):
            if self._similarity[changes[at]] >= 0.4 * self._similarity.max():
                yield f"changed by the similar {self._history.title(int(changes[at]))}"

    def words(self, file: int) -> Iterator[str]:
        wording, query = self._evidence.wording, self._evidence.query
        own = wording.hits.term[wording.hits.owner == file]
        shared = query.terms[own[best(wording.idf[own] * query.weights["lead"][own] ** 0.5, 12)]]
        spelled = dict.fromkeys(self._spellings.get(term | 1, "") for term in shared.tolist())
        if listed := [word for word in spelled if word][:5]:
            yield f"shares the words {', '.join(listed)}"
        if wording.signals["file_all"][file] > 0:
            yield "its name has words of the issue"
        elif not listed and (len(own) or wording.signals["folder_all"][file] > 0):
            yield "its text or its folder's name has parts of the issue's words"

    @cached_property
    def _spellings(self) -> dict[int, str]:
        return {name_key(word): word[:40] for word in re.findall(r"\w+", self._evidence.query.text)[::-1]}

    def _definitions(self, file: int) -> Iterator[str]:
        defined = self._evidence.mentions.defined[file]
        # A plain word of the prose may match a definition by chance.
        uses = self._evidence.query.names
        meant = [name for name in defined if uses[name].as_code or name[0].isupper()]
        if names := sorted(
            (name for name in meant if defined[name] >= 0.25), key=lambda name: -defined[name]
        ):
            yield f"defines {', '.join(names[:3])}, named in the issue"

    def _quotation(self, file: int) -> Iterator[str]:
        query = self._evidence.query
        shared = among(query.phrase, self._corpus.pairs.of(file)[0])
        breaks = np.flatnonzero(np.concatenate([[True], ~shared, [True]]))
        longest = np.diff(breaks).argmax()
        start, end = breaks[longest], breaks[longest + 1] - 1
        if end - start >= _MIN_QUOTED_PAIRS:
            tokens = query.text.split()
            stream = terms("\n".join(tokens).encode(errors="replace"))
            token = np.cumsum(stream == LINE_END)[(stream != LINE_END) & (stream & 1 == 0)]
            yield f'has text like "{" ".join(tokens[token[start] : token[end] + 1])[:80]}"'

    def _companion(self, file: int, leaders: list[int]) -> Iterator[str]:
        history, (importer, imported) = self._history, self._corpus.imports
        for leader in leaders[:3]:
            name = self._corpus.paths[leader]
            changes = history.change[history.file == leader]
            together = among(changes, history.change[history.file == file]).sum()
            if together >= max(2, len(changes) / 10):
                yield f"changed together with {name} {together} times"
            elif ((importer == leader) & (imported == file)).any():
                yield f"imported by {name}"
            elif ((importer == file) & (imported == leader)).any():
                yield f"imports {name}"
            else:
                continue
            return


def left_out(evidence: Evidence, listed: list[str]) -> list[str]:
    """Return a note on each of the `listed` files that the issue names, but that is not searched."""
    query, corpus = evidence.query, evidence.corpus
    named = [*map(split_path, query.paths), *(frame.path for frame in query.frames)]
    names = {parts[-1] for parts in named if parts}
    found = [path for path in listed if path.rpartition("/")[2] in names] if names else []
    missed: set[str] = set()
    for parts in named:
        text = f"/{'/'.join(parts)}"
        fitting = [path for path in found if f"/{path}".endswith(text) or text.endswith(f"/{path}")]
        if corpus.numbers.keys().isdisjoint(fitting):
            missed.update(fitting)
    why = "it is taken for vendored, generated, binary or secret, or is over 2 MB, a link or deleted"
    return [f"{path} is not searched: {why}" for path in sorted(missed)[:_MAX_NOTES]]
