"""Issues with the files that fixed them: imported pairs and accepted fixes. This is the user's data."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from ...core.database import transaction
from ...core.home import home, project_key
from ..repo.git import git, work_tree_prefix
from .trees import resolve

_SCHEMA = """CREATE TABLE fixes (
    project TEXT NOT NULL, key TEXT NOT NULL, issue TEXT NOT NULL, paths TEXT NOT NULL, base TEXT,
    PRIMARY KEY (project, key)
)"""


class Fix(NamedTuple):
    """`paths` are relative to the project's folder.

    `base` is the commit that the fix was written on, or `ID^` if it is only known to precede `ID`.
    """

    key: str
    issue: str
    paths: Sequence[str]
    base: str | None = None


def remember_fix(root: Path, key: str, issue: str, paths: Sequence[str]) -> None:
    """Let later issues in this project learn from an accepted fix. The same key again replaces it."""
    base = None if work_tree_prefix(root) is None else resolve(root, "HEAD")
    save_fixes(root, [Fix(key, issue, paths, base)])


def forget_fix(root: Path, key: str) -> bool:
    """Return whether there was such a fix."""
    with _store() as db:
        return (
            db.execute("DELETE FROM fixes WHERE project = ? AND key = ?", (project_key(root), key)).rowcount
            > 0
        )


def save_fixes(root: Path, fixes: Iterable[Fix]) -> None:
    """Keep all of them, or none."""
    project = project_key(root)
    rows = [(project, fix.key, fix.issue, json.dumps(list(fix.paths)), fix.base) for fix in fixes]
    with _store() as db:
        db.executemany("INSERT OR REPLACE INTO fixes VALUES (?, ?, ?, ?, ?)", rows)


def load_fixes(root: Path, before: str | None = None) -> list[Fix]:
    """Return the project's fixes, newest first; with `before`, only those written on an earlier commit."""
    with _store() as db:
        query = "SELECT key, issue, paths, base FROM fixes WHERE project = ? ORDER BY rowid DESC"
        rows = db.execute(query, [project_key(root)]).fetchall()
    fixes = [Fix(key, issue, json.loads(paths), base) for key, issue, paths, base in rows]
    if before is None or not any(fix.base for fix in fixes):
        return fixes
    commits = git(root, "rev-list", before, "--").decode().split()
    earlier = {*commits, *(f"{commit}^" for commit in commits)} - {before}
    return [fix for fix in fixes if fix.base is None or fix.base in earlier]


def _store() -> AbstractContextManager[sqlite3.Connection]:
    return transaction(home("stores") / "fixes.sqlite", _SCHEMA, 1)
