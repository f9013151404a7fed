"""The import cycles that a change closes. Whether one loads depends on which module is imported first."""

import ast
from collections import defaultdict
from collections.abc import Mapping

from ...repo.snapshot import Changes, Snapshot
from ...repo.source import parse_python, source_text
from ...typecheck.imports import Imports, module_of
from .erasure import without_types


def in_new_cycles(snapshot: Snapshot, changes: Changes) -> list[str]:
    """Return the files on a cycle through an import that `changes` add."""
    stored = snapshot.read_many(path for path in snapshot.entries if path.endswith(".py"))
    old = {path: source_text(path, data) for path, data in stored}
    new = {path: source_text(path, data or b"") for path, data in changes.items() if path.endswith(".py")}
    before = _edges(old | {path: _running(old.get(path, "")) for path in new})
    after = _edges(old | {path: _running(text) for path, text in new.items()})
    backwards = {(imported, user) for user, imported in after}
    members = [_reached(after, imported) & _reached(backwards, user) for user, imported in after - before]
    return sorted({path for cycle in members for path in cycle})


def _running(text: str) -> str:
    tree = without_types(parse_python(text) or ast.Module([], []))
    return "\n".join(
        ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)
    )


def _edges(texts: Mapping[str, str]) -> set[tuple[str, str]]:
    imports = Imports(texts)
    return {(found.user, path) for path in texts for found in imports.of(module_of(path))}


def _reached(edges: set[tuple[str, str]], start: str) -> set[str]:
    onward = defaultdict[str, set[str]](set)
    for source, target in edges:
        onward[source].add(target)
    seen, pending = {start}, [start]
    while pending:
        fresh = onward[pending.pop()] - seen
        seen |= fresh
        pending += fresh
    return seen
