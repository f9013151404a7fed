"""All that the index keeps of one file. It depends on the file's path and content alone."""

import codecs
import json
import re
from enum import IntEnum
from posixpath import basename, dirname
from typing import NamedTuple

import numpy as np

from .kinds import CODE, Kind, extension, kind_of, written_by_hand
from .modules import endings, imported, module_of
from .postings import MAX_CHUNKS, pack
from .symbols import Symbol, find_symbols
from .terms import LINE_END, Array, distinct, key, name_key, pairs, terms

_WINDOW_LINES = 40
_MAX_DATA_BYTES = 256 * 2**10
_CONSTANT = re.compile(
    rb"\n(?:export |pub )?(?:const |var |let |#define )?([A-Za-z_]\w{3,}) *(?::[^=\n]+)?= "
)


class Field(IntEnum):
    """What a term says about its file. The value is XORed into the term, so that the fields share a list."""

    FILE_WORD = 0x1B873593
    FOLDER_WORD = 0x2C1B3C6D
    SYMBOL_WORD = 0x3D4D51CB
    NAME = 0x4CF5AD43
    EXACT_NAME = 0x5BD1E995
    MODULE = 0x6A09E667
    PATH = 0x7FEB352D


class Document(NamedTuple):
    """Chunk `i` is the lines of symbol `i`, without those nested in it; other lines make further chunks."""

    kind: int
    length: int
    symbol_count: int
    body: bytes
    heads: bytes
    pairs: bytes
    imports: bytes
    chunk_lengths: bytes
    outline: str

    def symbols(self) -> list[Symbol]:
        return [Symbol(*symbol) for symbol in json.loads(self.outline)]


def read_document(path: str, content: bytes) -> Document | None:
    """Return None for a file that is binary or generated."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    if not written_by_hand(path, content):
        return None
    kind, is_code = kind_of(path), extension(path) in CODE
    if not is_code and (kind != Kind.DOC or path.endswith(".ipynb")):
        content = content[: 2000 if path.endswith(".svg") else _MAX_DATA_BYTES]
    symbols = find_symbols(path, content)[: MAX_CHUNKS // 2]
    stream = terms(content)
    ends = stream == LINE_END
    chunks = _chunk_of_line(symbols, content.count(b"\n") + 1)[np.cumsum(ends)[~ends]]
    return Document(
        int(kind),
        len(chunks),
        len(symbols),
        pack(stream[~ends], chunks),
        _heads(path, symbols, _CONSTANT.findall(b"\n" + content) if is_code else []),
        distinct(pairs(stream))[0].tobytes(),
        np.array(sorted(map(key, imported(path, content) if is_code else ())), "<u4").tobytes(),
        np.bincount(chunks, minlength=len(symbols) + 1).astype("<u4").tobytes(),
        json.dumps(symbols),
    )


def _chunk_of_line(symbols: list[Symbol], lines: int) -> Array:
    chunks = np.full(lines, -1)
    for number, symbol in enumerate(symbols):
        chunks[symbol.start - 1 : symbol.end] = number
    loose = np.flatnonzero(chunks < 0)
    chunks[loose] = np.minimum(len(symbols) + np.arange(len(loose)) // _WINDOW_LINES, MAX_CHUNKS - 1)
    return chunks


def _heads(path: str, symbols: list[Symbol], constants: list[bytes]) -> bytes:
    """The terms of the file's path, and of the names that it defines."""
    module, loose = module_of(path), len(symbols)
    entries = [(Field.MODULE ^ key(name), loose) for name in endings(module)]
    entries += [(Field.PATH ^ key(name), loose) for name in endings(path.split("/"))]
    names = [(symbol.name.split("."), at) for at, symbol in enumerate(symbols)]
    for parts, at in names + [([name.decode()], loose) for name in constants]:
        entries += [(Field.NAME ^ name_key(parts[-1]), at), (Field.EXACT_NAME ^ key(parts[-1]), at)]
        if len(parts) > 1:
            entries.append((Field.EXACT_NAME ^ key(".".join(parts[-2:])), at))
    # One line for each symbol, then one for the file's name and one for its folder.
    own = module[-1] if extension(path) in CODE else basename(path)
    lines = [*(parts[-1] for parts, _ in names), own, dirname(path)]
    stream = terms("\n".join(line.replace("\n", " ") for line in lines).encode(errors="replace"))
    line = np.cumsum(stream == LINE_END)[stream != LINE_END]
    fields = np.array([Field.SYMBOL_WORD, Field.FILE_WORD, Field.FOLDER_WORD], "<u4")
    salted = stream[stream != LINE_END] ^ fields[np.maximum(line - loose + 1, 0)]
    keys, chunks = np.array(entries).T
    return pack(np.concatenate([keys, salted]), np.concatenate([chunks, np.minimum(line, loose)]))
