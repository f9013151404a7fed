from vouchgraph.evals.vote.data import Problem, essence
from vouchgraph.evals.vote.hidden import hidden_inputs
from vouchgraph.evals.vote.labels import BASE, label
from vouchgraph.sandbox.backends import open_sandbox

HALF = Problem(
    "Toy/1",
    "half",
    "",
    {"canonical_solution": "def half(x): return x / 2", "base_input": [[2]], "plus_input": [[-3]], "atol": 0},
)


def test_a_program_is_right_only_where_it_passes_every_hidden_input():
    bodies = ["x * 0.5 + 1e-9", "abs(x) / 2", "x / 0", "__import__('os')._exit(0)"]
    programs = [f"def half(x): return {body}" for body in bodies]
    assert label(open_sandbox(), HALF, programs) == [True, False, False, False]
    assert label(open_sandbox(), HALF, programs, BASE) == [True, True, False, False]
    assert label(None, HALF, programs[::-1]) == [False, False, False, True], "read from the cache"


def test_tuples_come_back_where_the_task_has_them():
    problem = Problem("Mbpp/75", "f", "", {"base_input": [[[[1, 2]], [3]]], "plus_input": []})
    assert hidden_inputs(problem) == [[[[(1, 2)], [3]]], []]


def test_comments_and_docstrings_do_not_make_another_program():
    assert essence("def f():\n    'Doc.'\n    return 1  # one") == essence("def f(): return 1")
