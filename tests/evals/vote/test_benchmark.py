"""The benchmark's commands, on a toy data set whose figures can be worked out by hand."""

import gzip
import json

import pytest

from support.projects import run, run_json
from support.providers import MODELS, stand_in
from vouchgraph.evals.vote.data import SPLITS
from vouchgraph.tools.voting.confidence import SHIPPED, Calibration

PROMPT = 'def double(x):\n    """\n    >>> double(2)\n    4\n    >>> double(3)\n    6\n    """\n'
RIGHT, SQUARE, POSITIVE = (f"def double(x): return {body}" for body in ("2 * x", "x * x", "2 * abs(x)"))
POOLS = {"humaneval": [SQUARE] * 6 + [RIGHT] * 4, "mbpp": [POSITIVE] * 8 + [RIGHT] * 2}


def save(path, **record):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(record | {"entry_point": "double"}).encode()))


@pytest.fixture
def data(tmp_path):
    hidden = {
        "canonical_solution": "    return x + x",
        "base_input": [[5]],
        "plus_input": [[-7777]],
        "atol": 0,
    }
    for name, samples in POOLS.items():
        save(tmp_path / f"{name}plus.jsonl.gz", task_id=name, prompt=PROMPT, **hidden)
        for model in [*SPLITS["dev"], *SPLITS["report"]]:
            save(tmp_path / "pools" / f"{name}__{model}.jsonl.gz", task_id=name, samples=samples)
    return tmp_path


def rows(report, table):
    return {row[0]: row[1:] for row in report["tables"][table]["rows"]}


def test_rules_are_scored_between_a_random_and_the_best_pick(data):
    status, report = run_json("eval", "vote", "--data", data)
    scored = {name: row[:3] for name, row in rows(report, "rules").items()}

    assert status == 0
    assert scored["random pick"] == [40, 20, 0]
    assert scored["semanticvote"] == scored["default, expected outputs withheld"] == [0, 0, -42.9]
    assert scored["default"] == [100, 0, 28.6]
    assert rows(report, "pools")["MBPP+"][-3:] == [0, 100, -25], "a selection failure"
    assert rows(report, "candidates")[6] == [0, 0, 0, 0], "no right program yet"


def test_the_chart_is_drawn(data):
    pytest.importorskip("matplotlib")
    shown = run("eval", "vote", "--data", data, "--split", "dev", "--chart", data / "vote.svg").stdout

    assert "| best pick | 100.0 | 100.0 | 100.0 |" in shown
    assert "Gap closed, by rule" in (data / "vote.svg").read_text()


def test_the_fit_writes_what_the_product_reads(data):
    run_json("eval", "vote-fit", "--data", data, "--out", data / "fit.json")
    fitted = Calibration(**json.loads((data / "fit.json").read_text()))

    assert fitted.weights.keys() == SHIPPED.weights.keys()
    assert fitted.weights["dropped"] > 0, "here only the pool with dropped programs has a right winner"


def test_a_model_is_asked_once_and_sees_nothing_hidden(data, monkeypatch):
    asked = []

    def script(request):
        asked.append(request.text)
        if "<result>" in request.text:
            return f"<result>{2 * int(request.messages[0][1].splitlines()[2][7:-1])}</result>"
        return json.dumps({"inputs": ["-1", "4"]})

    with stand_in(script, monkeypatch.setenv):
        for _ in range(2):
            _, report = run_json("eval", "vote-model", "--data", data, "--model", MODELS["openai"])

    assert rows(report, "default")["grown, sketch and tie-break"][:2] == [100, 100]
    assert len(asked) == 3
    assert not [text for text in asked if "7777" in text or "x + x" in text or "abs" in text]


def test_model_written_tests_outvote_a_wrong_majority(data):
    bodies = ["    return x * x\nprint(1 / 0)"] * 2 + ["    return 2 * x"]
    tests = ["double(3) == 6\nassert double(4) == 8", "double(3) == 6\nassert double("]
    for kind, samples in (("solutions", bodies), ("tests", tests)):
        path = data / f"codet_{kind}_humaneval_codegen16b.jsonl.gz"
        save(path, task_id="humaneval", prompt="def double(x):\n", samples=samples)
    scored = rows(run_json("eval", "vote-codet", "--data", data)[1], "codet")

    assert [scored[name][0] for name in ("random pick", "semanticvote", "default")] == [33.3, 0, 100]


def test_missing_data_is_bad_input(tmp_path):
    status, report = run_json("eval", "vote", "--data", tmp_path)
    assert (status, "cannot read" in report["error"]) == (2, True)
