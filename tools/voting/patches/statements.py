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
    """`text` leaves out the statements inside this one. `imports` is the name that an import binds.

    One that `guards` is a `raise` that takes no other statement's place.
    """

    text: str
    lines: range
    in_function: bool
    guards: bool
    imports: str | None
    reads: frozenset[str]


class Edit(NamedTuple):
    """Old statements that change, go or get a new neighbour; new ones; and the names that they give up."""

    gone: list[Statement]
    added: list[Statement]
    dropped: list[str]


def altered(old: bytes, new: bytes) -> Edit:
    trees = [without_types(parse_python(data) or ast.Module([], [])) for data in (old, new)]
    before, after = (list(_statements(tree, 0, False)) for tree in trees)
    taken = {*vars(builtins), "*", *_bound(trees[0])}
    edit = Edit([], [], [])
    matcher = difflib.SequenceMatcher(None, [s.text for s in before], [s.text for s in after], autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        # One more import changes nothing that worked, unless it takes over a name.
        fresh = [one for one in after[first:last] if one.imports is None or one.imports in taken]
        stale = before[start:end]
        if kind == "equal" or not (stale or fresh):
            continue
        if sum(not one.guards for one in fresh) < sum(not one.guards for one in stale):
            fresh = [one._replace(guards=False) for one in fresh]
        was, now = ({name for one in side for name in one.reads} for side in (stale, fresh))
        if before and not stale:
            follows = start < len(before) and before[start].in_function == fresh[0].in_function
            stale = [before[start if follows else start - 1]]
        edit.gone.extend(stale)
        edit.added.extend(fresh)
        edit.dropped.extend(sorted(was - now) if len(now) < len(was) else [])
    return edit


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
        names = {name.id for part in own for name in ast.walk(part) if isinstance(name, ast.Name)}
        lines, raises = range(place.lineno, last + 1), isinstance(child, ast.Raise)
        yield Statement(text, lines, inside, raises, imports, frozenset(names - vars(builtins).keys()))
        yield from _statements(child, depth + 1, inside)
