import json

import pytest

from support.fixing import edit
from support.projects import run_json
from support.providers import MODELS, stand_in
from vouchgraph.evals.typecheck.cases import MODULE, Case, Truth, truth_about
from vouchgraph.evals.typecheck.projects import project_of

TASK = {
    "entry_point": "quiet",
    "prompt": 'def quiet(text: str) -> str:\n    """Lower case."""\n',
    "canonical_solution": "    return text.lower()\n",
    "base_input": [["Aß"]],
    "plus_input": [[""]],
}


def test_halting_is_the_start_of_five_rounds_and_replies_are_kept(tmp_path, monkeypatch):
    def script(request):
        if "<probes>" in request.text:
            return "<probes>\nimport solution\ndef probe_a():\n    return solution.quiet('A')\n</probes>"
        if "The type checker reports" in request.text:
            return edit("lowe()", "lower()", MODULE)
        assert 'solution.py:2: error: "str" has no attribute "lowe"' in request.text
        return edit("lowe()", "lowe()  # type: ignore", MODULE)

    (tmp_path / "tasks.jsonl").write_text(json.dumps(TASK))
    command = ["eval", "typecheck", "--only", "repair", "--tasks", tmp_path / "tasks.jsonl", "--faults", "1"]
    with stand_in(script, monkeypatch.setenv) as server:
        _, report = run_json(*command, "--model", MODELS["openai"], "--jobs", "1")

    (template,), (raw,) = (row["trajectories"] for row in report["repair"])
    assert template["halting"] == template["fixed"]
    assert [template["fixed"][field] for field in ("verdict", "restored", "calls")] == ["verified", True, 1]
    assert [raw["halting"][field] for field in ("halted", "rounds", "calls")] == ["deadlock", 1, 2]
    assert [raw["fixed"][field] for field in ("verdict", "rounds", "calls")] == ["failed", 5, 10]
    assert sum("<probes>" in request.text for request in server.requests) == 1


@pytest.mark.parametrize(
    ("old", "new", "truth"),
    [
        ("str", "float", Truth(changed=False, silenced=False, restored=True)),
        ("x %", "int(x) %", Truth(changed=True, silenced=False, restored=False)),
        ("x: str", "x", Truth(changed=False, silenced=True, restored=True)),
    ],
)
def test_the_hidden_checks_notice_changed_behaviour_and_silencing(old, new, truth):
    faulty = "def part(x: str) -> float:\n    return x % 1.0\n"
    case = Case("part", faulty, faulty.replace("str", "float"), ("part(2.5)",))
    project = project_of("small", {MODULE: faulty.encode()}, "mypy")
    assert truth_about(project, case, faulty.replace(old, new)) == truth
