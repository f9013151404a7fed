import ast
from collections import Counter

from support.projects import write
from vouchgraph.core.syntax import syntax_tree
from vouchgraph.evals.typecheck.faults import faults, with_faults
from vouchgraph.evals.typecheck.history import disagreement
from vouchgraph.evals.typecheck.marking import marked_types
from vouchgraph.tools.repo.snapshot import take_snapshot

PYTHON = """def label(name: str, width: int) -> str:
    text: str = "é" + name.strip()
    size: int = len(text)
    return pad(text, width)
def pad(text: str, width: int) -> str:
    return f"{text.upper():{width}}"
"""
TYPESCRIPT = "function f(a: number, b: string) { const c: number = g(a, b); return h(b.length) }\n"


def test_faults_are_seeded_and_leave_the_syntax_whole(tmp_path):
    snapshot = take_snapshot(write(tmp_path, {"a.py": PYTHON, "a.ts": TYPESCRIPT, "tests/test_a.py": PYTHON}))
    seeded = list(faults(snapshot, 1))
    assert seeded == list(faults(snapshot, 1)) != list(faults(snapshot, 2))
    assert len({(fault.path, fault.kind) for fault in seeded}) == 2 * 7
    python = [fault for fault in seeded if fault.path == "a.py"]
    for chosen in [*([fault] for fault in python), python]:
        assert ast.dump(syntax_tree(with_faults(snapshot, chosen)["a.py"])) != ast.dump(syntax_tree(PYTHON))


def test_the_judge_of_commits_notices_both_kinds_of_mistake():
    old, new, moved = ("a.py", "wrong", "x"), ("a.py", "wrong", "y"), ("b.py", "wrong", "x")
    before, after = Counter([old]), Counter([old, new])
    assert disagreement(before, after, Counter([new])) == ([], [])
    assert disagreement(before, after, Counter()) == (["a.py wrong"], [])
    assert disagreement(before, after, after) == ([], ["a.py wrong x"])
    assert disagreement(before, Counter([moved]), Counter()) == ([], [])


def test_the_outermost_marked_pair_is_the_truth():
    assert marked_types("no types\n ⟦Aa[x]⟧ to ⟦Eb[y]⟧\n  ⟦Ax⟧ to ⟦Ey⟧") == ("b[y]", "a[x]")
    assert marked_types("only ⟦Aa⟧") is None
