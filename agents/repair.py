"""What the nodes do for `typecheck --fix`. Its one candidate starts empty, and grows in the loop."""

from contextlib import suppress
from functools import partial
from itertools import islice

from ..core.errors import CapReachedError
from ..core.results.base import Check
from ..core.results.locate import LocatedFile
from ..core.results.typecheck import TypeIssue
from ..core.results.vote import Cluster, VoteResult
from ..prompts import render
from ..tools.typecheck.check import typecheck
from ..tools.voting.patches.evidence import listing, tests_check
from ..tools.voting.patches.quoted import module_name
from ..tools.voting.patches.sameness import sameness_check
from ..tools.voting.patches.signature_probes import signature_probes
from ..tools.voting.patches.trial import Kit, Trial, confirm, try_candidate, with_probes
from ..tools.voting.verdict import decide
from .answers import read_tagged
from .briefing import excerpts
from .conversation import LostSampleError, converse
from .generate import sampled
from .prepare import with_written_probes
from .state import Candidate, Context, State, Update
from .typecheck import lines_of

_ERRORS_PROBED, _FILES_PROBED = 60, 8


def retrieve(state: State, context: Context) -> Update:
    found = typecheck(context.project)
    context.say("typecheck", f"errors that {found.checker} finds: {len(found.errors)}")
    lines = lines_of(found.errors)
    files = [
        LocatedFile(path=path, score=1, symbols=[], reasons=[f"{len(lines[path])} errors"]) for path in lines
    ]
    return {"files": files}


def prepare(state: State, context: Context) -> Update:
    """Probes are written before any repair exists."""
    project = context.project
    errors = typecheck(project).errors[:_ERRORS_PROBED]
    first_files = dict(islice(lines_of(errors).items(), _FILES_PROBED))
    kit = with_probes(project, Kit(for_repair=True), signature_probes(project, first_files))
    if not context.model.embedded and any(error.path.endswith(".py") for error in errors):
        with suppress(LostSampleError, CapReachedError):
            kit = _written(state, context, kit, errors)
    return {"kit": kit}


def generate(state: State, context: Context) -> Update:
    return sampled(state, context, lambda _: Candidate())


def judge(state: State, context: Context) -> Update:
    project, ((name, candidate),) = context.project, state.current.items()
    trial = state.trials.get(name)
    if trial is None:
        found = typecheck(project)
        trial = try_candidate(project, state.kit, {})
        trial = trial.model_copy(update={"checker": found.checker, "type_errors": found.errors})
    if trial.type_errors:
        evidence = [Check(name="types", status="short", detail=f"type errors left: {len(trial.type_errors)}")]
    elif not candidate.changes:
        evidence = [Check(name="types", status="passed", detail=f"{trial.checker} finds no error to repair")]
    else:
        context.say("judge", "running the remaining tests")
        trial = trial if trial.confirmed else confirm(project, trial, candidate.changes)
        evidence = [
            Check(name="types", status="passed", detail=f"{trial.checker} is clean, with nothing silenced"),
            tests_check(trial),
            *_still_failing(trial),
            sameness_check(project, state.kit, candidate.changes, typecheck(project).errors),
            *(Check(name="behaviour", status="short", detail=doubt) for doubt in trial.doubts[:2]),
        ]
    verdict, reason = decide(evidence)
    ballot = VoteResult(
        verdict=verdict, reason=reason, winner=name, clusters=[Cluster(members=[name])], evidence=evidence
    )
    return {"trials": {name: trial}, "ballot": ballot}


def _still_failing(trial: Trial) -> list[Check]:
    """A test that the type error broke says what the repair should have done."""
    failing = trial.tests.failing if trial.tests else []
    detail = f"tests that reach the repair fail with it too: {listing(failing)}"
    return [Check(name="tests", status="short", detail=detail)] if failing else []


def _written(state: State, context: Context, kit: Kit, errors: list[TypeIssue]) -> Kit:
    listed = "\n".join(f"{error.path}:{error.line}: {error.message[:300]}" for error in errors)
    files = excerpts(context, lines_of(errors), listed)
    modules = {path: module_name(context.project, path) for path in files if path.endswith(".py")}
    extend = partial(with_written_probes, context.project, kit, fewest=1)
    task = render("task", task=listed, files=files, others=[])
    system = render("keep_probes", modules=modules)
    return converse(
        context,
        f"kit{state.epoch}",
        system,
        task,
        lambda text: extend(read_tagged(text, "probes")),
        answers=2,
    )
