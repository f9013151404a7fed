"""The Python files in which a change can bring a type error.

A change alters the types of some of its module's names. A file that takes such a name from the module is in
reach, and so in turn are the users of whatever it builds on that name. Each doubt is settled for more files.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from ..repo.source import source_text
from .checker import PYTHON, Scope
from .config import beside
from .imports import Imports, Module, module_of
from .outline import EVERYTHING, FLOW, Inference, Statement, outline, words
from .step import Step

# Past this share of a project, checking all of it is no slower, and other candidates can reuse the result.
_MOST = 0.7


class _Taken(NamedTuple):
    """The words in a file whose types have changed, and the names that it took in with `import *`."""

    words: set[str]
    starred: set[str]


def reach(step: Step, inference: Inference) -> Scope:
    """Return the changed files and those that they can break, or None for the whole project."""
    if _reshapes(step):
        return None
    changed = [path for path in step.files if path.endswith(PYTHON)]
    altered = {path: _altered(path, *step.files[path], inference) for path in changed}
    pending = {path: names for path, names in altered.items() if names}
    if not pending:
        return frozenset(changed)

    stored = step.snapshot.read_many(path for path in step.snapshot.entries if path.endswith(PYTHON))
    files = dict(stored) | {path: data or b"" for path, data in step.after.items() if path.endswith(PYTHON)}

    texts = {path: source_text(path, data) for path, data in files.items()}
    imports = Imports(texts)
    found = set(changed)
    while pending:
        path = next(iter(pending))
        for user, taken in _users(imports, module_of(path), pending.pop(path)).items():
            found.add(user)
            # What nobody imports passes nothing on, and need not be parsed.
            if imports.of(module_of(user)):
                known = altered.setdefault(user, set())
                if fresh := (taken.starred | _built_on(outline(texts[user], inference), taken.words)) - known:
                    known |= fresh
                    pending[user] = pending.get(user, set[str]()) | fresh
        if len(found) > _MOST * len(files):
            return None
    return frozenset(found)


def _reshapes(step: Step) -> bool:
    """Whether modules get other names, or change under a name that no file spells out."""
    links = (path for path, entry in step.snapshot.entries.items() if entry.kind == "link")
    targets = tuple(
        beside(path, target.decode(errors="replace")) for path, target in step.snapshot.read_many(links)
    )
    return any(
        (path.endswith(PYTHON) and path.startswith(targets))
        or path.endswith(("py.typed", "builtins.pyi", "__builtins__.pyi"))
        or (PurePosixPath(path).stem == "__init__" and None in sides)
        for path, sides in step.files.items()
    )


def _altered(path: str, old: bytes | None, new: bytes | None, inference: Inference) -> set[str]:
    """The names of a module whose types may differ after the change."""
    if old is None or new is None:
        return {EVERYTHING}
    sides = [outline(source_text(path, data), inference) for data in (old, new)]
    before, after = (_definitions(side) for side in sides)
    names = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    if FLOW in names:
        names.add(EVERYTHING)
    if "__all__" in names:
        listed = [words(" ".join(side.get("__all__", []))) for side in (before, after)]
        names |= listed[0] ^ listed[1] if all(listed) else {EVERYTHING}
    return names | _built_on([*sides[0], *sides[1]], names)


def _definitions(statements: Iterable[Statement]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for statement in statements:
        for name in statement.binds:
            texts.setdefault(name, []).append(statement.text)
    return texts


def _built_on(statements: Iterable[Statement], names: set[str]) -> set[str]:
    """The names whose types depend on any of `names`, directly or through one another."""
    users: dict[str, list[Statement]] = {}
    for statement in statements:
        # Listing a name for export does not make the other exports depend on it.
        for word in statement.words if "__all__" not in statement.binds else ():
            users.setdefault(word, []).append(statement)
    bound: set[str] = set()
    pending = list(names)
    while pending:
        for statement in users.pop(pending.pop(), []):
            pending += statement.binds - bound
            bound |= statement.binds
    return bound - {FLOW}


def _users(imports: Imports, module: Module, names: set[str]) -> dict[str, _Taken]:
    """The files that take any of `names` from the module."""
    users = defaultdict[str, _Taken](lambda: _Taken(set(), set()))
    whole = EVERYTHING in names
    for found in imports.of(module):
        if found.name == "*":
            users[found.user].starred.update(names)
            users[found.user].words.update(names)
        elif found.name and (whole or found.name in names):
            users[found.user].words.add(found.name)
    for user, handle in imports.holders(module):
        if whole or imports.passes(user, handle):
            users[user].words.update([handle, *module[-1:]])
    # A module is also an attribute of its package.
    for holder, wanted in [(module, names), *([(module[:-1], {*module[-1:]})] if whole else [])]:
        for handle in {*holder[-1:], *(handle for _, handle in imports.holders(holder))}:
            for user, attributes in imports.attributes(handle).items():
                if used := attributes & wanted:
                    users[user].words.update(used)
    return users
