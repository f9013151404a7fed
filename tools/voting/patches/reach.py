"""Which test files reach a change. Read from the text, so no code runs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from ...repo.patches import changed_lines
from ...repo.snapshot import Changes, Snapshot
from ...retrieval.symbols import find_symbols

# In a larger project nearly every test imports nearly every module, so the closest files stand for them.
SMALL_SUITE = 40
_CLOSEST = 10

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|tests?)\.py$")
_IMPORT = re.compile(rb"\n[ \t]*(?:from|import) [^\n(]*(?:\([^)]*)?")
_WORD = re.compile(rb"[\w\x80-\xff]+")


def suite_files(snapshot: Snapshot) -> list[str]:
    return [path for path in snapshot.entries if _TEST_FILE.search(path)]


def tests_reaching(snapshot: Snapshot, changes: Changes) -> list[str]:
    """Return the test files that import or name a changed module, at any remove, or the closest of them."""
    tests = dict(snapshot.read_many(suite_files(snapshot)))
    modules = {_module(path) for path in changes}
    direct = [path for path, text in tests.items() if _names_any(text, modules)]
    if len(direct) <= SMALL_SUITE:
        reached, fixtures = _importers(snapshot, modules, skip=tests.keys())
        indirect = [
            path for path, text in tests.items() if path.startswith(fixtures) or _names_any(text, reached)
        ]
        if len(indirect) <= SMALL_SUITE:
            return indirect
    return _closest(snapshot, changes, tests)


def _module(path: str) -> bytes:
    pure = PurePosixPath(path)
    return (pure.parent.name if pure.stem in ("__init__", "__main__") else pure.stem).encode(errors="replace")


def _names_any(text: bytes, names: set[bytes]) -> bool:
    if len(names) > 8:
        return not names.isdisjoint(_WORD.findall(text))
    return any(name in text and re.search(rb"(?<!\w)%s(?!\w)" % re.escape(name), text) for name in names)


def _importers(
    snapshot: Snapshot, modules: set[bytes], skip: Iterable[str]
) -> tuple[set[bytes], tuple[str, ...]]:
    """Return the modules that lead to `modules`, and the folders whose conftest.py does."""
    imported_by: dict[bytes, set[str]] = defaultdict(set)
    for path, text in snapshot.read_many(p for p in snapshot.entries.keys() - set(skip) if p.endswith(".py")):
        for word in set(_WORD.findall(b" ".join(_IMPORT.findall(b"\n" + text)))):
            imported_by[word].add(path)
    reached, pending, fixtures = set(modules), list(modules), set[str]()
    while pending:
        for path in imported_by[pending.pop()]:
            if _module(path) == b"conftest":
                fixtures.add(path.removesuffix("conftest.py"))
            elif _module(path) not in reached:
                reached.add(_module(path))
                pending.append(_module(path))
    return reached, tuple(fixtures)


def _closest(snapshot: Snapshot, changes: Changes, tests: dict[str, bytes]) -> list[str]:
    """Rank by the changed definitions that a file names, and by its path. Rare names weigh most."""
    names = {_module(path) for path in changes}
    for path, lines in changed_lines(snapshot, changes).items():
        for symbol in find_symbols(path, changes[path] or b""):
            if any(symbol.start <= line <= symbol.end for line in lines):
                names.update(symbol.name.encode().split(b"."))
    parts = {part for path in changes for part in re.findall(r"[^\W_]{3,}", path)}
    matches = [[path for path, text in tests.items() if _names_any(text, {name})] for name in names]
    matches += [[path for path in tests if part.removesuffix("s") in path] for part in parts]
    matches += [[p for p in tests if p.endswith(f"/test_{PurePosixPath(path).name}")] for path in changes]
    scores: dict[str, float] = defaultdict(float)
    for paths in matches:
        for path in paths:
            scores[path] += math.log(len(tests) / len(paths))
    ranked = sorted(scores, key=lambda path: (-round(scores[path], 6), path))[:_CLOSEST]
    return sorted(path for path in ranked if scores[path] >= scores[ranked[0]] / 3)
