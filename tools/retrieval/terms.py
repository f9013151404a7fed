"""Text as a stream of hashed terms. Hashes need no vocabulary, so each file is indexed on its own."""

import re
import unicodedata
from collections.abc import Callable
from importlib import import_module
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

LINE_END = 0

_SPACES = bytes(
    1 if byte == 10 else byte if byte > 127 or byte == 95 or chr(byte).isalnum() else 32
    for byte in range(256)
)
# Thai, kana, Han and Hangul: scripts without spaces between words, or with endings joined on.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_PART = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+|[^\d_A-Za-z]+")
_LATIN_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")


def key(text: str) -> int:
    """Hash text exactly as it is."""
    return crc32(text.encode(errors="replace"))


def name_key(name: str) -> int:
    """The term that stands for a whole identifier: `QuerySet`, `query_set` and `queryset` share one."""
    packed = _TERMS[name.encode(errors="replace")]
    return int.from_bytes(packed[-4:], "little") | 1


def terms(text: bytes) -> Array:
    """Return each word's stemmed parts, then the whole if it has several; and `LINE_END` after each line.

    The term of a whole is odd, and that of a part is even. Only that bit parts `QuerySet` from `queryset`.
    """
    split = text.translate(_SPACES).replace(b"\1", b" \1 ").split()
    return np.frombuffer(b"".join(map(_TERMS.__getitem__, split)), "<u4")


def words(text: str) -> Array:
    """Return the terms of `text` without its line ends."""
    stream = terms(text.encode(errors="replace"))
    return stream[stream != LINE_END]


def pairs(stream: Array) -> Array:
    """Return a hash for each two neighbouring parts, so that phrases match however they are punctuated."""
    parts = stream[(stream != LINE_END) & (stream & 1 == 0)]
    return parts[:-1] * np.uint32(0x9E3779B1) + (parts[1:] >> 1)


def distinct(values: Array) -> tuple[Array, Array]:
    """Return the sorted values and how often each occurs; quicker than `np.unique` on short arrays."""
    values = np.sort(values)
    edges = np.ones(len(values) + 1, bool)
    edges[1:-1] = values[1:] != values[:-1]
    starts = np.flatnonzero(edges)
    return values[starts[:-1]], starts[1:] - starts[:-1]


def numbered(values: Array) -> tuple[Array, Array]:
    """Return the distinct values, sorted, and each value's place among them."""
    known = distinct(values)[0]
    return known, np.searchsorted(known, values)


def among(values: Array, others: Array) -> Array:
    """`np.isin`, which takes longer to import its helpers than a whole search takes."""
    others = np.sort(others)
    return np.searchsorted(others, values, "right") > np.searchsorted(others, values)


_stem: Callable[[str], str] = import_module("Stemmer").Stemmer("english", 0).stemWord


class _Parts(dict[str, bytes]):
    def __missing__(self, part: str) -> bytes:
        # Other languages have no stemmer here; a word's first five letters do nearly as well.
        stem = _stem(part.lower()) if part.isascii() else part.casefold()[:5]
        packed = self[part] = (crc32(stem.encode()) & ~1 or 2).to_bytes(4, "little")
        return packed


def _identifier(word: str) -> bytes:
    if len(word) > 80 or (word.isdigit() and not 3 <= len(word) <= 5):
        return b""
    parts = _PART.findall(word)
    if len(parts) < 2:
        return _PARTS[parts[0]] if parts else b""
    whole = crc32(_stem("".join(parts).lower()).encode()) | 1
    return b"".join(map(_PARTS.__getitem__, parts)) + whole.to_bytes(4, "little")


def _foreign(word: str) -> bytes:
    found: list[bytes] = []
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", word))
    for unspaced, spaced in _RUN.findall(unicodedata.normalize("NFC", plain)):
        if spaced:
            found.append(_identifier(spaced))
        else:
            found += [_PARTS[unspaced[at : at + 2]] for at in range(max(1, len(unspaced) - 1))]
    return b"".join(found)


class _Terms(dict[bytes, bytes]):
    def __missing__(self, word: bytes) -> bytes:
        if len(self) > 400_000:
            self.clear()
            _PARTS.clear()
        if word == b"\1":
            packed = LINE_END.to_bytes(4, "little")
        else:
            packed = _identifier(word.decode()) if word.isascii() else _foreign(word.decode(errors="replace"))
        self[word] = packed
        return packed


_PARTS = _Parts()
_TERMS = _Terms()
