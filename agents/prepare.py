"""The judge's first half: a reproducer and probes, written without sight of any candidate."""

from functools import partial

from ..core.errors import CapReachedError
from ..prompts import render
from ..tools.repo.project import Project
from ..tools.voting.inputs import NEED_A_MODEL
from ..tools.voting.patches.kit import assemble
from ..tools.voting.patches.probes import run_probes, written_probes
from ..tools.voting.patches.quoted import module_name
from ..tools.voting.patches.reproducer import Reproducer, vet
from ..tools.voting.patches.trial import Kit, with_probes
from .answers import read_code, read_tagged
from .briefing import excerpts, focus_of, room, shortened
from .conversation import FlawedAnswerError, LostSampleError, converse
from .state import Context, State, Update
from .toolbox import Toolbox

_FEWEST_PROBES = 3


def prepare(state: State, context: Context) -> Update:
    given = state.request.reproducer
    kit = assemble(context.project, state.issue, given, [file.path for file in state.files])
    if (not kit.reproducer and not given) or _wants_probes(state, context, kit):
        try:
            kit = _written(state, context, kit)
        except (LostSampleError, CapReachedError) as error:
            kit = kit.model_copy(update={"lacking": f"no reproducer could be written: {error}"})
    if kit.reproducer and kit.failure:
        context.say("judge", f"the reproducer fails with {kit.failure.error}; {len(kit.probes)} probes")
    else:
        context.say("judge", kit.lacking)
    return {"kit": kit}


def _wants_probes(state: State, context: Context, kit: Kit) -> bool:
    """A small model writes none worth having, and the user's reproducer needs none."""
    strategy = state.request.settings.input_strategy
    given = state.request.reproducer or (kit.reproducer and kit.reproducer.origin == "user")
    return not context.model.embedded and (strategy in NEED_A_MODEL or (strategy == "default" and not given))


def _written(state: State, context: Context, kit: Kit) -> Kit:
    project, small = context.project, context.model.embedded
    needed, probes = not kit.reproducer and not state.request.reproducer, _wants_probes(state, context, kit)

    def accept(answer: str) -> Kit:
        done = kit
        if needed:
            source = read_code(answer) if small else read_tagged(answer, "reproducer")
            done = _with_reproducer(project, kit, source, state.issue)
        return with_written_probes(project, done, read_tagged(answer, "probes")) if probes else done

    files = excerpts(context, focus_of(project.snapshot, state.files), state.issue)
    modules = {path: module_name(project, path) for path in files if path.endswith(".py")}
    system = render(
        "reproducer",
        needed=needed,
        probes=probes,
        sketched=state.request.settings.input_strategy != "direct",
        small=small,
        explores=context.explores,
        modules=modules,
    )
    issue = render("issue", issue=shortened(state.issue, room(context)), reproducer=None, small=small)
    toolbox = Toolbox(project, partial(context.say, "judge"), edits=False) if context.explores else None
    task = render("task", task=issue, files=files, others=[])
    return converse(
        context, f"kit{state.epoch}", system, task, accept, toolbox=toolbox, answers=2 if small else 3
    )


def _with_reproducer(project: Project, kit: Kit, source: str | None, issue: str) -> Kit:
    if not source:
        raise FlawedAnswerError("The answer has no <reproducer>.")
    reproducer = Reproducer(origin="model", source=source)
    failure, flaw = vet(project, reproducer, issue)
    if flaw:
        raise FlawedAnswerError(f"The reproducer proves nothing: {flaw}.\n{failure.output}")
    return kit.model_copy(update={"reproducer": reproducer, "failure": failure})


def with_written_probes(project: Project, kit: Kit, source: str | None, fewest: int = _FEWEST_PROBES) -> Kit:
    """Add a model's probes to the kit, or tell the model what is wrong with them."""
    probes = written_probes(source or "")
    if len(probes.probes) < fewest:
        raise FlawedAnswerError(f"<probes> must be valid Python with {fewest} or more probe_ functions.")
    run = run_probes(project, [probes], {}, {})
    if run.load_error:
        raise FlawedAnswerError(f"The probes do not load on the code as it is: {run.load_error}")
    broken = [
        f"{p.call} {got}" for p, got in zip(probes.probes, run.outcomes, strict=True) if p.keep and not got.ok
    ]
    if len(broken) * 2 > sum(probe.keep for probe in probes.probes):
        raise FlawedAnswerError("Most probe_keep_ functions fail on the code as it is.\n" + "\n".join(broken))
    return with_probes(project, kit, [probes])
