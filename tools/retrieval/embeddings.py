"""all-mpnet-base-v2, the model of PatchRecall's history search. Each text is embedded once."""

import hashlib
import sys
from collections.abc import Sequence
from functools import cache as memoize
from importlib import import_module
from typing import Any

import numpy as np

from ...core.errors import VouchError, missing_extra
from . import cache
from .terms import Array

MODEL = "sentence-transformers/all-mpnet-base-v2"
# The model reads 384 tokens, which nearly always end before this.
_MAX_CHARS = 4000
_BATCH = 64


def embed(texts: Sequence[str]) -> Array:
    """Return a unit vector for each text."""
    keys = [
        f"mpnet:{hashlib.sha256(text[:_MAX_CHARS].encode(errors='replace')).hexdigest()}" for text in texts
    ]
    known = cache.load(set(keys))
    missing = {key: text[:_MAX_CHARS] for key, text in zip(keys, texts, strict=True) if key not in known}
    order = sorted(missing, key=lambda key: len(missing[key]))
    for at in range(0, len(order), _BATCH):
        batch, model = order[at : at + _BATCH], _model()
        if len(order) > _BATCH:
            print(f"embedding {at + len(batch)} of {len(order)} texts", file=sys.stderr)
        vectors = model.encode([missing[key] for key in batch], batch_size=16, normalize_embeddings=True)
        fresh = {key: vector.astype("<f4").tobytes() for key, vector in zip(batch, vectors, strict=True)}
        cache.save(fresh)
        known |= fresh
    return np.array([np.frombuffer(known[key], "<f4") for key in keys])


@memoize
def _model() -> Any:
    try:
        library = import_module("sentence_transformers")
    except ImportError as error:
        raise missing_extra("retrieval by history or patchrecall", "local") from error
    try:
        return library.SentenceTransformer(MODEL)
    except OSError as error:
        raise VouchError(f"cannot load {MODEL}: {error}") from error
