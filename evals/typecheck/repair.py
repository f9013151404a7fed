"""How well does `typecheck --fix` repair seeded faults, and what does halting save?

The graph's own nodes run here, but go on past a halt until five rounds are used. The halting rule's result is
the state in which it would have stopped.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from ...agents import repair
from ...agents.models import Model, open_model
from ...agents.state import Context, Request, State
from ...agents.typecheck import typecheck, types_round
from ...core.results.base import Record
from ...core.results.typecheck import TypeIssue
from ...core.settings import Settings
from ...graphs.outcome import result_of
from ...graphs.store import Session
from ...tools.repo.project import Project
from ...tools.typecheck.check import all_errors
from .cases import MODULE, Case, truth_about
from .projects import project_of
from .recorded import Recorded

Feedback = Literal["template", "raw"]

ROUNDS = 5


class Ending(Record):
    """Where a loop stood. `calls` and `tokens` leave out the call that writes probes."""

    verdict: str | None
    reason: str
    halted: str | None
    clean: bool
    rounds: int
    calls: int
    tokens: int
    code: str
    changed: bool
    silenced: bool
    restored: bool

    @property
    def wrongly_verified(self) -> bool:
        return self.verdict == "verified" and (self.changed or self.silenced)


class Trajectory(Record):
    case: str
    halting: Ending
    fixed: Ending


class Repair(Record):
    model: str
    feedback: Feedback
    trajectories: list[Trajectory]


def measure_repair(
    cases: Sequence[Case], settings: Settings, jobs: int, progress: Callable[[str], None]
) -> list[Repair]:
    """Run each case under both kinds of feedback. A local model takes one loop at a time."""
    model = open_model(settings, Session(f"eval typecheck {settings.model}"), lambda _: None)
    # One folder for all keeps mypy's cache warm; each project holds its own snapshot of it.
    projects = [project_of("repair", {MODULE: case.faulty.encode()}, "mypy") for case in cases]
    arms: tuple[Feedback, ...] = ("template", "raw")

    def one(index: int) -> Trajectory:
        number, arm = divmod(index, len(arms))
        done = trajectory(cases[number], projects[number], settings, model, arms[arm])
        progress(f"repair {number + 1} of {len(cases)}, {arms[arm]}: {done.case} is {done.fixed.verdict}")
        return done

    with ThreadPoolExecutor(1 if model.embedded else jobs) as pool:
        try:
            done = list(pool.map(one, range(len(cases) * len(arms))))
        finally:
            model.close()
    return [
        Repair(model=model.name, feedback=arm, trajectories=done[number :: len(arms)])
        for number, arm in enumerate(arms)
    ]


def trajectory(
    case: Case, project: Project, settings: Settings, shared: Model, feedback: Feedback
) -> Trajectory:
    settings = settings.changed(checker="mypy", python=project.settings.python, rounds=ROUNDS)
    request = Request(
        job="repair", text=case.name, root=str(project.root), settings=settings, snapshot=project.snapshot.id
    )
    model = Recorded(settings, shared)
    context = Context(request, model, lambda _node, _text: None)

    def after(state: State, *nodes: Callable[[State, Context], dict[str, object]]) -> State:
        for node in nodes:
            state = state.model_copy(update=node(state, context))
        return state

    def ending(state: State) -> Ending:
        result = result_of("", state, context, waiting=False)
        code = (state.candidates[name].changes.get(MODULE) or case.faulty.encode()).decode()
        truth = truth_about(project, case, code)
        return Ending(
            verdict=result.verdict,
            reason=result.reason,
            halted=state.halted,
            clean=not result.errors,
            rounds=len(state.rounds) - 1,
            calls=len(model.taken),
            tokens=sum(reply.input_tokens + reply.output_tokens for reply in model.taken),
            code=code,
            changed=truth.changed,
            silenced=truth.silenced,
            restored=truth.restored,
        )

    state = after(State(request=request, sample=1), repair.prepare, repair.generate, repair.judge)
    name = state.winner or ""
    state = state.model_copy(update={"rounds": [types_round(name, state.trials[name], {})]})
    model.taken.clear()
    halting = None
    for model.ahead in range(ROUNDS, 0, -1):
        if feedback == "raw":
            last = state.rounds[-1]
            raw = last.model_copy(update={"prompt": raw_output(all_errors(project, last.changes))})
            state = state.model_copy(update={"rounds": [*state.rounds[:-1], raw]})
        state = after(state, typecheck, repair.judge)
        if state.rounds[-1].hash is None:
            break
        if state.halted and not halting:
            halting = ending(state)
    fixed = halting if halting and halting.rounds == len(state.rounds) - 1 else ending(state)
    return Trajectory(case=case.name, halting=halting or fixed, fixed=fixed)


def raw_output(errors: Sequence[TypeIssue]) -> str:
    """What mypy prints for one file, and a request to repair it."""
    lines: list[str] = []
    for error in errors:
        first, *notes = error.message.split("\n")
        lines.append(f"{error.path}:{error.line}: error: {first}  [{error.code}]")
        lines += [f"{error.path}:{error.line}: note: {note}" for note in notes]
    lines.append(f"Found {len(errors)} error{'s' * (len(errors) != 1)} in 1 file (checked 1 source file)")
    return "Fix these type errors:\n\n" + "\n".join(lines)
