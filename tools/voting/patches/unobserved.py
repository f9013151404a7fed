"""The parts of a patch that no probe observes, and on which agreement therefore says nothing."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial

from ...repo.project import Project
from ...repo.snapshot import Changes
from ...repo.source import parse_python
from .conduct import changed_definitions
from .probes import Probed, ProbeSet, run_probes
from .reproducer import Reproducer, attempt

# Each part takes a run of its own.
_MOST_PARTS = 24
_PROSE = re.compile(r"\.(md|rst|adoc|pyi)$|(^|/)(docs?/.*\.txt|CHANGE\w*|NEWS|AUTHORS|README)(\.txt)?$")
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Members = list[tuple[str, ast.stmt]]
_Part = tuple[str, Callable[[], bool]]


def unobserved(
    project: Project, reproducer: Reproducer, sets: Sequence[ProbeSet], code: Changes, probed: Probed
) -> list[str]:
    """A function is observed where a probe runs its changed lines, or ran it before it was removed. Any other
    statement or file is observed where taking its change back alters an outcome.
    """

    def runs(changes: Changes, lines: dict[str, list[int]]) -> bool:
        return any(run_probes(project, sets, changes, lines).reached)

    def matters(path: str, data: bytes | None) -> bool:
        without = {**code, path: data}
        again = run_probes(project, sets, without, {}).outcomes
        differs = (a != b and a.status != "unstable" for a, b in zip(probed.outcomes, again, strict=True))
        return any(differs) or bool(attempt(project, reproducer, without).error)

    functions = changed_definitions(project.snapshot, code)
    parts: list[_Part] = [(name, partial(runs, code, lines)) for name, lines in functions.items()]
    for path, new in code.items():
        old = project.snapshot.read(path)
        if path.endswith(".py"):
            before, tree = _members(_tree(old)), _tree(new)
            removed, taken_back = _removed(path, before, tree), _taken_back(path, before, tree)
            parts += [(name, partial(runs, {}, {path: lines})) for name, lines in removed]
            parts += [(name, partial(matters, path, data)) for name, data in taken_back]
        elif not _PROSE.search(path):
            parts.append((path, partial(matters, path, old)))
    if len(parts) == len(functions) == 1 and any(probed.reached):
        return []
    if len(parts) > _MOST_PARTS:
        return [f"its {len(parts)} parts, as no more than {_MOST_PARTS} are traced"]
    return [name for name, seen in parts if not seen()]


def _removed(path: str, before: _Members, tree: ast.Module) -> Iterator[tuple[str, list[int]]]:
    """Each function that has no successor, with its old lines."""
    kept = {name for name, _ in _members(tree)}
    for name, node in before:
        if name not in kept and isinstance(node, _Function):
            yield f"{path}::{name}", list(range(node.body[0].lineno, (node.end_lineno or 0) + 1))


def _taken_back(path: str, before: _Members, tree: ast.Module) -> Iterator[tuple[str, bytes]]:
    """For each change outside the functions, the new file without it."""
    known, earlier = {(name, _own_text(node)) for name, node in before}, dict(before)
    after = _members(tree)
    for name, node in after:
        if isinstance(node, _Function) or (name, _own_text(node)) in known:
            continue
        previous = earlier.get(name, ast.Pass())
        if isinstance(node, ast.ClassDef):
            if not isinstance(previous, ast.ClassDef):
                continue
            previous = copy(previous)
            previous.body = node.body
        scope = next(one for one in _scopes(tree, after) if node in one.body)
        body = [previous if one is node else one for one in scope.body]
        yield f"{path}::{name}" if _bound(node) else f"{path}:{node.lineno}", _with_body(tree, scope, body)
    kept = dict(after)
    for name, node in before:
        if name not in kept and not isinstance(node, _Function):
            owner = kept.get(name.rpartition(".")[0])
            scope = owner if isinstance(owner, ast.ClassDef) else tree
            yield f"{path}::{name}", _with_body(tree, scope, [*scope.body, node])


def _scopes(tree: ast.Module, members: _Members) -> list[ast.Module | ast.ClassDef]:
    return [tree, *(node for _, node in members if isinstance(node, ast.ClassDef))]


def _with_body(tree: ast.Module, scope: ast.Module | ast.ClassDef, body: list[ast.stmt]) -> bytes:
    """The file's text if `scope` had this body. The tree is left as it was."""
    own, scope.body = scope.body, body
    text = ast.unparse(tree)
    scope.body = own
    return text.encode()


def _members(scope: ast.Module | ast.ClassDef, prefix: str = "") -> _Members:
    """The statements of a module and its classes, less imports and docstrings, by the names they bind."""
    found: _Members = []
    for node in scope.body:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, ast.Import | ast.ImportFrom | ast.Pass) or _bound(node) == "__all__":
            continue
        name = prefix + (_bound(node) or ast.unparse(node).partition("\n")[0].partition("(")[0])
        found += [(name, node), *(_members(node, f"{name}.") if isinstance(node, ast.ClassDef) else [])]
    return found


def _bound(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
            return ast.unparse(target)
        case _:
            return ""


def _own_text(node: ast.stmt) -> str:
    if isinstance(node, ast.ClassDef):
        return repr([ast.dump(part) for part in (*node.bases, *node.keywords, *node.decorator_list)])
    return ast.dump(node)


def _tree(data: bytes | None) -> ast.Module:
    return parse_python(data or b"") or ast.Module([], [])
