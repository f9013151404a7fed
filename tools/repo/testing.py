"""Which of a project's files are its tests. `files.looks_like_test` is the guess from a name alone."""

import re
from pathlib import PurePosixPath

from .files import is_test_name, looks_like_test
from .snapshot import Snapshot

_UNITTEST_NAME = re.compile(r"(^|/)test\w+\.py$")
_HOLDS_TESTS = re.compile(rb"def test|TestCase|pytest")


def runner_folder(snapshot: Snapshot) -> str:
    """`tests/` where Django's own runner is in use, which finds no test elsewhere; else nothing."""
    return "tests/" if b"django" in (snapshot.read("tests/runtests.py") or b"") else ""


def suite_files(snapshot: Snapshot) -> list[str]:
    """The files in which the project's runner looks for tests."""
    folder = runner_folder(snapshot)
    named = [path for path in snapshot.entries if "test" in path and path.startswith(folder)]
    unsure = [path for path in named if _UNITTEST_NAME.search(path) and not is_test_name(path)]
    cases = {path for path, text in snapshot.read_many(unsure) if b"TestCase" in text and b"def test" in text}
    return [path for path in named if path in cases or is_test_name(path)]


def is_test(snapshot: Snapshot, path: str) -> bool:
    """A module with a test's name, such as ab_test.py, is code if it holds no test and code imports it."""
    if not (looks_like_test(path) or ("test" in path and path in suite_files(snapshot))):
        return False
    pure = PurePosixPath(path)
    if (
        pure.suffix != ".py"
        or "tests" in pure.parts
        or _HOLDS_TESTS.search(snapshot.read(path) or b"def test")
    ):
        return True
    stem = re.escape(pure.stem.encode(errors="replace"))
    imports = re.compile(rb"^[ \t]*(?:from|import) .*\b%b\b" % stem, re.MULTILINE)
    code = (other for other in snapshot.entries if other.endswith(".py") and not looks_like_test(other))
    return not any(imports.search(text) for other, text in snapshot.read_many(code) if other != path)
