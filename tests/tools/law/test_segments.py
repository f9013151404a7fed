"""However decisions arrive, the store ends up with the same ones, and the same graph."""

import json
import random
import shutil
from datetime import date
from pathlib import Path

import pytest

from support.cluster import ray_cluster
from support.law import ACT, decision, holdings, import_rows, look_up, provisions
from vouchgraph.core.errors import VouchError
from vouchgraph.tools.law import importer
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.records import Decision
from vouchgraph.tools.law.relevance.signals import Evidence
from vouchgraph.tools.law.store import indexes, open_store, segments, sql
from vouchgraph.tools.law.store.reader import store_folder


def graph(law="kr"):
    with open_store(law) as store:
        rows = store.rows(f"SELECT doc, id, text FROM {store.table('decisions')}")
        edges = store.edges(doc for doc, _, _ in rows)
        counted = store.rows(f"SELECT coalesce(sum(n), 0) FROM {store.table('counts')}")
        assert len(rows) == len({id for _, id, _ in rows}) == store.decisions
        assert counted == [(sum(map(len, edges.values())),)] == [(store.holdings().edges,)]
        return {id: (text, edges[doc]) for doc, id, text in rows}


def table(name):
    with open_store("kr") as store:
        return store.rows(f"FROM {store.table(name)} ORDER BY ALL")


def test_of_records_with_one_id_the_fuller_or_else_the_later_is_kept(monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT", 4)
    monkeypatch.setattr(segments, "_SMALL", 2)
    chance, expected = random.Random(0), {}
    for _ in range(5):
        before, batch = dict(expected), []
        for _ in range(chance.randint(1, 9)):
            id, text = str(chance.randrange(10)), chance.choice([None, "가", "나"])
            articles = sorted(chance.sample("123", chance.randint(0, 2)))
            batch.append(Decision(id, date(2010, 1, 1), text=text, cites=[(ACT, a) for a in articles]))
            if text or not expected.get(id, (None,))[0]:
                expected[id] = (text, [(f"{ACT}|{a}", 2010) for a in articles])
        result = importer.import_items("kr", batch, bundled=False)
        assert graph() == expected
        assert result.new_decisions == sum(before.get(id) != record for id, record in expected.items())


def test_ids_that_only_share_a_hash_are_both_kept(tmp_path):
    import_rows(tmp_path, "kr", [decision(1), decision(2)])
    with importer.writing("kr", store_folder("kr"), bundled=False, progress=print) as (store, db, staging):
        db.execute("CREATE TEMP MACRO hash(id) AS 0::UBIGINT")
        writer = segments.SegmentWriter(db, store.folder, staging, store.manifest)
        writer.add(f"(SELECT * REPLACE ('new' AS digest) FROM {store.table('decisions')} WHERE id = '1')")
        assert writer.finish(print) == 1
        assert db.execute("FROM twice").fetchall() == [(0,)]
        assert [part.decisions for part in store.manifest.segments] == [2]


def test_a_store_of_format_1_opens_whole_and_grows(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("format1"), store_folder("kr"), dirs_exist_ok=True)
    assert json.loads((store_folder("kr") / "manifest.json").read_text())["format"] == 1
    old = {str(n): (f"{ACT} 제{n}조에 따른다.", [(f"{ACT}|{n}", 2010)]) for n in (1, 2, 3)}
    assert (graph(), holdings("kr").texts, look_up("kr", ACT, "2").title) == (old, 3, "선박의 충돌")
    assert check_text(
        f"{ACT} 제1조, 대법원 2010. 5. 6. 선고 2009다1 판결", "kr", query="임대차 보증금 반환"
    ).ok
    monkeypatch.setattr(segments, "_SMALL", 2)
    import_rows(tmp_path, "kr", [decision(4, "2")])
    assert graph() == old | {"4": old["2"]}
    with open_store("kr") as store:
        similar = Evidence(store, "선박 충돌", date(2020, 1, 1)).edges
        assert (len(store.manifest.segments), [*similar.values()]) == (2, [old["2"][1]] * 2)
    assert import_rows(tmp_path, "kr", [decision(1), decision(3, "1")]).new_decisions == 1
    assert graph() == old | {"3": old["1"], "4": old["2"]}


def test_an_index_built_in_turns_is_the_same(tmp_path, monkeypatch):
    rows = [decision(n, str(n % 3 + 1)) for n in range(9)]
    import_rows(tmp_path, "kr", rows)
    whole = table("terms")
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / "other"))
    monkeypatch.setattr(sql, "_TERMS_AT_ONCE", 50)
    import_rows(tmp_path, "kr", rows)
    assert table("terms") == whole != []


@pytest.mark.parametrize("paired", [100, 3])
def test_co_citation_is_counted_both_ways_and_a_sample_is_scaled_up(monkeypatch, paired):
    monkeypatch.setattr(indexes, "_PAIRED", paired)
    importer.import_items(
        "kr", [Decision(str(n), date(2010, 1, 1), cites=[("a", "1"), ("a", "2")]) for n in range(6)]
    )
    assert table("pairs") == [(f"a|{one}", f"a|{other}", 2010, 6) for one in "12" for other in "12"]


def test_a_file_of_edges_that_is_cut_short_is_named(tmp_path):
    import_rows(tmp_path, "kr", [decision(1)])
    [path] = store_folder("kr").glob("*/edges.bin")
    whole = path.read_bytes()
    for size in (0, 10, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(VouchError, match=r"edges\.bin"):
            graph()


def test_workers_here_and_on_ray_make_the_same_store(tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_CHARACTERS", 500)
    import_rows(tmp_path, "kr", provisions())
    rows = [decision(n % 15, str(n % 3 + 1)) for n in range(20)]

    def imported(name, **options):
        shutil.copytree(first, tmp_path / name / "law" / "kr")
        monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / name))
        assert import_rows(tmp_path, "kr", rows, **options).new_decisions == 15
        return table("decisions")

    first = store_folder("kr")
    alone = imported("alone", jobs=1)
    assert imported("processes", jobs=2) == alone
    with ray_cluster(monkeypatch.setenv) as cluster:
        assert imported("ray", ray=cluster.address) == alone
        assert list(cluster.logs.rglob("worker-*"))
