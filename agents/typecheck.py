"""The typecheck node: find the leader's new type errors and, once they are known, ask for a repair."""

from collections.abc import Sequence
from functools import partial

from ..core.results.typecheck import TypeIssue
from ..prompts import render
from ..tools.repo.snapshot import Changes
from ..tools.typecheck.check import all_errors, error_hash, new_errors
from ..tools.typecheck.silencing import silencing
from ..tools.voting.patches.judge import check_types
from ..tools.voting.patches.trial import Trial
from .mending import Loop, mend
from .state import Context, Round, State, Update


def typecheck(state: State, context: Context) -> Update:
    name, project = state.winner or "", context.project
    if state.trials[name].awaits_types:
        trials = check_types(project, state.entrants, state.trials, name)
        context.say("typecheck", f"new errors in {name}: {len(trials[name].type_errors or [])}")
        return {"trials": trials}
    whole = state.request.job == "repair"
    find = all_errors if whole else new_errors

    def examine(trial: Trial, changes: Changes) -> Trial:
        return trial.model_copy(update={"type_errors": find(project, changes)})

    # A project's own type error may be a bug, whose repair changes a value. The judge sends that to a person.
    cheats = partial(silencing, project.snapshot)
    loop = Loop("typecheck", examine, partial(types_round, name), cheats, same_values=not whole)
    return mend(state, context, name, loop)


def lines_of(errors: Sequence[TypeIssue]) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for error in errors:
        lines.setdefault(error.path, []).append(error.line)
    return lines


def types_round(name: str, trial: Trial, changes: Changes) -> Round:
    errors = trial.type_errors or []
    return Round(
        kind="types",
        hash=error_hash(errors),
        problems=[f"{error.path}:{error.line}: {error.message} [{error.code}]" for error in errors],
        candidate=name,
        changes=dict(changes),
        prompt=render("type_errors", errors=errors),
        lines=lines_of(errors[:20]),
    )
