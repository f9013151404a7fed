"""Issues with known fixes, and the clones that they are asked against."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from ...core.errors import UsageError
from ...core.results.base import Record
from ...tools.repo.git import git


class Issue(Record):
    """A row in SWE-bench's form. `files` are those that the fix changed and that were there before it."""

    instance_id: str
    repo: str
    base_commit: str
    problem_statement: str
    patch: str = ""
    files: list[str]


def load_issues(data: Path, split: str) -> list[Issue]:
    path = data / f"{split}.jsonl.gz"
    try:
        with gzip.open(path) as stream:
            return [Issue.model_validate_json(line) for line in stream if line.strip()]
    except (OSError, EOFError, ValidationError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error


def clone_of(repos: Path, repo: str) -> Path:
    return repos / repo.replace("/", "__")


def by_clone(issues: Sequence[Issue], repos: Path) -> dict[Path, list[Issue]]:
    """Group the issues whose base commit is at hand, oldest first: neighbours share most of their index."""
    groups: dict[Path, list[Issue]] = {}
    for repo in sorted({issue.repo for issue in issues}):
        if not (clone := clone_of(repos, repo)).is_dir():
            continue
        own = [issue for issue in issues if issue.repo == repo]
        bases = "".join(f"{issue.base_commit}\n" for issue in own).encode()
        listing = git(
            clone, "rev-list", "--no-walk", "--ignore-missing", "--timestamp", "--stdin", stdin=bases
        )
        times = {commit: int(time) for time, commit in map(str.split, listing.decode().splitlines())}
        groups[clone] = sorted(
            (one for one in own if one.base_commit in times), key=lambda one: times[one.base_commit]
        )
    if not any(groups.values()):
        raise UsageError(f"{repos} holds none of the issues' repositories; clone each as OWNER__NAME")
    return groups
