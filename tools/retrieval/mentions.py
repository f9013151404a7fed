"""Signals from what an issue names outright: paths, modules, traceback frames and definitions."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from .corpus import Corpus
from .document import Field
from .kinds import CODE, extension
from .modules import endings, module_of
from .query import Query, split_path
from .terms import key, name_key
from .wording import Signals, find_field

_MAX_MEANINGS = 60
_SIGNALS = (
    *("path", "path_title", "module", "module_title", "frame", "frame_inner", "frame_outer", "frame_count"),
    *("defines_title", "defines_prose", "defines_code", "defines_word", "defines_member", "defines_best"),
    *("defines_class", "defines_loosely", "defines_loosely_title"),
)


class Mentions:
    """`signals` score every file, and `chunks` every chunk. `notes[file]` has weighted reasons in words."""

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus, self._query = corpus, query
        self.signals: Signals = {name: np.zeros(corpus.size) for name in _SIGNALS}
        self.chunks = np.zeros(len(corpus.chunk_lengths))
        self.notes: defaultdict[int, dict[str, float]] = defaultdict(dict)
        self.defined: defaultdict[int, dict[str, float]] = defaultdict(dict)
        self._paths()
        self._frames()
        self._definitions()

    def _look_up(self, keys: Iterable[int], field: Field) -> defaultdict[int, dict[int, int]]:
        """Map each key to the files that have it, and those to the chunk."""
        wanted = list(set(keys))
        hits = find_field(self._corpus.heads, np.array(wanted, "<u4"), field)
        found: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for term, file, chunk in zip(
            hits.term.tolist(), hits.owner.tolist(), hits.chunk.tolist(), strict=True
        ):
            found[wanted[term]].setdefault(file, chunk)
        return found

    def _resolve(self, spellings: list[list[str]], field: Field) -> list[tuple[str, list[int]]]:
        """For each list, return its first spelling that names files, and those files."""
        found = self._look_up((key(name) for names in spellings for name in names), field)
        return [
            next(((name, [*found[key(name)]]) for name in names if found[key(name)]), ("", list[int]()))
            for names in spellings
        ]

    def _raise(self, signal: str, file: int, value: float) -> None:
        self.signals[signal][file] = max(self.signals[signal][file], value)

    def _paths(self) -> None:
        mentions = self._query.paths
        as_paths = self._resolve([endings(split_path(text)) for text in mentions], Field.PATH)
        as_modules = self._resolve([_module_spellings(text) for text in mentions], Field.MODULE)
        for text, path, module in zip(mentions, as_paths, as_modules, strict=True):
            signal, (name, files) = ("path", path) if path[1] else ("module", module)
            for file in files[:_MAX_MEANINGS]:
                strength = (1 if "/" in name else 0.6) / len(files)
                self._raise(signal, file, strength)
                if text in self._query.title:
                    self._raise(f"{signal}_title", file, strength)
                if signal == "path" or "/" in name:
                    self.notes[file][f"the issue names {name if path[1] else name.replace('/', '.')}"] = (
                        strength
                    )

    def _frames(self) -> None:
        frames, corpus = self._query.frames, self._corpus
        resolved = self._resolve([endings(frame.path) for frame in frames], Field.PATH)
        named = self._look_up((key(frame.name) for frame in frames), Field.EXACT_NAME)
        rank, outside = 0, 0
        for frame, (name, files) in sorted(
            zip(frames, resolved, strict=True), key=lambda pair: pair[0].depth
        ):
            defining = [file for file in files if file in named[key(frame.name)]]
            # Another package's `utils.py` is not ours, unless ours has that function too.
            sure = defining or "/" in name or len(frame.path) == 1
            rank = 0 if frame.depth == 0 else rank
            for file in (files := (defining or files)[:_MAX_MEANINGS]):
                strength = (1 if sure else 0.25) / len(files)
                self._raise("frame", file, strength)
                self._raise("frame_inner", file, strength / (1 + rank))
                self.signals["frame_count"][file] += strength
                self.signals["frame_outer"][file] = strength * (outside := outside + 1) / len(frames)
                if sure:
                    where = (
                        f", in {frame.name}"
                        if frame.name
                        else f", at line {frame.line}"
                        if frame.line
                        else ""
                    )
                    self.notes[file].setdefault(
                        f"the issue's traceback passes through it{where}", 1 + 1 / (1 + rank)
                    )
                if sure and (chunk := self._chunk_at(file, frame.name, frame.line)) is not None:
                    self.chunks[corpus.chunk_offsets[file] + chunk] += strength * (0.5 + 1 / (1 + rank))
            rank += bool(files and sure)

    def _chunk_at(self, file: int, name: str, line: int) -> int | None:
        """Line numbers drift between versions, so the frame's function name counts first."""
        symbols = list(enumerate(self._corpus.documents[file].symbols()))
        fitting = [(at, one) for at, one in symbols if one.name.rpartition(".")[2] == name]
        fitting = fitting or [(at, one) for at, one in symbols if one.start <= line <= one.end]
        nearest = min(
            fitting[::-1], key=lambda pair: max(pair[1].start - line, line - pair[1].end, 0), default=None
        )
        return nearest and nearest[0]

    def _definitions(self) -> None:
        corpus, names = self._corpus, self._query.names
        exact = self._look_up(map(key, names), Field.EXACT_NAME)
        for name, use in names.items():
            for file, chunk, vote in self._votes(exact[key(name)]):
                vote *= 1 + np.log(use.times) / 2
                self.signals["defines_code" if use.as_code else "defines_word"][file] += vote
                self.signals["defines_title"][file] += vote * use.in_title
                self.signals["defines_prose"][file] += vote * (use.in_prose and use.as_code)
                self.signals["defines_member"][file] += vote * ("." in name)
                self.signals["defines_class"][file] += vote * (name[0].isupper() and "." not in name)
                strength = vote * (1 + use.in_title + use.in_prose) * (1 if use.as_code else 0.3)
                self._raise("defines_best", file, strength)
                self.chunks[corpus.chunk_offsets[file] + chunk] += min(strength / 3, 1)
                self.defined[file][name] = strength
        loose = {name_key(name): name for name in [*self._query.joined, *names] if "." not in name}
        title = "".join(self._query.title.split())
        for term, files in self._look_up(loose, Field.NAME).items():
            for file, _, vote in self._votes(files):
                self.signals["defines_loosely"][file] += vote
                self.signals["defines_loosely_title"][file] += vote * (loose[term] in title)

    def _votes(self, files: dict[int, int]) -> list[tuple[int, int, float]]:
        """Source files that define a name share one vote. A test's copy of the name takes none of it."""
        is_source = self._corpus.is_source
        sources = sum(bool(is_source[file]) for file in files)
        if sources > _MAX_MEANINGS:
            return []
        votes = [
            (file, chunk, 1 / (sources if is_source[file] else len(files))) for file, chunk in files.items()
        ]
        return [vote for vote in votes if vote[2] * _MAX_MEANINGS >= 1]


def _module_spellings(text: str) -> list[str]:
    """`a.b.C.f` may name `a/b`, and a path to a built file may name its source. Longest first."""
    parts = split_path(text)
    if len(parts) > 1 or extension(text) in CODE:
        return endings(module_of("/".join(parts)))[: max(1, len(parts) - 1)]
    parts = text.split(".")[:8]
    spans = [parts[start:end] for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)]
    return ["/".join(span) for span in sorted(spans, key=len)[::-1]]
