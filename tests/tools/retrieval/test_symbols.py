import argparse
import ast
import dataclasses
import inspect
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vouchgraph.tools.retrieval.document import read_document
from vouchgraph.tools.retrieval.symbols import find_symbols

AWKWARD = '''\
@first(
    1,
)
@second
class Über:
    text = """
def not_a_function():
    """
    async def method(
        self,
) -> int:
        product = (a
    @ b)
# a comment at the margin
        def inner(): return 1 + \\
2
        return [
0]

if ready:
    def guarded(): ...
else:
    pass
'''


def by_ast(node, scope=""):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield (
                scope + child.name,
                min(one.lineno for one in [child, *child.decorator_list]),
                child.end_lineno,
            )
            yield from by_ast(child, f"{scope}{child.name}.")
        else:
            yield from by_ast(child, scope)


@pytest.mark.parametrize(
    "source",
    [
        AWKWARD.encode(),
        b"\xef\xbb\xbf" + AWKWARD.replace("\n", "\r\n").encode(),
        *(Path(module.__file__).read_bytes() for module in (argparse, dataclasses, inspect)),
    ],
    ids=["awkward", "windows", "argparse", "dataclasses", "inspect"],
)
def test_python_agrees_with_the_parser(source):
    assert find_symbols("a.py", source) == list(by_ast(ast.parse(source)))


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.py", "def broken(:\n  print 'x'\n\ndef next(): pass", [("broken", 1, 2), ("next", 4, 4)]),
        (
            "a.ts",
            "@x\nexport class A {\n @d()\n m(){}\n f = () => 1\n}\ninterface I {}",
            [("A", 1, 6), ("A.m", 3, 4), ("A.f", 5, 5), ("I", 7, 7)],
        ),
        ("a.js", "A.prototype.z = () => {}\nexports.g = function () {\n}", [("A.z", 1, 1), ("g", 2, 3)]),
        ("a.tsx", "export const View = () => <b>it's</b>", [("View", 1, 1)]),
        ("a.go", "type T struct {\n}\n\nfunc (t *T) Run() {\n\tgo f()\n}\n", [("T", 1, 2), ("T.Run", 4, 6)]),
        ("a.rs", "impl Show for T {\n    pub fn show(&self) {\n    }\n}\n", [("T", 1, 4), ("T.show", 2, 3)]),
        (
            "A.java",
            "public class A {\n  int size(int a) {\n    if (a) {\n    }\n  }\n}\n",
            [("A", 1, 6), ("A.size", 2, 5)],
        ),
        ("a.rb", "class A\n  def go\n    1\n  end\nend\n", [("A", 1, 5), ("A.go", 2, 4)]),
        ("a.txt", "def f(): pass", []),
    ],
)
def test_languages(path, source, expected):
    assert find_symbols(path, source.encode()) == expected


PIECES = [
    "def f",
    "class C",
    "fn g",
    "(",
    ")",
    "{",
    "}",
    ":",
    "\n",
    "\r",
    "  ",
    "'",
    '"""',
    "@",
    "\\",
    "#",
    "é",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["a.py", "a.ts", "a.rs", "a.md"]))
def test_any_text_is_indexed_and_its_symbols_lie_inside_it(pieces, path):
    source = "".join(pieces).encode()
    document = read_document(path, source)
    assert all(1 <= one.start <= one.end <= source.count(b"\n") + 1 for one in document.symbols())
