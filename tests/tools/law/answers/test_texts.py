"""Which wording the store holds, and whether words stand in it."""

from datetime import date

import duckdb
from hypothesis import given
from hypothesis import strategies as st

from support.law import import_rows
from vouchgraph.tools.law.answers.marks import find_quoted
from vouchgraph.tools.law.answers.texts import read_articles
from vouchgraph.tools.law.answers.verbatim import stands_in
from vouchgraph.tools.law.store import open_store

ACT = "Цивільний кодекс України"
WORDS = st.lists(
    st.text("abcабв", min_size=1, max_size=4) | st.integers(0, 99).map(str), min_size=1, max_size=12
)


def provisions(*articles):
    with open_store("ua") as store:
        lives = [life for life in store.lives(store.key(ACT)) if life.article in articles]
        return [one.provision for one in read_articles(store, [(life, life.as_of) for life in lives])]


def test_an_older_text_keeps_its_date_under_newer_facts_and_a_book_without_dates_opens(tmp_path):
    row = {"act": ACT, "valid_from": "2004-01-01", "text": "Перше речення.\nГлава 2. Інше"}
    import_rows(tmp_path, "ua", [row | {"article": "1"}], as_of=date(2020, 3, 4))
    assert [(one.text, "wording of 2020-03-04" in one.caveat) for one in provisions("1")] == [
        ("Перше речення.", True)
    ]

    with open_store("ua") as store:
        path, now = store.folder / store.manifest.book / "lives.parquet", store.as_of
    duckdb.execute(f"COPY (SELECT * EXCLUDE (text_as_of) FROM '{path}') TO '{tmp_path}/old.parquet'")
    (tmp_path / "old.parquet").replace(path)
    assert "undated" in provisions("1")[0].caveat

    cut = row | {"article": "3", "text": "Перше.", "text_truncated": True}
    import_rows(tmp_path, "ua", [row | {"article": "2"}, cut], as_of=now)
    assert [one.caveat for one in provisions("2", "3")] == [None, "the store's text is cut short"]


@given(WORDS, WORDS, WORDS)
def test_any_run_of_words_stands_in_its_text_and_none_with_a_word_added(before, run, after):
    text = " ".join([*before, *run, *after])
    assert stands_in(", ".join(run).upper(), text)
    assert not stands_in(" ".join([*run[:1], "z", *run[1:]]), text)


@given(st.text("ab \n\"'«»“”‘’>`", max_size=40))
def test_quotations_never_overlap(text):
    edges = [edge for one in find_quoted(text) for edge in (one.start, one.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
