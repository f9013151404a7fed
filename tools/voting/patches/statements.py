"""The statements of a Python file that an edit alters, types apart."""

import ast
import builtins
import difflib
from collections.abc import Iterator
from typing import NamedTuple

from ...repo.source import parse_python
from .erasure import without_types

_Block = ast.stmt | ast.excepthandler | ast.match_case


class Statement(NamedTuple):
    """`text` leaves out the statements inside this one. `imports` is the name that an import binds."""

    text: str
    lines: range
    in_function: bool
    raises: bool
    imports: str | None


def altered(old: bytes, new: bytes) -> tuple[list[Statement], list[Statement]]:
    """Return the old statements that change, go or get a new neighbour, and the new ones."""
    trees = [without_types(parse_python(data) or ast.Module([], [])) for data in (old, new)]
    before, after = (list(_statements(tree, 0, False)) for tree in trees)
    taken = {*vars(builtins), "*", *_bound(trees[0])}
    gone: list[Statement] = []
    added: list[Statement] = []
    matcher = difflib.SequenceMatcher(None, *([one.text for one in side] for side in (before, after)), False)
    for kind, start, end, first, last in matcher.get_opcodes():
        # One more import changes nothing that worked, unless it takes over a name.
        fresh = [one for one in after[first:last] if one.imports is None or one.imports in taken]
        if kind != "equal":
            gone += before[start:end]
            added += fresh
        if kind == "insert" and fresh and before:
            follows = start < len(before) and before[start].in_function == fresh[0].in_function
            gone.append(before[start if follows else start - 1])
    return gone, added


def _bound(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _statements(node: ast.AST, depth: int, in_function: bool) -> Iterator[Statement]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _Block):
            continue
        own = [part for part in ast.iter_child_nodes(child) if not isinstance(part, _Block)]
        plain = [value for _, value in ast.iter_fields(child) if isinstance(value, str | int | None)]
        plain += child.names if isinstance(child, ast.Global | ast.Nonlocal) else []
        branch = [name for name in ("orelse", "finalbody") if child in getattr(node, name, [])]
        text = f"{depth} {type(child).__name__} {branch} {plain} {[ast.dump(part) for part in own]}"
        function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
        place = child.pattern if isinstance(child, ast.match_case) else child
        # A changed signature shows in any call.
        last = max(
            [place.lineno, *(getattr(part, "end_lineno", 0) or 0 for part in own + [child] * function)]
        )
        single = isinstance(child, ast.Import | ast.ImportFrom) and len(child.names) == 1
        imports = next(_bound(ast.Module([child], []))) if single and isinstance(child, ast.stmt) else None
        inside = in_function or function
        yield Statement(text, range(place.lineno, last + 1), inside, isinstance(child, ast.Raise), imports)
        yield from _statements(child, depth + 1, inside)
