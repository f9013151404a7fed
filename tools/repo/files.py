"""Which files belong to a project. What is not listed here reaches no prompt, workspace or trace."""

import os
import re
from pathlib import Path

from filelock import FileLock

from ...core.errors import UsageError
from ...core.home import home
from .git import git, work_tree_prefix

MAX_FILES = 200_000

_CLUTTER = (
    *("__pycache__/", "node_modules/", "*.egg-info/", ".venv/", ".tox/", ".nox/", ".hg/", ".svn/"),
    *(".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".hypothesis/", "*.pyc"),
)
_EXCLUDE_CLUTTER = [f"--exclude={pattern}" for pattern in _CLUTTER]
_KEY_FILE = re.compile(
    r"(^|/)(\.env(rc|[._-].*)?|[^/]*\.(env|pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate)"
    r"|id_(rsa|dsa|ecdsa|ed25519)[^/]*|\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|\.(ssh|aws|gnupg|kube|docker)/.*)$",
    re.IGNORECASE,
)
_DATA = r"(\.(json|ya?ml|toml|ini|cfg|txt))?$"
# Themes, lexers and tokenizers have tokens too. So the plural counts alone, or after a word about access.
_ACCESS = r"(access|api|auth|oauth2?|bearer|refresh|session|secret|login|user|bot)"
_NAMED_AFTER_KEYS = re.compile(
    rf"((^|[._-])(secrets?|credentials?|token|api[_-]?keys?|{_ACCESS}[._-]?tokens?)|^\.?tokens){_DATA}",
    re.IGNORECASE,
)
_NAMED_AFTER_TOKENS = re.compile(rf"tokens{_DATA}", re.IGNORECASE)
_PROGRAM = re.compile(r"(^|/)(s?bin|scripts?|libexec)/[\w-]+$")
_OPAQUE_WORD = re.compile(rb"\b(?=\w*\d)\w{20,}")

_TEST_NAME = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|tests?)\.py$")
# A package's own test.py or run_tests.py is as often a tool for testing as a test.
_OFTEN_CODE = ("/test.py", "_tests.py")
_TEST_SUPPORT = re.compile(
    r"(^|/)(tests|__tests__|test_?data|__snapshots__)/|^(test|testing|fixtures|golden)/"
    r"|(^|/)conftest\.py$|\.(test|spec)\.[cm]?[jt]sx?$"
)


def is_secret(path: str) -> bool:
    """Whether the name is one that holds keys. Such a file is shown to no model, even if it is tracked.

    A program that is named after keys, such as `scripts/rotate-secrets`, handles them and holds none.
    """
    named = _NAMED_AFTER_KEYS.search(path.rpartition("/")[2]) and not _PROGRAM.search(path)
    return bool(named or _KEY_FILE.search(path))


def is_test_name(path: str) -> bool:
    """Whether a Python test runner may look for tests in a file of this name."""
    return bool(_TEST_NAME.search(path))


def looks_like_test(path: str) -> bool:
    """Whether the name suggests a test or a test's data. `testing.is_test` also reads the files."""
    doubtful = f"/{path}".endswith(_OFTEN_CODE) and not path.rpartition("/")[2].startswith("test_")
    return bool(_TEST_SUPPORT.search(path)) or (is_test_name(path) and not doubtful)


def list_files(root: Path) -> list[str]:
    """Return the project's files relative to `root`, sorted: tracked ones, and untracked ones not ignored.

    Submodules are entered. A tracked file that was deleted is still listed, so callers `lstat`.
    """
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder")
    scope = _scope(root)
    files: set[str] = set()
    nested: set[str] = set()
    for entry in _split(git(root, "ls-files", "-z", "--stage")) if not scope else []:
        (nested if entry.startswith("160000") else files).add(entry.partition("\t")[2])
    others = _split(git(root, *scope, "ls-files", "-z", "--others", "--exclude-standard", *_EXCLUDE_CLUTTER))
    if len(files) + len(others) > MAX_FILES:
        raise UsageError(f"{root} has more than {MAX_FILES:,} files; name the project's folder with --repo")
    foreign = _foreign_folders(root, others)
    for path in others:
        if path.startswith(foreign):
            continue
        if path.endswith("/"):
            nested.add(path[:-1])
        elif not is_secret(path) and not _holds_key(root / path):
            files.add(path)
    for folder in nested:
        if (root / folder / ".git").exists():
            files.update(f"{folder}/{path}" for path in list_files(root / folder))
    return sorted(files)


def list_ignored(root: Path) -> list[str]:
    """Return what git ignores below `root`. A folder that is ignored whole is one entry, ending in `/`."""
    options = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    return _split(git(root, *_scope(root), "ls-files", *options, *_EXCLUDE_CLUTTER))


def _scope(root: Path) -> list[str]:
    return [f"--git-dir={_empty_repository()}", "--work-tree=."] if work_tree_prefix(root) is None else []


def _split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _foreign_folders(root: Path, paths: list[str]) -> tuple[str, ...]:
    """Virtual environments under any name, and our own state if the user keeps it here."""
    folders = [path.removesuffix("pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg")]
    state, top = home(), root.resolve()
    return (*folders, *([f"{state.relative_to(top).as_posix()}/"] if state.is_relative_to(top) else []))


def _holds_key(path: Path) -> bool:
    if path.suffix in (".py", ".js", ".ts") or path.is_symlink() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        start = stream.read(4096)
    return b" PRIVATE KEY-----" in start or bool(
        _NAMED_AFTER_TOKENS.search(path.name) and _OPAQUE_WORD.search(start)
    )


def _empty_repository() -> Path:
    """git reads `.gitignore` files only for a repository, so a folder without one borrows this."""
    folder = home("empty.git")
    with FileLock(folder / "init.lock"):
        if not (folder / "objects").exists():
            git(folder, "init", "--quiet", "--bare", "--template=")
    return folder
