"""Imports are atomic and repeatable, and never get in a reader's way."""

import gzip
import json
import subprocess
import sys
from datetime import date

import pytest

from support.law import ACT, decision, holdings, import_rows, look_up, provisions, status, write_rows
from vouchgraph.core.errors import UsageError, VouchError
from vouchgraph.tools.law.answers.basis import find_basis
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.importer import import_items, import_paths
from vouchgraph.tools.law.records import Decision
from vouchgraph.tools.law.store import open_store, segments
from vouchgraph.tools.law.store.reader import store_folder


def test_repeating_an_import_changes_nothing(tmp_path):
    rows = [*provisions(), decision(1), decision(2, "2")]
    import_rows(tmp_path, "kr", rows)
    before, files = holdings("kr"), sorted(store_folder("kr").rglob("*"))
    assert import_rows(tmp_path, "kr", rows).new_decisions == 0
    assert (holdings("kr"), sorted(store_folder("kr").rglob("*"))) == (before, files)
    assert (before.decisions, before.edges, before.texts) == (2, 2, 3)


def test_a_changed_decision_is_replaced_but_not_by_a_poorer_record(tmp_path):
    import_rows(tmp_path, "kr", [decision(1)])
    assert (
        import_rows(tmp_path, "kr", [{"id": "1", "date": "2010-05-06", "case_no": "2009다1"}]).new_decisions
        == 0
    )
    import_rows(tmp_path, "kr", [decision(1, text="민법 제750조, 제751조")])
    assert (holdings("kr").decisions, holdings("kr").edges) == (1, 2)


def test_decisions_are_found_across_segments_and_untouched_ones_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT", 2)
    monkeypatch.setattr(segments, "_SMALL", 2)
    import_rows(tmp_path, "kr", [*provisions(), decision(1), decision(2), decision(3, "3")])
    with open_store("kr") as store:
        full = store.manifest.segments[0]
    import_rows(tmp_path, "kr", [decision(4, "2"), decision(5, "2")])
    with open_store("kr") as store:
        assert store.manifest.segments[0] == full
        assert [segment.decisions for segment in store.manifest.segments] == [2, 1, 2]
        assert {found.id for found in find_basis(store, "선박 충돌", None).precedents} == {"4", "5"}


def test_bad_rows_are_listed_and_the_rest_come_in(tmp_path):
    bad = [
        {"act": ACT},
        {"act": ACT, "article": "9", "valid_from": "soon"},
        {"act": "42 U.S.C.", "article": "1"},
        7,
    ]
    path = write_rows(tmp_path / "rows.jsonl", [*provisions(), *bad])
    path.write_bytes(path.read_bytes() + b"{broken\n")
    result = import_paths("kr", [path])
    assert [refusal.where.rpartition(":")[2] for refusal in result.refused] == ["4", "5", "6", "7", "8"]
    assert "--law us" in result.refused[2].reason
    assert result.provisions == 3


def test_a_file_that_breaks_off_leaves_the_store_as_it_was(tmp_path):
    good = write_rows(tmp_path / "a.jsonl", provisions())
    cut = tmp_path / "b.jsonl.gz"
    cut.write_bytes(gzip.compress("\n".join(json.dumps(decision(n)) for n in range(50)).encode())[:-30])
    with pytest.raises(UsageError, match="nothing was imported"):
        import_paths("kr", [good, cut])
    assert status("kr", ACT, "1") == "unverifiable"
    assert holdings("kr").decisions == 0


def test_another_process_reads_during_an_import_and_an_open_reader_outlives_it(tmp_path):
    import_rows(tmp_path, "kr", [*provisions(), decision(1)])
    script = (
        "from vouchgraph.tools.law.store.stats import *; print(store_stats('kr').jurisdictions[0].decisions)"
    )
    seen = []

    def items():
        yield Decision("2", date(2011, 1, 1), text="민법 제1조")
        seen.append(subprocess.check_output([sys.executable, "-c", script]).strip())

    with open_store("kr") as reader:
        import_items("kr", items())
        assert [found.id for found in find_basis(reader, "임대차 보증금", None).precedents] == ["1"]
    assert seen == [b"1"]
    assert holdings("kr").decisions == 2


def test_a_few_imported_articles_do_not_hide_the_bundled_ones(tmp_path):
    import_rows(tmp_path, "kr", [{"act": "민법", "article": "750", "title": "불법행위"}])
    assert status("kr", "민법", "390") == "grounded"
    known = look_up("kr", "민법", "750", "1999-01-01")
    assert (known.status, known.title) == ("grounded", "불법행위")


def test_an_article_with_no_start_stands_only_on_the_stores_date(tmp_path):
    import_rows(tmp_path, "kr", [{"act": ACT, "article": "1"}], as_of=date(2020, 2, 2))
    assert (look_up("kr", ACT, "1").status, look_up("kr", ACT, "1").date) == ("grounded", date(2020, 2, 2))
    assert status("kr", ACT, "1", "2019-01-01") == "unverifiable"


@pytest.mark.parametrize(
    ("manifest", "error", "message"), [('{"format": 99}', UsageError, "newer"), ("{", VouchError, "damaged")]
)
def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path, manifest, error, message):
    path = store_folder("kr") / "manifest.json"
    path.write_text(manifest)
    with pytest.raises(error, match=message):
        check_text("민법 제1조", "kr")
    with pytest.raises(error, match=message):
        import_rows(tmp_path, "kr", provisions())
    assert path.read_text() == manifest


def test_quotes_and_patterns_in_paths_and_queries_stay_text(tmp_path, monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / "o'brien [1]*" / "act=x"))
    import_rows(tmp_path, "kr", [*provisions(), decision(1)])
    assert check_text(f"{ACT} 제1조", "kr", query="임대차 보증금 반환'); DROP TABLE asked; --\0").ok
