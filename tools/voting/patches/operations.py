"""What a repair takes out of a function. Of code that only crashed, the text alone says what it meant."""

import ast
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from ...repo.source import parse_python

_MISSPELT = 0.8


def lost_operations(old: bytes, new: bytes) -> list[str]:
    """The members, calls, operators, subscripts and constants that a function no longer has.

    A name may give way to one that is spelt nearly alike.
    """
    after = _by_function(new)
    lost: list[str] = []
    for function, had in _by_function(old).items():
        has = after.get(function, Counter[str]())
        names = [one for one in has - had if one.isidentifier()]
        lost += [one for one in had - has if not get_close_matches(one, names, cutoff=_MISSPELT)]
    return lost


def _by_function(source: bytes) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = {}
    for node in ast.walk(parse_python(source) or ast.Module([], [])):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            operations = found.setdefault(node.name, Counter())
            for statement in node.body:
                operations.update(_operations(statement))
    return found


def _operations(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Attribute(attr=name) | ast.Call(func=ast.Name(id=name)):
            yield name
        case ast.Constant():
            # "1" may become 1.
            yield f"the constant {node.value!s:.40}"
        case ast.Subscript():
            yield "a subscript"
        case ast.operator() | ast.unaryop() | ast.cmpop() | ast.boolop():
            yield f"the operator {type(node).__name__}"
        case ast.JoinedStr():
            yield from ["the operator Add"] * (len(node.values) - 1)
        case _:
            pass
    types = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in types:
            yield from _operations(child)
