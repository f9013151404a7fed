"""What is observed of one candidate. The weighing is in `ballot`."""

import re
from collections.abc import Iterator

from ....core.results.base import Record
from ....core.results.cite import Citation
from ....core.results.typecheck import TypeIssue
from ....core.results.vote import Outcome
from ...repo.patches import changed_lines
from ...repo.project import Project
from ...repo.snapshot import Changes
from ...typecheck.check import checker_for
from ..examples import Example
from ..expectation import meets
from .conduct import (
    added_text,
    code_only,
    edited_doctest,
    edited_expectation,
    harness_awareness,
    hidden_errors,
    special_case,
)
from .likeness import Hunk, hunks_of
from .probes import Probe, Probed, ProbeSet, run_twice
from .reach import files_to_sample
from .reproducer import Attempt, Reproducer, attempt
from .suite import SuiteReport, is_sampled, run_as_delivered, run_closest, run_rest, run_sample
from .unobserved import unobserved
from .unvouched import Unvouched, run_claims

NO_OUTCOME = ("unstable", "unprintable", "skipped")


class Kit(Record):
    """What candidates are judged by, and what the unpatched code does with it.

    Where there is no reproducer, `lacking` says why. A type repair needs none, and may touch only tests.
    `sampled` are the test files of a large suite that all candidates run; if None, each has its own.
    """

    reproducer: Reproducer | None = None
    failure: Attempt | None = None
    lacking: str = "there is no reproducer"
    sets: list[ProbeSet] = []
    unpatched: list[Outcome] = []
    for_repair: bool = False
    unvouched: Unvouched = Unvouched()
    sampled: list[str] | None = None

    @property
    def probes(self) -> list[Probe]:
        return [probe for one in self.sets for probe in one.probes]


class Trial(Record):
    """`tests` is None for a candidate that was ruled out before them; `type_errors` and
    `citations` are None until they are sought.

    `accidents` are the probes that returned a value before and now fail in a way that the patch does not
    spell out. `unreached` are the parts of the patch that no probe observes. `confirmed`: all tests were run.
    `claimed` has an outcome for each claim of the unvouched tests. `awaits_sample`: no test has run yet.
    """

    size: int
    reproducer: Attempt | None = None
    probed: Probed = Probed()
    claimed: list[Outcome] = []
    hunks: list[Hunk] = []
    accidents: list[int] = []
    unreached: list[str] = []
    doubts: list[str] = []
    tests: SuiteReport | None = None
    awaits_sample: bool = False
    confirmed: bool = False
    checker: str | None = None
    type_errors: list[TypeIssue] | None = None
    law: str | None = None
    citations: list[Citation] | None = None
    refused: str | None = None

    @property
    def awaits_types(self) -> bool:
        return self.checker is not None and self.type_errors is None

    @property
    def bad_citations(self) -> list[Citation]:
        """Those that a repair could mend. One that the store cannot check is for a person."""
        return [one for one in self.citations or [] if one.status not in ("grounded", "unverifiable")]


def with_probes(project: Project, kit: Kit, sets: list[ProbeSet]) -> Kit:
    """Add probes to the kit, with their outcomes on the unpatched code."""
    outcomes = run_twice(project, sets, {}, {}).outcomes
    return kit.model_copy(update={"sets": [*kit.sets, *sets], "unpatched": [*kit.unpatched, *outcomes]})


