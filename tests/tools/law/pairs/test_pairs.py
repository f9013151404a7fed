import json
from datetime import date

import pytest

from support.law import import_rows
from support.pairs import decisions, fill
from vouchgraph.apps.api import law_pairs
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.pairs.corruptions import CORRUPTIONS
from vouchgraph.tools.law.pairs.files import read_pairs
from vouchgraph.tools.law.pairs.spelling import shape


def made(folder, law, **options):
    law_pairs(law, folder / "out", **options)
    return [read_pairs(folder / "out" / name) for name in ("train.jsonl", "test.jsonl")]


@pytest.mark.parametrize("law", ["us", "kr", "ua"])
def test_cite_confirms_each_corruption_and_the_sides_look_alike(tmp_path, law):
    fill(tmp_path, law, 20)
    train, test = made(tmp_path, law, held_out=0.25)
    assert test
    assert not {pair.decision for pair in train} & {pair.decision for pair in test}
    texts = {row["id"]: " ".join(row["text"].split()) for row in decisions(law, 20)}
    for pair in train + test:
        assert pair.prompt + pair.chosen == f"{pair.date[:4]}: {texts[pair.decision]}"
        assert pair.chosen != pair.rejected
        assert shape(pair.chosen) == shape(pair.rejected)
    examples = {pair.corruption: pair for pair in train + test}
    assert examples.keys() == CORRUPTIONS.keys()
    for kind, pair in examples.items():
        both = f"{pair.prompt}{pair.chosen}\n\n{pair.prompt}{pair.rejected}"
        real, corrupted = check_text(both, law, date=date.fromisoformat(pair.date)).citations
        assert (real.status, corrupted.status) == ("grounded", CORRUPTIONS[kind])
        assert (real.act != corrupted.act, real.article == corrupted.article) == (kind == "other_act",) * 2


def test_only_the_seed_changes_the_pairs(tmp_path, monkeypatch):
    fill(tmp_path, "ua", 12)
    first = made(tmp_path, "ua", decisions=8)
    assert len(first[0] + first[1]) == 8
    assert made(tmp_path, "ua", decisions=8, seed=1) != first
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path / "other"))
    import_rows(tmp_path, "ua", decisions("ua", 12)[::-1])
    assert made(tmp_path, "ua", decisions=8) == first


def test_passages_that_are_wrong_or_shared_or_give_their_number_away_are_left_out(tmp_path):
    texts = [
        "See 9 U.S.C. § 4 on that.",
        "See 9 U.S.C. § 4 on that.",
        "See 9 U.S.C. § 99 on that.",
        "This section 1983 suit arises under 42 U.S.C. § 1983 alone.",
    ]
    import_rows(tmp_path, "us", [{"id": n, "date": "1999-01-01", "text": t} for n, t in enumerate(texts)])
    train, test = made(tmp_path, "us", held_out=0.9)
    assert ([pair.chosen for pair in train], test) == ([" 9 U.S.C. § 4 on that."], [])


def test_what_the_decision_cites_elsewhere_is_no_corruption(tmp_path):
    others = [{"act": "9 U.S.C.", "article": str(n)} for n in (1, 2, 3, 5, 6, 7, 8)]
    import_rows(
        tmp_path, "us", [{"id": 1, "date": "1999-01-01", "text": "See 9 U.S.C. § 4.", "gold": others}]
    )
    assert [pair.rejected for pair in made(tmp_path, "us")[0]] == [" 9 U.S.C. § 9."]


def test_a_korean_particle_still_fits_the_new_number():
    assert shape("3조의2") == shape("7조의4") != shape("3조의3") == shape("3조의6") != shape("3조의7")


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "law import"), ({"held_out": 1}, "--held-out"), ({"decisions": 0}, "--decisions")],
)
def test_an_empty_store_and_bad_options_are_named(tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        law_pairs("us", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_files_as_people_save_them(tmp_path):
    path, line = (
        tmp_path / "pairs.jsonl",
        json.dumps({"prompt": "§", "chosen": "a", "rejected": "b"}, ensure_ascii=False),
    )
    path.write_bytes(f"{line}\r\n\r\n{line}".encode("utf-8-sig"))
    assert [pair.prompt for pair in read_pairs(path)] == ["§", "§"]
    for data, message in [
        (line.encode("utf-16"), ":1 is UTF-16"),
        (line.encode("cp1252"), ":1 is not UTF-8"),
        (f'{line}\n{{"prompt": "p", "chosen": "c"}}'.encode(), ":2: rejected"),
    ]:
        path.write_bytes(data)
        with pytest.raises(UsageError, match=message):
            read_pairs(path)
