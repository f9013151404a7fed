"""The one way to call git."""

import os
import subprocess
from pathlib import Path

from ...core.errors import UsageError, VouchError

# A hook's variables would point git at another repository or index.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitError(UsageError):
    """git refused; the message is its own."""


def git(
    folder: Path,
    *args: str,
    stdin: bytes = b"",
    accept: tuple[int, ...] = (0,),
    configured: bool = True,
    index: str | None = None,
) -> bytes:
    """Run git in `folder` and return its output. It takes no lock and starts no file monitor.

    Without `configured`, the user's and the system's settings play no part.
    """
    if configured:
        env = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    else:
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        env["GIT_CONFIG_NOSYSTEM"] = "1"
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    env |= {"GIT_INDEX_FILE": index} if index else {}
    argv = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *args]
    try:
        done = subprocess.run(argv, input=stdin, capture_output=True, env=env, check=False)
    except FileNotFoundError as error:
        raise VouchError("git is not installed, or not on PATH") from error
    if done.returncode not in accept:
        raise GitError(done.stderr.decode(errors="replace").strip())
    return done.stdout


def work_tree_prefix(folder: Path) -> str | None:
    """Return `folder` relative to the top of its work tree ("" or "sub/"), or None where git has no say."""
    try:
        inside, prefix = git(folder, "rev-parse", "--is-inside-work-tree", "--show-prefix").split(b"\n")[:2]
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    if inside != b"true" or (prefix and git(folder, "check-ignore", ".", accept=(0, 1))):
        return None
    return os.fsdecode(prefix)
