"""The project's own tests, before and after a change."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ....core.results.base import Record
from ...repo.files import is_test_name, looks_like_test
from ...repo.project import Project
from ...repo.snapshot import Changes
from ...repo.testing import runner_folder, suite_files
from .reach import files_to_sample, has_tests, is_large, tests_reaching
from .recording import Selection, Status, SuiteRun
from .stages import COMMAND, Stage, run_stage, run_unpatched

# What a test says when the sandbox, or a package that is not installed, kept it from its subject.
_BLOCKED = re.compile(
    r"PermissionError|Operation not permitted|Permission denied|Read-only file system|Network is unreachable"
    r"|gaierror|name resolution|Name or service not known|Connection refused|ConnectionError|URLError"
    r"|ModuleNotFoundError|MemoryError|FileNotFoundError"
)
_FRAME = re.compile(r'^(?:  File "(.+)", line \d+|(\S.*?):\d+: )', re.MULTILINE)
_ASSERTION = re.compile(r"^(E +)?(AssertionError|assert |Failed: )", re.MULTILINE)
# One call of a runner that is seen test by test, and that goes on after a failure.
_PLAIN_COMMAND = re.compile(
    r"(?!.*\s(-[a-z]*[xf][a-z]*|--maxfail\S*|--exitfirst|--failfast)(\s|$))"
    r"[^;&|\n]*\b(pytest|unittest|manage\.py|runtests\.py)\b[^;&|\n]*"
)
_OTHER_TESTS = re.compile(
    r"\.(test|spec)\.[cm]?[jt]sx?$|(^|/)(tests?|__tests__)/.*\.([cm]?[jt]sx?|sh|bats|rs)$"
)


class SuiteReport(Record):
    """`kept` passed before and after. `blocked` could not run. `unfinished`: time ran out.

    `failing` reach the change, and fail with it as they did without. `skipped` counts those that were.
    """

    kept: int = 0
    fixed: list[str] = []
    broken: list[str] = []
    blocked: list[str] = []
    failing: list[str] = []
    skipped: int = 0
    unfinished: bool = False

    def __add__(self, other: "SuiteReport") -> "SuiteReport":
        return SuiteReport(
            kept=self.kept + other.kept,
            fixed=sorted({*self.fixed, *other.fixed}),
            broken=sorted({*self.broken, *other.broken}),
            blocked=sorted({*self.blocked, *other.blocked}),
            failing=sorted({*self.failing, *other.failing}),
            skipped=self.skipped + other.skipped,
            unfinished=self.unfinished or other.unfinished,
        )


def quick_seconds(project: Project) -> float:
    """The processor time that a first look at a candidate may take."""
    return project.settings.test_timeout / 30


def is_sampled(project: Project) -> bool:
    """Whether all candidates run only a sample of the closest tests, and the leader alone all of them."""
    return not project.settings.test and is_large(project.snapshot)


def startable(project: Project, files: Sequence[str]) -> list[str]:
    """Return `files` or, where one keeps the runner from starting, the first that runs alone."""
    choices = [list(files), *([path] for path in files)] if files else []
    return next((choice for choice in choices if _sample(project, choice).passed), list[str]())


def run_sample(project: Project, changes: Changes, files: Sequence[str]) -> SuiteReport:
    """Run the first of the quick tests in `files`. Enough to rank by, and never enough for `verified`."""
    if not (files := startable(project, files)):
        return SuiteReport()
    first = _sample(project, files)
    failing = {test for test in first.failed if "TooSlow" not in first.why.get(test, "")}
    # Loading a file can cost more than the sample, so those that it did not get to are left out.
    seen = {re.split(r"::|\.\w+\.\w+$", test)[0] for test in first.statuses}
    files = [path for path in files if path in seen or any(_is_module(path, name) for name in seen)] or files
    stage = Stage(
        files, selection=Selection(each=quick_seconds(project), only=sorted(first.passed | failing))
    )
    after = run_stage(project, stage, changes, project.settings.test_timeout)
    lost, won = first.passed - after.passed, failing & after.passed
    if after.stopped:
        lost &= after.statuses.keys()
    if lost or won:
        again = run_unpatched(project, stage).passed  # Leaves out flaky tests.
        lost, won = lost & again, won - again
    return SuiteReport(kept=len(first.passed & after.passed), fixed=sorted(won), broken=sorted(lost))


def _is_module(path: str, name: str) -> bool:
    return f"/{path}".endswith(f"/{name.replace('.', '/')}.py")


def _sample(project: Project, files: Sequence[str]) -> SuiteRun:
    seconds = quick_seconds(project)
    return run_unpatched(project, Stage(files, selection=Selection(each=seconds / 10, total=seconds)))


def _closest(project: Project, changes: Changes, files: Sequence[str]) -> tuple[Stage, SuiteRun]:
    """A file that keeps the runner from starting stands in the way only if it is the closest of all."""
    stage = Stage(files)
    before = run_unpatched(project, stage)
    if is_sampled(project) and not before.statuses and not before.stopped:
        able = [path for path in files if _sample(project, [path]).statuses]
        if set(able).issuperset(files_to_sample(project.snapshot, [changes])[:1] or files):
            return Stage(able), run_unpatched(project, Stage(able))
    return stage, before


def run_closest(project: Project, changes: Changes) -> SuiteReport:
    """Run the tests that reach the change, or the user's `--test` command."""
    files = [] if project.settings.test else tests_reaching(project.snapshot, changes)
    if not files and not project.settings.test:
        return SuiteReport()
    stage, before = _closest(project, changes, files)
    if _all_excluded(before):
        return SuiteReport()
    patience = min(project.settings.test_timeout, 20 + 10 * before.seconds)
    return _compare(project, stage, before, run_stage(project, stage, changes, patience), required=True)


