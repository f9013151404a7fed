"""`fix` on a model that only rewrites a function, and whose samples repeat each other."""

from types import SimpleNamespace

import pytest

from support.fixing import BUGGY
from support.projects import run_json, write
from vouchgraph.agents.models import Model

ISSUE = "`clamp(12, 0, 9)` returns 0, but it should return 9."
RIGHT = "    return max(low, min(value, high))"
WRONG = "    return high"
COPY = BUGGY.partition("\n")[2]


@pytest.fixture
def small(monkeypatch):
    """Give the body that the model writes when it sees the old one, and when it does not."""

    def answer(seen, afresh):
        def ask(self, key, messages, *, prefill, **options):
            body = seen if "This function has a bug" in messages[0].text else afresh
            return SimpleNamespace(lost=None, text=f"{prefill}\n{body}\n")

        monkeypatch.setattr(Model, "ask", ask)

    return answer


def fix(root):
    return run_json("fix", "-m", ISSUE, "--repo", root, "-n", 16)[1]


@pytest.mark.parametrize(
    ("seen", "afresh", "verdict"),
    [(COPY, WRONG, "review"), (WRONG, RIGHT, "review"), (RIGHT, RIGHT, "verified")],
)
def test_both_wordings_have_to_agree(seen, afresh, verdict, small, tmp_path):
    small(seen, afresh)

    result = fix(write(tmp_path, {"calc.py": BUGGY}))

    assert result["verdict"] == verdict, result["reason"]
    assert ("one wording only" in result["reason"]) == (verdict == "review")
    assert "As described" not in result["patch"]


def test_passing_the_projects_tests_is_no_second_wording(small, project):
    small("    return max(0, min(value, high))", COPY)

    result = fix(project)

    assert (result["verdict"], "one wording only" in result["reason"]) == ("review", True), result["reason"]


def test_a_rewritten_body_keeps_the_imports_that_it_starts_with(small, tmp_path):
    body = "    return sorted([low, value, high], key=operator.pos)[1]"
    small(body, body)

    result = fix(write(tmp_path, {"calc.py": BUGGY.replace(":\n", ":\n    import operator\n", 1)}))

    assert result["verdict"] == "verified", result["reason"]
    assert "\n     import operator\n" in result["patch"]


def test_a_type_repair_may_change_the_signature_and_nothing_else_is_lost(monkeypatch, tmp_path):
    old = 'def root(number: str) -> float:\n    """The root."""\n    import math\n    return math.sqrt(number)\n'
    rest = 'number: float) -> float:\n    """Mine."""\n    return math.sqrt(number)\n'
    monkeypatch.setattr(
        Model, "ask", lambda *_, prefill, **options: SimpleNamespace(lost=None, text=prefill + rest)
    )

    run_json(
        "typecheck", "--fix", "--apply", "--checker", "mypy", "--repo", write(tmp_path, {"calc.py": old})
    )

    assert (tmp_path / "calc.py").read_text() == old.replace("str", "float")
