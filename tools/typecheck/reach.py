"""The Python files in which a change can bring a type error.

A change alters the types of some of its module's names. A file that mentions both the module and such a
name is in reach, and so in turn are the users of whatever it builds on that name. Matching words, where a
checker would resolve imports, can only take in too much.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

from ..repo.source import source_text
from .checker import PYTHON, Scope
from .config import beside
from .outline import EVERYTHING, OWN_PACKAGE, Inference, Statement, outline, words
from .step import Step

# Past this share of a project, checking all of it is no slower, and other candidates can reuse the result.
_MOST = 0.7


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

    @cache
    def text(path: str) -> str:
        return source_text(path, files[path])

    @cache
    def mentions(path: str) -> frozenset[str]:
        return words(text(path))

    found = set(changed)
    while pending:
        path, names = pending.popitem()
        handles, users = _users(path, files)
        starred = re.compile(rf"(?:{'|'.join(map(re.escape, handles))})\s+import\s*\*")
        module = _module_name(path)
        # A module can be passed where a protocol is expected, with none of its names spelled out.
        passed = re.compile(
            rf"(?:[(\[=,:]|return)\s*(?:\w+\.)*(?:{'|'.join(map(re.escape, handles))})\s*[,)\]\n]"
        )
        imported = re.compile(rf"\bimport\b(?:[^\n(]*|\s*\([^)]*)\b{re.escape(module)}\b")
        for user in users:
            seen = set(mentions(user) & (handles if EVERYTHING in names else names))
            inherited = names if starred.search(text(user)) else set[str]()
            if seen or inherited:
                found.add(user)
                known = altered.setdefault(user, set())
                if fresh := (inherited | _built_on(outline(text(user), inference), seen)) - known:
                    known |= fresh
                    pending[user] = pending.get(user, set[str]()) | fresh
            elif imported.search(text(user)) and passed.search(text(user)):
                found.add(user)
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
    return bound


def _module_name(path: str) -> str:
    pure = PurePosixPath(path)
    return pure.parent.name.removesuffix("-stubs") if pure.stem == "__init__" else pure.stem


def _users(path: str, files: dict[str, bytes]) -> tuple[set[str], list[str]]:
    """The words by which the module is known, aliases included, and the other files that hold one."""
    name = _module_name(path)
    handles: set[str] = set()
    users: set[str] = set()
    pending = {name} - {""}
    while pending:
        handles.add(handle := pending.pop())
        needle = handle.encode(errors="replace")
        # Starting with the word itself lets the search skip ahead.
        word = re.compile(rb"%s(?<!\w%s)\b(?: +as +(\w+))?" % (re.escape(needle), re.escape(needle)))
        for other, data in files.items():
            for alias in word.findall(data):
                users.add(other)
                if alias and re.search(
                    rb"(?m)^\s*(?:(?:from|import) .*)?\b%s +as +%s\b" % (re.escape(needle), alias), data
                ):
                    pending |= {alias.decode()} - handles
    if PurePosixPath(path).stem == "__init__":
        handles.add(OWN_PACKAGE)
        folder = path.removesuffix(PurePosixPath(path).name)
        users.update(other for other, data in files.items() if other.startswith(folder) and b"from ." in data)
    return handles, sorted(users - {path})
