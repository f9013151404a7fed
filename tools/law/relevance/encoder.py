"""The published similarity: mean-pooled XLM-RoBERTa embeddings, compared by cosine."""

import sys
import uuid
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....core.errors import VouchError, missing_extra
from ..store import Store, sql
from ..store.layout import Segment

MODEL = "FacebookAI/xlm-roberta-base"
_TOKENS = 128


class Encoder:
    """Finds similar decisions. A segment is embedded on first use, and the vectors are kept beside it."""

    def __init__(self, store: Store) -> None:
        self._segments = [
            _embedded(store, segment) for segment in store.manifest.segments if segment.described
        ]

    def __call__(self, query: str, limit: int) -> dict[int, float]:
        vector = embed([query])[0]
        found: list[tuple[float, int]] = []
        for docs, vectors in self._segments:
            cosines = vectors @ vector
            found += [(float(cosines[i]), docs[i]) for i in np.argsort(-cosines)[:limit].tolist()]
        return {doc: max(cosine, 0) for cosine, doc in sorted(found, reverse=True)[:limit]}


def embed(texts: list[str]) -> NDArray[np.float32]:
    return _model().encode(
        texts, normalize_embeddings=True, batch_size=16, show_progress_bar=len(texts) > 100
    )


def _embedded(store: Store, segment: Segment) -> tuple[list[int], NDArray[np.float32]]:
    folder = store.folder / segment.name
    table, path = sql.parquet([folder / "decisions.parquet"]), folder / "xlm-roberta.npy"
    described = f"FROM {table} WHERE gist NOT NULL ORDER BY doc"
    if not path.exists():
        print(f"embedding {segment.described:,} decisions, once", file=sys.stderr)
        draft = folder / f"{uuid.uuid4().hex}.npy"
        np.save(draft, embed([gist for (gist,) in store.rows(f"SELECT gist[:1500] {described}")]))
        draft.replace(path)
    return [doc for (doc,) in store.rows(f"SELECT doc {described}")], np.load(path, mmap_mode="r")


@cache
def _model() -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise missing_extra("--similarity xlm-roberta", "local") from error
    try:
        model: Any = SentenceTransformer(MODEL)
    except OSError as error:
        raise VouchError(f"cannot load {MODEL}: {error}") from error
    model.max_seq_length = _TOKENS
    return model
