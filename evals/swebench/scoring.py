"""Whether a patch resolves an issue, by the benchmark's own tests."""

from pathlib import Path

from filelock import FileLock

from ...core.home import home
from ...core.results.base import Record
from ...core.settings import load_settings
from ...tools.repo.patches import read_patch
from ...tools.repo.paths import EditError
from ...tools.repo.project import Project, open_project
from ...tools.repo.workspace import workspace
from ..locate.data import clone_of
from .checkouts import move_to
from .environments import environment
from .instances import Instance
from .recipes import RECIPES


class Score(Record):
    """`still_failing` are of FAIL_TO_PASS and `broken` of PASS_TO_PASS; `log` is the end of the output."""

    resolved: bool
    reason: str
    still_failing: list[str] = []
    broken: list[str] = []
    seconds: float = 0
    log: str = ""


def score(instance: Instance, patch: str | bytes | None, repos: Path, seconds: float = 1800) -> Score:
    """Run the issue's tests on `patch` in the sandbox. Safe to call from several threads or processes.

    As in SWE-bench, the test patch's files replace the candidate's, and a PASS_TO_PASS test may be
    skipped. A FAIL_TO_PASS test has to pass, and a test that did not run has failed.
    """
    project = _project(instance, repos)
    tests = read_patch(project.snapshot, instance.test_patch.encode())
    diff = patch.encode() if isinstance(patch, str) else patch or b""
    try:
        changes = read_patch(project.snapshot, diff) if diff.strip() else {}
    except EditError as error:
        return Score(resolved=False, reason=str(error))
    recipe = RECIPES[instance.repo]
    files = [path for path, data in tests.items() if path.endswith(".py") and data is not None]
    with workspace(project, changes | tests) as place:
        done = place.run([place.python, *recipe.arguments(files)], seconds)
        if not changes:
            place.keep_bytecode()
    statuses = recipe.read(done)
    still_failing = [name for name in instance.fail_to_pass if statuses.get(name) != "passed"]
    broken = [name for name in instance.pass_to_pass if statuses.get(name, "failed") == "failed"]
    reason = (
        f"{len(still_failing)} of {len(instance.fail_to_pass)} FAIL_TO_PASS and "
        f"{len(broken)} of {len(instance.pass_to_pass)} PASS_TO_PASS tests fail"
    )
    return Score(
        resolved=not still_failing and not broken,
        reason=reason + ("; the run timed out" if done.timed_out else "" if statuses else "; no test ran"),
        still_failing=still_failing,
        broken=broken,
        seconds=done.seconds,
        log=done.stdout[-4000:] + done.stderr[-4000:],
    )


def _project(instance: Instance, repos: Path) -> Project:
    """One tree serves all of a repository's issues: a project's snapshot outlives the next move."""
    settings = load_settings(python=str(environment(instance)), setup="")
    tree = clone_of(home("swebench", "trees"), instance.repo)
    with FileLock(f"{tree}.lock"):
        return open_project(move_to(instance, repos, tree), settings)