def run_rest(project: Project, changes: Changes) -> SuiteReport:
    """Run all other tests, as far as `--test-timeout` allows."""
    if project.settings.test:
        return SuiteReport()
    if others := [path for path in changes if not path.endswith(".py")]:
        foreign = [path for path in project.snapshot.entries if _OTHER_TESTS.search(path)]
        if foreign and {Path(path).suffix for path in others} & {Path(path).suffix for path in foreign}:
            return SuiteReport(blocked=[f"{foreign[0]} (name the command that runs it with --test)"])
    stage = Stage(tests_reaching(project.snapshot, changes), rest=True)
    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(run_unpatched, project, stage)
        after = run_stage(project, stage, changes, project.settings.test_timeout)
    # Where no test is known to reach the change, any might.
    closest = _closest(project, changes, stage.files)[1] if stage.files else None
    unreached = not closest or _all_excluded(closest)
    required = unreached and (has_tests(project.snapshot) or bool(before.result().statuses))
    report = _compare(project, stage, before.result(), after, required=required)
    # Only pytest can be told to leave out the closest files, which are not to count twice.
    again = before.result().passed & after.passed & (closest.passed if closest else set[str]())
    return report.model_copy(update={"kept": report.kept - len(again)})


def run_as_delivered(project: Project, changes: Changes) -> SuiteReport:
    """With a candidate's edits to tests in place, no test may vanish or break, nor a new one fail.

    A pass counts for nothing.
    """
    known = set(suite_files(project.snapshot))
    whole = not known.issuperset(changes) and any(
        path in project.snapshot.entries for path in changes.keys() - known
    )
    stage = Stage(rest=True) if whole else Stage(sorted(known.intersection(changes)))
    if gone := [path for path in stage.files if changes[path] is None]:
        return SuiteReport(broken=gone)
    broken: list[str] = []
    if whole or stage.files:
        before = run_unpatched(project, stage)
        after = run_stage(project, stage, changes, project.settings.test_timeout)
        broken += _compare(project, stage, before, after, required=False).broken
        broken += [] if before.stopped else [test for test in _unsound(after) if test not in before.statuses]
    folder = runner_folder(project.snapshot)
    new = [p for p in changes.keys() - known if changes[p] and p.startswith(folder) and is_test_name(p)]
    if new and not whole:
        after = run_stage(project, Stage(sorted(new)), changes, project.settings.test_timeout)
        old = run_unpatched(project, Stage()).statuses if project.settings.test else {}
        broken += new if after.stopped else [test for test in _unsound(after) if test not in old]
    return SuiteReport(broken=sorted(set(broken)))


def _unsound(run: SuiteRun) -> list[str]:
    return [test for test, status in run.statuses.items() if status in ("failed", "unloaded")]


def _compare(
    project: Project, stage: Stage, before: SuiteRun, after: SuiteRun, *, required: bool
) -> SuiteReport:
    lost = before.passed - after.passed
    if after.stopped and (before.stopped or before.seconds > after.seconds / 2):
        lost &= after.statuses.keys()  # The others were not reached in time, which is no fault of the change.
    if lost:
        lost &= run_stage(project, stage, {}, project.settings.test_timeout).passed  # Leaves out flaky tests.
    blocked: list[str] = []
    if required:
        blocked = [
            f"{test} ({_last_line(after.why.get(test, ''))})"
            for test, status in after.statuses.items()
            if test not in before.passed and test != COMMAND
            if _was_kept_from_running(project, status, after.why.get(test, ""))
        ]
        explained = after.exit_code == 1 and len(after.failed) > 1
        plain = explained and _PLAIN_COMMAND.fullmatch(project.settings.test or "")
        if COMMAND in after.failed - before.passed and after.passed and not plain:
            blocked.append(f"{project.settings.test} (it fails before and after: {_last_line(after.output)})")
        subject = ", ".join(stage.files) if stage.files else project.settings.test or "the test suite"
        if before.stopped or (after.stopped and not lost):
            blocked.append(
                f"{subject} (not finished within --test-timeout {project.settings.test_timeout:g})"
            )
        elif not after.passed and not lost and not blocked:
            blocked.append(f"{subject} (no test passed: {_last_line(after.output)})")
    return SuiteReport(
        kept=len(before.passed & after.passed),
        fixed=sorted(test for test in after.passed - before.passed if test in before.statuses),
        broken=sorted(lost),
        blocked=blocked,
        failing=sorted((before.failed & after.failed) - {COMMAND}) if required else [],
        skipped=list(after.statuses.values()).count("skipped") if required else 0,
        unfinished=before.stopped or after.stopped,
    )


def _was_kept_from_running(project: Project, status: Status, why: str) -> bool:
    """A failure is the project's own only if it is an assertion's, or is raised in the project's code.

    Any other may come of what the sandbox withholds, such as an ignored file or a variable.
    """
    if status != "failed":
        return status == "unloaded" or (status == "skipped" and bool(why))
    raiser = "".join(_FRAME.findall(why)[-1]) if _FRAME.search(why) else ""
    own = raiser in project.snapshot.entries and not looks_like_test(raiser)
    return bool(_BLOCKED.search(why)) or not (own or _ASSERTION.search(why))


def _all_excluded(run: SuiteRun) -> bool:
    return set(run.statuses.values()) == {"excluded"}


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].removeprefix("E ").strip()[:200]
