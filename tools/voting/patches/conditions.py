"""The conditions that an edit adds. A line that ran may still have run only one of its arms."""

import ast
import copy
from collections.abc import Iterator

from ...repo.source import parse_python
from ..literals import parse_expression

# What a probe raises when it springs a trap. Nothing in Python raises it by itself.
SPRUNG = "FloatingPointError"


def traps(old: bytes, new: bytes) -> Iterator[tuple[int, bytes]]:
    """For each outcome of each new condition: its line, and source that raises on that outcome."""
    before, after = (parse_python(data) or ast.Module([], []) for data in (old, new))
    known = set(map(ast.dump, _conditions(before)))
    for condition in dict.fromkeys(_conditions(after)):
        for spared in () if ast.dump(condition) in known else (True, False):
            guard = f"lambda value: value if bool(value) is {spared} else (_ for _ in ()).throw({SPRUNG})"
            trap = ast.Call(parse_expression(guard), [condition], [])
            # A memo entry makes the copy hold the trap where the condition was.
            yield condition.lineno, ast.unparse(copy.deepcopy(after, {id(condition): trap})).encode()


def _conditions(tree: ast.Module) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test):
                yield from [] if ast.unparse(test).endswith("TYPE_CHECKING") else [test]
            case ast.BoolOp(values=values):
                yield from values[:-1]
            case ast.comprehension(ifs=tests):
                yield from tests
            case _:
                pass
