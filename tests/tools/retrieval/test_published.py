import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from support.projects import commit
from support.shop import SHOP
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.retrieval import embeddings, published
from vouchgraph.tools.retrieval.corpus import Corpus
from vouchgraph.tools.retrieval.document import read_document
from vouchgraph.tools.retrieval.locate import locate
from vouchgraph.tools.retrieval.terms import words

TEXT = st.lists(st.sampled_from(["cart", "toCents", "\ndef total():\n ", "price", "ціна"]), min_size=1).map(
    " ".join
)


@given(st.lists(TEXT, min_size=1, max_size=6), TEXT)
def test_bm25_from_the_index_is_rank_bm25_on_the_text(texts, issue):
    corpus = Corpus({f"{at}.py": read_document(f"{at}.py", text.encode()) for at, text in enumerate(texts)})
    expected = BM25Okapi([words(text).tolist() for text in texts]).get_scores(words(issue).tolist())
    assert published.bm25(corpus, issue) == pytest.approx(expected)


def test_the_hybrid_weighs_min_max_scores():
    assert published.hybrid(np.array([2, 4, 6]), np.array([30, 10, 20]), 0.25) == pytest.approx(
        [0.75, 0.125, 0.625]
    )


@pytest.fixture
def shop(tmp_path):
    return commit(commit(tmp_path, SHOP), {"shop/stock.py": "x = 1"}, "Fix a crash")


def test_alpha_moves_between_the_two_signals_and_each_text_is_embedded_once(shop, monkeypatch):
    seen = []

    def encode(texts, **_):
        seen.extend(texts)
        return np.array([[1.0, 0.0] if "crash" in text else [0.0, 1.0] for text in texts])

    def first(**options):
        return locate("crash for a recipient", shop, **options).files[0].path

    monkeypatch.setattr(embeddings, "_model", lambda: SimpleNamespace(encode=encode))
    assert first(method="bm25") == first(method="patchrecall", alpha=0.4) == "shop/mail.py"
    assert first(method="history") == first(method="patchrecall", alpha=0.6) == "shop/stock.py"
    assert sorted(seen) == ["Add files", "Fix a crash", "crash for a recipient"]


def test_the_missing_extra_is_named(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UsageError, match=r"vouchgraph\[local\]"):
        locate("crash", shop, method="patchrecall")
