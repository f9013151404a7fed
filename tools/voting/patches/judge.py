"""Judging patches, for `fix` and for `vote` alike."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from ....core.results.vote import VoteResult
from ...repo.project import Project
from ...repo.snapshot import Changes, digest
from ...repo.source import source_text
from ...repo.workspace import PARALLEL
from ...typecheck.check import new_errors
from ..ballot import Ballot
from ..clusters import Fingerprints
from ..rules import RULES
from .ballot import Pick, weigh
from .reach import is_large
from .trial import Kit, Trial, confirm, try_candidate, with_sample

Progress = Callable[[str], None]
# A candidate's changes, or the reason why it has none.
Entrant = Changes | str


def judge(
    project: Project, kit: Kit, candidates: Mapping[str, Entrant], trials: Mapping[str, Trial], say: Progress
) -> tuple[dict[str, Trial], VoteResult]:
    """Try the candidates that have no trial yet, then run all tests on the leader until one holds."""
    by_content = {_content(candidates[name]): trial for name, trial in trials.items()}
    fresh = {_content(changes): name for name, changes in reversed(list(candidates.items()))}

    def run(name: str) -> Trial:
        changes = candidates[name]
        if isinstance(changes, str):
            return Trial(size=0, refused=changes)
        say(f"running {name}")
        return try_candidate(project, kit, changes)

    waiting = {content: name for content, name in reversed(fresh.items()) if content not in by_content}
    with ThreadPoolExecutor(PARALLEL) as pool:
        by_content |= zip(waiting, pool.map(run, waiting.values()), strict=True)
    while True:
        done = {name: by_content[_content(changes)] for name, changes in candidates.items()}
        ballot = weigh(kit, done, _published_rule(project, candidates))
        if not ballot.winner:
            return done, ballot
        leader, changes = done[ballot.winner], changes_of(candidates[ballot.winner])
        if leader.awaits_sample:
            say(f"running the closest tests on {ballot.winner}")
            by_content[_content(changes)] = with_sample(project, kit, leader, changes)
        elif _worth_confirming(project, ballot, leader):
            say(f"running the remaining tests on {ballot.winner}")
            by_content[_content(changes)] = confirm(project, leader, changes)
        else:
            return done, ballot


def check_types(
    project: Project, candidates: Mapping[str, Entrant], trials: Mapping[str, Trial], name: str
) -> dict[str, Trial]:
    """Return the trials with the new type errors of one candidate, and of its exact copies."""
    trial = trials[name].model_copy(update={"type_errors": new_errors(project, changes_of(candidates[name]))})
    return with_trial(candidates, trials, name, trial)


def with_trial(
    candidates: Mapping[str, Entrant], trials: Mapping[str, Trial], name: str, trial: Trial
) -> dict[str, Trial]:
    """Exact copies of a candidate share its trial."""
    return {other: trial if candidates[other] == candidates[name] else old for other, old in trials.items()}


def _published_rule(project: Project, candidates: Mapping[str, Entrant]) -> Pick | None:
    def pick(inputs: Sequence[str], fingerprints: Fingerprints) -> str | None:
        programs = {
            name: "\n".join(
                source_text(p, data or b"")
                for p, data in changes_of(candidates[name]).items()
                if p.endswith(".py")
            )
            for name in fingerprints
        }
        return RULES[project.settings.rule](
            Ballot(programs, inputs, fingerprints, [], dict.fromkeys(programs, ()))
        )

    return None if project.settings.rule == "default" else pick


def worth_more_checks(project: Project, ballot: VoteResult, trial: Trial) -> bool:
    """In a large project the types and all tests take minutes, so all else has to speak for `verified`."""
    if not is_large(project.snapshot):
        return True
    others_pass = all(
        check.status == "passed"
        for check in ballot.evidence
        if check.name not in ("tests", "types", "citations")
    )
    return others_pass and trial.tests is not None and not trial.tests.broken and not trial.tests.blocked


def _worth_confirming(project: Project, ballot: VoteResult, trial: Trial) -> bool:
    if trial.confirmed or (is_large(project.snapshot) and (trial.awaits_types or trial.type_errors)):
        return False
    return worth_more_checks(project, ballot, trial)


def changes_of(entrant: Entrant) -> Changes:
    return {} if isinstance(entrant, str) else entrant


def _content(changes: Entrant) -> str:
    if isinstance(changes, str):
        return changes
    return repr(sorted((path, data and digest(data)) for path, data in changes.items()))