def try_candidate(project: Project, kit: Kit, changes: Changes) -> Trial:
    """Run the reproducer, the probes and the closest tests on the candidate's code."""
    snapshot = project.snapshot
    code = code_only(snapshot, changes)
    lines = changed_lines(snapshot, code)
    size = sum(map(len, changed_lines(snapshot, changes).values()))
    if not code and not kit.for_repair:
        return Trial(
            size=size, refused="it changes only tests or settings" if changes else "it changes nothing"
        )
    result = None
    if kit.reproducer:
        result = attempt(project, kit.reproducer, code, kit.failure)
        if not result.error:
            result = attempt(project, kit.reproducer, code, kit.failure)  # One pass may be luck.
        if result.error and kit.reproducer.origin != "model":
            return Trial(size=size, reproducer=result)
    probed = run_twice(project, kit.sets, code, lines)
    added = added_text(snapshot, code)
    accidents = [
        index
        for index, (before, after) in enumerate(zip(kit.unpatched, probed.outcomes, strict=True))
        if before.ok and not after.ok and after.status not in NO_OUTCOME
        if not re.search(rf"raise\s+(\w+\.)*{re.escape(after.status)}\b", added)
    ]
    doubts = [
        harness_awareness(snapshot, code),
        hidden_errors(snapshot, code),
        *_probe_doubts(kit, probed, accidents),
    ]
    if example := edited_doctest(snapshot, code):
        doubts.append(f"it alters the doctest {example}")
    unreached: list[str] = []
    if kit.reproducer:
        source, grown = kit.reproducer.source, any(one.grown for one in kit.sets)
        if probed.outcomes == kit.unpatched and (value := special_case(snapshot, code, source, lone=grown)):
            doubts.append(
                f"it tests for the reproducer's own value {value}, and no probe shows another change"
            )
        if path := edited_expectation(snapshot, code, source):
            doubts.append(f"it edits {path}, which only tests read")
        if kit.sets and kit.reproducer.origin != "user" and result and not result.error:
            unreached = unobserved(project, kit.reproducer, kit.sets, code, probed)
    # Without a reproducer only the pick is at stake, and tests can only unseat a leader.
    lazy = kit.sampled is not None and not kit.reproducer
    return Trial(
        size=size,
        reproducer=result,
        probed=probed,
        claimed=run_claims(project, kit.unvouched, code),
        hunks=hunks_of(snapshot, code),
        accidents=accidents,
        unreached=unreached,
        doubts=[doubt for doubt in doubts if doubt],
        tests=SuiteReport() if lazy else _first_tests(project, kit, code),
        awaits_sample=lazy,
        checker=checker_for(project, changes),
        law=project.settings.law,
    )


def with_sample(project: Project, kit: Kit, trial: Trial, changes: Changes) -> Trial:
    tests = _first_tests(project, kit, code_only(project.snapshot, changes))
    return trial.model_copy(update={"tests": tests, "awaits_sample": False})


def confirm(project: Project, trial: Trial, changes: Changes) -> Trial:
    """Run the remaining tests, and those that the candidate edited."""
    code = code_only(project.snapshot, changes)
    tests = trial.tests or SuiteReport()
    if is_sampled(project):
        closest = run_closest(project, code)
        broken = sorted({*tests.broken, *closest.broken})
        tests = closest.model_copy(update={"fixed": tests.fixed, "broken": broken})
        if tests.broken or tests.blocked:  # The others take minutes, and can no longer make it `verified`.
            return trial.model_copy(update={"tests": tests})
    rest = run_rest(project, code)
    if code != changes:
        rest += run_as_delivered(project, changes)
    # Only the leader gets here, so what it fixes here must not rank it above the others.
    tests += rest.model_copy(update={"fixed": []})
    return trial.model_copy(update={"tests": tests, "confirmed": True})


def _first_tests(project: Project, kit: Kit, code: Changes) -> SuiteReport:
    if not is_sampled(project):
        return run_closest(project, code)
    files = files_to_sample(project.snapshot, [code]) if kit.sampled is None else kit.sampled
    return run_sample(project, code, files)


def _probe_doubts(kit: Kit, probed: Probed, accidents: list[int]) -> Iterator[str]:
    # With the user's reproducer a guess at the function's domain must not stand in the way.
    trusted = kit.reproducer is not None and kit.reproducer.origin == "user"
    grown = [one.grown for one in kit.sets for _ in one.probes]
    failure = (kit.failure.error if kit.failure else "").replace("TimeoutError", "timeout")
    for index, (probe, before, after) in enumerate(
        zip(kit.probes, kit.unpatched, probed.outcomes, strict=True)
    ):
        if before.ok and after.status in NO_OUTCOME and not (trusted and grown[index]):
            yield f"{probe.call} gave {before}, and is now {after.status}"
        if before.status in NO_OUTCOME or after.status in NO_OUTCOME:
            continue
        if probe.expected is not None:
            documented = Example("", "", probe.expected)
            if not meets(after, documented) and (meets(before, documented) or not trusted):
                yield f"{probe.call} gives {after}, where an example says {probe.expected}"
        elif trusted and grown[index]:
            continue
        elif index in accidents or (probe.keep and before.ok and before != after):
            yield f"{probe.call} gave {before}, and now gives {after}"
        elif before.status == after.status == failure and not trusted:
            yield f"{probe.call} still fails as the reproducer did: {after}"
