"""A repository's log, as messages and the files that they changed, under the names that those have now."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ..repo.git import GitError, git
from . import cache
from .postings import pack
from .terms import words

MAX_COMMITS = 10_000
# A commit that touches more is a reformat or a move, and says nothing about any one file.
MAX_FILES_CHANGED = 40

_PULL_REQUEST = re.compile(r"Merge(d in| pull request| branch '.*' into '(main|master)')")
_NOISE = re.compile(r"^(?:[\w-]+-by|git-svn-id|Change-Id):.*|^Merge pull request #\d+ from", re.I | re.M)
_FIX = re.compile(r"\b(?:fix|bug|crash|regress|error|incorrect|wrong|close[sd]|resolve)", re.IGNORECASE)


class Changes(NamedTuple):
    """Changes, newest first, in a form that is quick to store. `files` holds places in `paths`."""

    labels: list[str]
    texts: list[str]
    terms: list[bytes]
    lengths: list[int]
    is_fix: list[bool]
    sizes: list[int]
    files: bytes
    paths: list[str]
    renamed: dict[str, str]

    def after(self, renames: dict[str, str]) -> "Changes":
        """Return the same changes, under the names that these later renames gave."""
        return self._replace(
            paths=[renames.get(path, path) for path in self.paths],
            renamed={old: renames.get(new, new) for old, new in self.renamed.items()} | renames,
        )


NO_CHANGES = Changes([], [], [], [], [], [], b"", [], {})


class _Commit(NamedTuple):
    text: str
    terms: bytes
    length: int
    is_fix: bool
    paths: list[str]
    renames: list[tuple[str, str]]


def read_log(root: Path, commit: str) -> Changes:
    """Return the newest `MAX_COMMITS` that `commit` descends from, itself included."""
    shallow = root / os.fsdecode(git(root, "rev-parse", "--git-path", "shallow")).removesuffix("\n")
    return _log(root, commit, str(crc32(shallow.read_bytes())) if shallow.is_file() else "")


@lru_cache(maxsize=1)
def _log(root: Path, commit: str, depth: str) -> Changes:
    entry = f"log:{commit}:{depth}"
    if stored := cache.load([entry]):
        return Changes(*stored[entry])
    listing = git(
        root, "rev-list", f"-n{MAX_COMMITS}", "--encoding=UTF-8", "--format=%H %P%x00%s", commit, "--"
    )
    lines: list[str] = []
    for line in listing.decode(errors="replace").split("\n")[1::2]:
        ids, _, subject = line.partition("\0")
        own, *parents = ids.split()
        # A merged pull request is one change, with its title. Other merges repeat what is there.
        if len(parents) < 2 or _PULL_REQUEST.match(subject):
            lines.append(" ".join([own, *parents[:1]]))
    known = cache.load([f"commit:{line}" for line in lines])
    missing = [line for line in lines if f"commit:{line}" not in known]
    fresh = {f"commit:{line}": tuple(one) for line, one in _read_commits(root, missing)}
    known |= fresh
    changes = _follow_renames(
        [(line, _Commit(*known[key])) for line in lines if (key := f"commit:{line}") in known]
    )
    cache.save(fresh | ({entry: tuple(changes)} if len(known) == len(lines) else {}))
    return changes


def staged_renames(root: Path) -> dict[str, str]:
    """Map old paths to new ones, for what `git mv` has moved since the last commit, if there is one."""
    with suppress(GitError):
        output = git(
            root, "diff-index", "--cached", "-z", "-M", "--diff-filter=R", "--name-status", "HEAD", "--"
        )
        fields = os.fsdecode(output).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))
    return {}


def _read_commits(root: Path, lines: list[str]) -> Iterator[tuple[str, _Commit]]:
    options = ("--stdin", "--always", "--root", "-r", "-z", "--name-status", "--encoding=UTF-8", "-l400")
    request, output = "".join(f"{line}\n" for line in lines).encode(), b""
    # A partial clone lacks the old contents that inexact renames need, and perhaps the old trees too.
    for renames in ("-M", "-M100%") if lines else ():
        with suppress(GitError):
            output = git(root, "diff-tree", *options, renames, "--format=%x00%H%x00%B", stdin=request)
            break
    by_id = {line.split()[0]: line for line in lines}
    fields = iter(output.split(b"\0"))
    found: dict[str, tuple[str, list[str], list[tuple[str, str]]]] = {}
    paths: list[str] = []
    moves: list[tuple[str, str]] = []
    for field in fields:
        status = field.strip().decode()
        if status in by_id:
            paths, moves = [], []
            found[by_id[status]] = next(fields).decode(errors="replace"), paths, moves
        elif status:
            path = os.fsdecode(next(fields))
            if status.startswith("R"):
                moves.append((path, path := os.fsdecode(next(fields))))
            if status not in ("D", "R100"):
                paths.append(path)
    for line, (message, paths, moves) in found.items():
        text = _NOISE.sub("", message[:2000]).strip()
        stream = words(text)
        kept = paths if len(paths) <= MAX_FILES_CHANGED else []
        yield line, _Commit(text, pack(stream), len(stream), bool(_FIX.search(text[:200])), kept, moves)


def _follow_renames(commits: list[tuple[str, _Commit]]) -> Changes:
    renamed: dict[str, str] = {}
    numbers: dict[str, int] = {}
    files: list[int] = []
    for _, commit in commits:
        files += [numbers.setdefault(renamed.get(path, path), len(numbers)) for path in commit.paths]
        if commit.renames:
            renamed |= {old: renamed.get(new, new) for old, new in commit.renames}
    kept = [commit for _, commit in commits if commit.paths]
    return Changes(
        [f"commit {line[:10]}" for line, commit in commits if commit.paths],
        [commit.text[:400] for commit in kept],
        [commit.terms for commit in kept],
        [commit.length for commit in kept],
        [commit.is_fix for commit in kept],
        [len(commit.paths) for commit in kept],
        np.array(files, "<u4").tobytes(),
        list(numbers),
        renamed,
    )
