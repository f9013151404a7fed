"""Which other issues' patches were already in the repository at each issue's base commit."""

from collections.abc import Sequence
from pathlib import Path

from ...tools.repo.git import git
from .data import Issue

# Later work rewrites a patch's lines, so it is looked for only in the first few base commits after its own.
_LOOKS = 12


def earlier_issues(clone: Path, issues: Sequence[Issue]) -> dict[str, list[str]]:
    """Map ids to ids; `issues` are oldest first. A patch counts if it shows in the base or an ancestor.

    An earlier base commit alone proves nothing: a pull request may be merged long after it was written.
    """
    ancestors = _ancestors(clone, {issue.base_commit for issue in issues})
    landed: dict[str, set[str]] = {}
    for issue in issues:
        later = [one.base_commit for one in issues if issue.base_commit in ancestors[one.base_commit]]
        landed[issue.instance_id] = _holding(clone, issue, later[:_LOOKS])
    return {
        issue.instance_id: [
            one.instance_id
            for one in issues
            if landed[one.instance_id] & {issue.base_commit, *ancestors[issue.base_commit]}
        ]
        for issue in issues
    }


def _ancestors(clone: Path, commits: set[str]) -> dict[str, set[str]]:
    """Return, for each of the commits, the others that it descends from."""
    bits = {commit: 1 << at for at, commit in enumerate(commits)}
    graph = git(
        clone,
        "rev-list",
        "--topo-order",
        "--reverse",
        "--parents",
        "--stdin",
        stdin="\n".join(commits).encode(),
    )
    above: dict[str, int] = {}
    for commit, *parents in map(str.split, graph.decode().splitlines()):
        above[commit] = 0
        for parent in parents:
            above[commit] |= above.get(parent, 0) | bits.get(parent, 0)
    return {commit: {other for other in commits if above[commit] & bits[other]} for commit in commits}


def _holding(clone: Path, issue: Issue, commits: list[str]) -> set[str]:
    """Return those of `commits` that show most of the patch's added and removed lines as such."""

    def lines_at(commit: str) -> set[bytes]:
        request = "".join(f"{commit}:{path}\n" for path in issue.files).encode()
        return {line.strip() for line in git(clone, "cat-file", "--batch", stdin=request).splitlines()}

    patch = [line for line in issue.patch.encode().splitlines() if not line.startswith((b"+++", b"---"))]
    added, removed, context = (
        {line[1:].strip() for line in patch if line[:1] == sign} for sign in (b"+", b"-", b" ")
    )
    added, removed = added - lines_at(issue.base_commit), removed - added - context
    holding: set[str] = set()
    for commit in commits:
        now = lines_at(commit)
        if (added and len(added & now) >= 0.75 * len(added)) or (not added and removed and not removed & now):
            holding.add(commit)
    return holding
