"""Whether an outcome is what an example expects."""

import ast
import cmath
from functools import lru_cache
from typing import Any, cast

from ...core.results.vote import Outcome
from ...sandbox.runner.guest.canonical import DIGITS, bounded, canonical
from .examples import Example
from .literals import parse_expression, parse_literal

# Their canonical text holds a list, but none of them equals one.
_UNEQUAL = frozenset({"iterator", "deque", "ndarray", "dict_keys", "dict_values", "dict_items"})
_FALSE = frozenset({"None", "False", "0", "0.0", "''", "b''", "[]", "()", "{}", "set()", "bool(False)"})
_CLOSE = 1e-3
PRINTS = "prints "


def printing(text: str) -> str:
    """The value of a call that returns nothing and prints this."""
    return PRINTS + bounded(repr("\n".join(line.rstrip() for line in text.strip("\n").split("\n"))))


@lru_cache(maxsize=8192)
def meets(outcome: Outcome, example: Example) -> bool:
    """Compare as Python's `==` does, or as the example says, to the digits that an outcome keeps."""
    expected = parse_literal(example.expected)
    if example.comparison == "raises" or not outcome.ok:
        return example.comparison == "raises" and outcome.status == expected
    printed = outcome.value.startswith(PRINTS) and example.comparison in ("doctest", "printed")
    if printed or example.comparison == "printed":
        return outcome.value == printing(expected if example.comparison == "printed" else example.expected)
    if example.comparison == "truth":
        return (outcome.value not in _FALSE) == expected
    if outcome.value == bounded(canonical(expected)):
        return True
    try:
        value = value_of(outcome.value, iterated=example.comparison in ("set", "sorted"))
        if example.comparison == "set":
            return set(value) == set(expected)
        if example.comparison == "sorted":
            return _equal(sorted(value), sorted(expected))
        return (
            cmath.isclose(value, expected, rel_tol=_CLOSE)
            if example.comparison == "close"
            else _equal(value, expected)
        )
    except (ValueError, TypeError, OverflowError):
        return False


def value_of(text: str, *, iterated: bool = False) -> Any:
    """Return the plain value that canonical text stands for, or raise `ValueError`."""

    class Unwrap(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            name = ast.unparse(node.func)
            if len(node.args) != 1 or node.keywords or (name in _UNEQUAL and not iterated):
                return node
            content = self.visit(node.args[0])
            if name == "OrderedDict":
                return parse_expression(repr(dict(parse_literal(content))))
            # Decimal('1') and PosixPath('a') are reprs, and no strings.
            is_text = isinstance(content, ast.Constant) and isinstance(content.value, str)
            return node if is_text and name != "str_" else content

    try:
        return parse_literal(Unwrap().visit(parse_expression(text)))
    except (TypeError, RecursionError) as error:
        raise ValueError("not a plain value") from error


def _equal(left: Any, right: Any) -> bool:
    """`right` is what is expected. A whole number has to be met exactly."""
    kinds = {cast(Any, type(left)), cast(Any, type(right))}
    if type(right) in (float, complex) and kinds <= {float, complex, int}:
        return cmath.isclose(left, right, rel_tol=10.0 ** (1 - DIGITS))
    if kinds in ({list}, {tuple}):
        return len(left) == len(right) and all(map(_equal, left, right))
    if kinds == {dict}:
        return left.keys() == right.keys() and all(_equal(left[key], right[key]) for key in left)
    return left == right
