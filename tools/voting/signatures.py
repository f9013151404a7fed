"""First inputs for a function that has no examples, from its parameters' annotations and names."""

import ast
from itertools import islice, product
from typing import Any

from .literals import Arguments, parse_expression

_MAX_GUESSES = 64
_SCALARS: dict[str, list[Any]] = {
    "int": [3, 7, 2, 12, 5],
    "float": [2.5, 0.75, 4.0, 10.2],
    "str": ["Hello world", "abba", "a1 b2", "cat"],
    "bool": [True, False],
    "bytes": [b"abc", b"\x00\x01"],
    "complex": [1 + 2j],
    "none": [None],
}
_SEQUENCES = {"list", "sequence", "iterable", "collection", "mutablesequence", "iterator"}
_ANY = ["int", "list[int]", "str", "list[str]", "list[list[int]]", "dict[str, int]", "list[tuple[int, int]]"]
_HINTS = {
    "list[int]": (
        "xs",
        "ys",
        "arr",
        "l",
        "lst",
        "list",
        "nums",
        "numbers",
        "items",
        "values",
        "seq",
        "array",
    ),
    "str": ("s", "text", "string", "str", "word", "name", "line", "sentence", "txt"),
}


def guess_arguments(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[list[str]]:
    """Return a few argument lists for each way to type the parameters, the likeliest way first."""
    spec = function.args
    positional = [*spec.posonlyargs, *spec.args]
    required = (
        positional[: len(positional) - len(spec.defaults)]
        or positional[:1]
        or [spec.vararg][: bool(spec.vararg)]
    )
    keywords = [
        one for one, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if default is None
    ]
    options = [_types(parameter) for parameter in [*required, *keywords] if parameter]
    alike = [tuple(each[min(n, len(each) - 1)] for each in options) for n in range(len(_ANY))]
    names = tuple(parameter.arg for parameter in keywords)
    return [
        [
            str(Arguments(tuple(_sample(kind, turn + 2 * n) for n, kind in enumerate(kinds)), names))
            for turn in range(3)
        ]
        for kinds in dict.fromkeys([*alike, *islice(product(*options), _MAX_GUESSES)])
    ]


def _types(parameter: ast.arg) -> list[ast.expr]:
    if parameter.annotation is not None and _sample(parameter.annotation, 0) is not ...:
        return [parameter.annotation]
    hinted = [kind for kind, names in _HINTS.items() if parameter.arg.rstrip("0123456789_") in names]
    return [parse_expression(kind) for kind in dict.fromkeys([*hinted, *_ANY])]


def _sample(kind: ast.expr, turn: int) -> Any:
    """Return a value of the type, another for each turn, or `...` where no literal has that type."""
    match kind:
        case ast.Constant(value=str(text)):
            try:
                return _sample(parse_expression(text), turn)
            except ValueError:
                return ...
        case ast.BinOp(left=left, right=right):
            return _of("union", [left, right], turn)
        case ast.Subscript(value=outer, slice=inner):
            return _of(_name(outer), inner.elts if isinstance(inner, ast.Tuple) else [inner], turn)
        case _:
            return _of(_name(kind), [], turn)


def _name(kind: ast.expr) -> str:
    return ast.unparse(kind).rpartition(".")[2].lower()


def _of(name: str, inner: list[ast.expr], turn: int) -> Any:
    def item(position: int, offset: int) -> Any:
        value = _sample(inner[position], turn + offset) if position < len(inner) else ...
        return _of("int", [], turn + offset) if value is ... else value

    size = (4, 1, 3)[turn % 3]
    if name in _SCALARS:
        return _SCALARS[name][turn % len(_SCALARS[name])]
    if name in ("union", "optional", "annotated") and inner:
        return _sample(inner[turn % len(inner) * (name == "union")], turn)
    if name == "literal" and inner:
        return (
            getattr(inner[turn % len(inner)], "value", ...)
            if all(isinstance(one, ast.Constant) for one in inner)
            else ...
        )
    if name == "tuple" and inner and ast.unparse(inner[-1]) != "...":
        return tuple(item(n, n) for n in range(len(inner)))
    try:
        if name in ("dict", "mapping"):
            return {item(0, n): item(1, n + 1) for n in range(size)}
        if name in (*_SEQUENCES, "tuple", "set"):
            items = [item(0, 3 * n) for n in range(size)]
            return tuple(items) if name == "tuple" else set(items) if name == "set" else items
    except TypeError:
        pass
    return ...
