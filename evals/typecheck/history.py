"""Are the new errors of real commits those that two cold runs of the whole project show?"""

import io
import itertools
import json
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from ...core.errors import UsageError
from ...core.home import home
from ...core.results.base import Record
from ...tools.repo.git import git
from ...tools.repo.project import Project
from ...tools.repo.snapshot import digest
from ...tools.typecheck.check import CHECKERS, new_errors
from ...tools.typecheck.checker import source_lines
from .projects import Printed, cold_run, project_of

# A typed project is clean under its own settings, which would leave nothing to tell apart. Under these,
# it has hundreds of old errors, and most commits bring some.
_SETTINGS = {
    "mypy": {"mypy.ini": b"[mypy]\nstrict = true\ndisallow_any_expr = true\n"},
    "pyright": {"pyrightconfig.json": b'{"typeCheckingMode": "strict"}'},
}
_SOURCE = "src/*.py"

# The file, the message without line numbers, and the offending line.
Key = tuple[str, str, str]


class History(Record):
    """`new` is what the product reports over all commits; `old` is the count at the first of them."""

    checker: str
    last_commit: str
    commits: int
    commits_with_new: int
    old: int
    new: int
    missed: list[str]
    invented: list[str]


def measure_history(checker: str, repository: Path, count: int, progress: Callable[[str], None]) -> History:
    """Take the last `count` commits on the main line that change Python in `src`."""
    listed = git(repository, "rev-list", "--first-parent", f"--max-count={count + 1}", "HEAD", "--", _SOURCE)
    commits = listed.decode().split()[::-1]
    if len(commits) <= count:
        raise UsageError(f"{repository} has no {count} commits that change Python in src/")

    def files(commit: str) -> dict[str, bytes]:
        with tarfile.open(fileobj=io.BytesIO(git(repository, "archive", commit, _SOURCE))) as archive:
            found = {item.name: stream.read() for item in archive if (stream := archive.extractfile(item))}
        return found | _SETTINGS[checker]

    old: list[int] = []
    new: list[int] = []
    missed: list[str] = []
    invented: list[str] = []
    for number, (parent, commit) in enumerate(itertools.pairwise(commits), 1):
        progress(f"{checker}: commit {number} of {count}")
        before, after = files(parent), files(commit)
        project = project_of(f"history-{checker}", before, checker)
        changes = {path: after.get(path) for path in {*before, *after} if before.get(path) != after.get(path)}
        errors = new_errors(project, changes)
        ours = Counter(_key(Printed(error.path, error.line, error.message), after) for error in errors)
        earlier = _cold(project, {}, before)
        lacking, extra = disagreement(earlier, _cold(project, changes, after), ours)
        old.append(earlier.total())
        new.append(len(errors))
        missed += [f"{commit[:10]} {error}" for error in lacking]
        invented += [f"{commit[:10]} {error}" for error in extra]
    return History(
        checker=checker,
        last_commit=commits[-1][:10],
        commits=count,
        commits_with_new=sum(map(bool, new)),
        old=old[0],
        new=sum(new),
        missed=missed,
        invented=invented,
    )


def disagreement(
    before: Counter[Key], after: Counter[Key], ours: Counter[Key]
) -> tuple[list[str], list[str]]:
    """Return what was missed and what was invented, by counting alone.

    Missed: a file has more of a message than before and than reported, and its line came from no other file.
    Invented: no further copy of that message on that code exists after the commit.
    """
    came, went = after - before, before - after
    invented = ours - came
    for path, *rest in list(came.elements()):
        source = next((key for key in +went if list(key[1:]) == rest), None)
        if source:
            went[source] -= 1
            came[path, source[1], source[2]] -= 1
    grown, shrunk, reported = (Counter(key[:2] for key in side.elements()) for side in (came, went, ours))
    return [*map(" ".join, (grown - shrunk - reported).elements())], [*map(" ".join, invented.elements())]


def _cold(project: Project, changes: Mapping[str, bytes | None], files: Mapping[str, bytes]) -> Counter[Key]:
    program = CHECKERS[str(project.settings.checker)].program(project)
    kept = home("evals", "typecheck", "cold") / digest(
        ascii([program.stat().st_mtime, sorted(files.items())]).encode()
    )
    if not kept.exists():
        kept.write_text(json.dumps(cold_run(project, changes)))
    return Counter(_key(Printed(*error), files) for error in json.loads(kept.read_bytes()))


def _key(error: Printed, files: Mapping[str, bytes]) -> Key:
    code = source_lines(error.path, files[error.path])[error.line - 1]
    return error.path, re.sub(r"line \d+", "line", error.headline), code
