import gzip
import json

from support.pairs import decisions
from vouchgraph.evals.train.rivals import baselines
from vouchgraph.evals.train.run import run
from vouchgraph.tools.law.pairs.files import Pair
from vouchgraph.tools.law.training.scoring import shares


def test_the_store_catches_what_it_can_look_up_and_the_format_tells_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("vouchgraph.evals.cite.corpus._HELD_OUT", {"ua": (20, 4)})
    (tmp_path / "ua").mkdir()
    for name, rows in {
        "decisions": decisions("ua"),
        "provisions": [{"act": "Закон", "article": "1"}],
    }.items():
        lines = "\n".join(map(json.dumps, rows))
        (tmp_path / "ua" / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    result = run(tmp_path, "ua", None, None, print)
    assert (result.train_pairs, result.test_pairs["all"], result.training) == (20, 20, None)
    assert [result.accuracy["the store"][kind] for kind in ("invented", "anachronism")] == [1, 1]
    assert {*result.accuracy["shorter text"].values(), *result.accuracy["format"].values()} == {0.5}


def test_the_baselines_would_see_a_giveaway():
    pairs = [Pair(prompt="p", chosen=f"§ {n}", rejected=f"§ {n}-1") for n in range(10)]
    found = {name: shares(pairs, map(rival, pairs))["all"] for name, rival in baselines(pairs).items()}
    assert found == {"shorter text": 1, "format": 1, "lower number": 1, "characters": 1, "most cited": 0.5}
