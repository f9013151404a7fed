"""Which test files reach a change. Read from the text, so no code runs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from ...repo.patches import changed_lines
from ...repo.snapshot import Changes, Snapshot
from ...repo.testing import suite_files
from ...retrieval.symbols import find_symbols

# In a larger project nearly every test imports nearly every module, so the closest files stand for them.
SMALL_SUITE = 40
_CLOSEST = 10
_SAMPLED = 3

_IMPORT = re.compile(rb"\n[ \t]*(?:from|import) [^\n(]*(?:\([^)]*)?")
_WORD = re.compile(rb"[\w\x80-\xff]+")


def has_tests(snapshot: Snapshot) -> bool:
    return any(text.strip() for _, text in list(snapshot.read_many(suite_files(snapshot)[:SMALL_SUITE])))


def unittest_names(snapshot: Snapshot) -> list[str]:
    """The names of the test files that unittest looks for and pytest does not."""
    names = {PurePosixPath(path).name for path in suite_files(snapshot)}
    return sorted(name for name in names if re.fullmatch(r"test[^\W_]\w*\.py", name))


def is_large(snapshot: Snapshot) -> bool:
    return len(suite_files(snapshot)) > SMALL_SUITE


def files_to_sample(snapshot: Snapshot, pool: Sequence[Changes], edited: Sequence[str] = ()) -> list[str]:
    """Return the few files that are closest to all the changes in `pool`, the closest first.

    `edited` are the files to which someone added a test for the same issue.
    """
    return _closest(snapshot, pool, dict(snapshot.read_many(suite_files(snapshot))), edited)[:_SAMPLED]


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
    return sorted(_closest(snapshot, [changes], tests)[:_CLOSEST])


def _module(path: str) -> bytes:
    pure = PurePosixPath(path)
    return (pure.parent.name if pure.stem in ("__init__", "__main__") else pure.stem).encode(errors="replace")


def _names_any(text: bytes, names: set[bytes]) -> bool:
    if len(names) > 8:
        return not names.isdisjoint(_WORD.findall(text))
    return any(name in text and _word(name).search(text) for name in names)


def _word(name: bytes) -> re.Pattern[bytes]:
    """A pattern that starts with a literal is found many times as fast as one that starts by looking back."""
    return re.compile(rb"%s(?<!\w%s)(?!\w)" % (re.escape(name), re.escape(name)))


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


def _closest(
    snapshot: Snapshot, pool: Sequence[Changes], tests: dict[str, bytes], edited: Sequence[str] = ()
) -> list[str]:
    """Rank by the changed definitions that a file names, and by its path. Rare names weigh most."""
    names = Counter(name for changes in pool for name in _changed_names(snapshot, changes))
    paths = Counter(path for changes in pool for path in changes)
    parts = Counter(part for changes in pool for part in set(re.findall(r"[^\W_]{3,}", " ".join(changes))))
    matches = [([p for p, text in tests.items() if _names_any(text, {name})], n) for name, n in names.items()]
    matches += [([p for p in tests if part.removesuffix("s") in p], n) for part, n in parts.items()]
    matches += [
        ([p for p in tests if p.endswith(f"/test_{PurePosixPath(path).name}")], n)
        for path, n in paths.items()
    ]
    matches += [([path], len(pool)) for path in edited if path in tests]
    scores: dict[str, float] = defaultdict(float)
    for found, weight in matches:
        for path in found:
            scores[path] += weight * math.log(len(tests) / len(found))
    ranked = sorted(scores, key=lambda path: (-round(scores[path], 6), path))
    return [path for path in ranked if scores[path] >= scores[ranked[0]] / 3]


def _changed_names(snapshot: Snapshot, changes: Changes) -> set[bytes]:
    names = {_module(path) for path in changes}
    for path, lines in changed_lines(snapshot, changes).items():
        for symbol in find_symbols(path, changes[path] or b""):
            if any(symbol.start <= line <= symbol.end for line in lines):
                # Any class may have an `__iter__`, and its tests seldom spell it.
                names.update(name for name in symbol.name.encode().split(b".") if not name.endswith(b"__"))
    return names
