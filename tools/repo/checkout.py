"""A work tree at one commit, with no way to see what came after it."""

import os
import re
import shutil
from pathlib import Path

from filelock import FileLock

from ...core.errors import UsageError, VouchError
from ...core.home import home
from .git import GitError, git


def check_out(clone: Path, revision: str, tree: Path) -> None:
    """Put a tree of ours at a commit of `clone`, bare or not, writing only the files that differ.

    The tree borrows the clone's objects. No branch, tag, remote or log of the tree leads to a later commit.
    """
    try:
        commit = _commit(clone, revision)
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    except GitError as error:
        raise UsageError(f"{clone} is not a clone that holds {revision}: {error}") from error
    tree.mkdir(parents=True, exist_ok=True)
    git(tree, "init", "--quiet", "--template=", "--initial-branch=main", configured=False)
    (tree / ".git/objects/info/alternates").write_bytes(objects)
    if (shallow := Path(os.fsdecode(objects.rstrip(b"\n"))).with_name("shallow")).exists():
        (tree / ".git/shallow").write_bytes(shallow.read_bytes())
    git(tree, "-c", "core.logAllRefUpdates=false", "reset", "--quiet", "--hard", commit, configured=False)


def github_clone(repo: str, commit: str) -> Path:
    """Our own bare clone of `OWNER/NAME` on GitHub, made or updated if it lacks the commit."""
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo, re.ASCII):
        raise UsageError(f"{repo} is neither a folder nor OWNER/NAME on GitHub")
    clone = home("clones") / repo.replace("/", "__")
    try:
        with FileLock(f"{clone}.lock"):
            if not clone.exists():
                draft = clone.with_name(f".{clone.name}")
                shutil.rmtree(draft, ignore_errors=True)
                git(clone.parent, "clone", "--quiet", "--bare", f"https://github.com/{repo}.git", draft.name)
                draft.rename(clone)
            if not holds(clone, commit):
                git(clone, "fetch", "--quiet", "--end-of-options", "origin", commit)
    except GitError as error:
        raise VouchError(f"cannot get {repo} from GitHub; --repos names your own clones: {error}") from error
    return clone


def holds(clone: Path, revision: str) -> bool:
    try:
        return bool(_commit(clone, revision))
    except GitError:
        return False


def _commit(clone: Path, revision: str) -> str:
    return git(clone, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
