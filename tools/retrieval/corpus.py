"""The index of one tree, put together from its files' cached documents."""

import os
from collections.abc import Mapping
from functools import cached_property
from itertools import islice

import numpy as np

from . import cache
from .document import Document, Field, read_document
from .kinds import Kind
from .postings import Postings, offsets_of, owners, total
from .terms import Array, numbered
from .trees import Tree


class Corpus:
    """Files are numbered in the order of `paths`, and chunks from `chunk_offsets[file]` on."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.paths = list(documents)
        self.documents = found = list(documents.values())
        self.size = len(found)
        self.numbers = {path: number for number, path in enumerate(self.paths)}
        self.kinds = np.array([one.kind for one in found], int)
        self.is_source: Array = self.kinds == Kind.SOURCE
        self.lengths = np.array([one.length for one in found], float)
        self.symbol_counts = np.array([one.symbol_count for one in found], int)
        self.body = Postings.join([one.body for one in found])
        self.heads = Postings.join([one.heads for one in found])
        self.pairs = Postings.join([one.pairs for one in found], 1)
        self.chunk_lengths = np.frombuffer(b"".join([one.chunk_lengths for one in found]), "<u4")
        self.chunk_offsets = offsets_of([len(one.chunk_lengths) // 4 for one in found])
        self.chunk_files = owners(self.chunk_offsets)

    @cached_property
    def folders(self) -> Array:
        """A number for each file's folder."""
        return _numbered([path.rpartition("/")[0] for path in self.paths])

    @cached_property
    def field_sizes(self) -> dict[Field, Array]:
        """About how many words each file's name and folder have."""
        split = [path.rpartition("/") for path in self.paths]
        return {
            Field.FILE_WORD: np.array(
                [1 + name.strip("_").count("_") + name.count("-") for _, _, name in split]
            ),
            Field.FOLDER_WORD: np.array([1 + folder.count("/") for folder, _, _ in split]),
        }

    @cached_property
    def languages(self) -> Array:
        """A number for each file's extension."""
        return _numbered([path.rpartition(".")[2] for path in self.paths])

    @cached_property
    def imports(self) -> tuple[Array, Array]:
        """Edges from importing to imported files. A name that fits several source files makes none."""
        wanted = Postings.join([one.imports for one in self.documents], 1)
        keys = wanted.rows[:, 0] ^ np.uint32(Field.MODULE)
        names, place = numbered(keys)
        hits = self.heads.find(names)
        term, file = hits.term[self.is_source[hits.owner]], hits.owner[self.is_source[hits.owner]]
        target = np.full(len(names), -1)
        target[term] = np.where(total(term, None, len(names))[term] == 1, file, -1)
        targets = target[place]
        return owners(wanted.offsets)[targets >= 0], targets[targets >= 0]

    def only(self, paths: list[str]) -> "Corpus":
        return Corpus({path: self.documents[self.numbers[path]] for path in paths})


def _numbered(names: list[str]) -> Array:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], int)


_Entry = tuple[str, str]
_latest: tuple[dict[_Entry, Document | None], Corpus] = ({}, Corpus({}))


def latest_corpus() -> Corpus:
    return _latest[1]


def load_corpus(tree: Tree) -> Corpus:
    """Read only the files that are neither in the previous call's corpus nor in the cache."""
    global _latest
    held, corpus = _latest
    if held.keys() == tree.blobs.items():
        return corpus
    documents = {entry: held[entry] for entry in tree.blobs.items() if entry in held}
    keys = {_key(*entry): entry for entry in tree.blobs.items() if entry not in held}
    documents |= {keys[key]: value and Document(*value) for key, value in cache.load(keys).items()}
    unread = tree.read([entry[0] for entry in keys.values() if entry not in documents])
    # A file may have changed since it was listed, so a document goes under the id of what was read.
    while batch := {
        (path, blob): read_document(path, content) for path, blob, content in islice(unread, 1000)
    }:
        cache.save({_key(*entry): document and tuple(document) for entry, document in batch.items()})
        documents |= batch
    corpus = Corpus({path: document for (path, _), document in sorted(documents.items()) if document})
    _latest = documents, corpus
    return corpus


def _key(path: str, blob: str) -> str:
    return f"file:{blob}:{path if path.isascii() else ':' + os.fsencode(path).hex()}"
