"""Asking a model for a change to the code, by either strategy."""

from ..prompts import render
from ..tools.repo.edits import apply_edits
from ..tools.repo.paths import EditError
from ..tools.repo.snapshot import Changes
from .answers import read_edits
from .briefing import Focus, excerpts, room, shortened
from .conversation import FlawedAnswerError, converse
from .rewrite import find_targets, retype, rewrite
from .state import Context
from .toolbox import Toolbox


def propose(
    context: Context,
    key: str,
    task: str,
    focus: Focus,
    changes: Changes,
    *,
    toolbox: Toolbox | None = None,
    turn: int = 0,
    for_types: bool = False,
) -> Changes:
    """Return `changes` with the model's edits on top, or raise `LostSampleError`.

    With a `toolbox` the model explores; without, it answers from the excerpts alone. A small model's later
    `turn`s try another wording, then the next function, and it changes a signature only `for_types`.
    """
    snapshot = context.project.snapshot
    if context.model.embedded and (targets := find_targets(snapshot, changes, focus)):
        if for_types:
            return retype(context, key, task, targets[0], changes)
        return rewrite(context, key, task, targets[turn // 2 % len(targets)], changes, afresh=turn % 2 == 1)

    def accept(answer: str) -> Changes:
        try:
            edited = apply_edits(snapshot, toolbox.changes if toolbox else changes, read_edits(answer))
        except EditError as error:
            raise FlawedAnswerError(str(error)) from error
        if edited == changes:
            raise FlawedAnswerError("The answer holds no edit.")
        return edited

    files = excerpts(context, focus, task, changes)
    others = [path for path in focus if path not in files]
    prompt = render("task", task=shortened(task, room(context)), files=files, others=others)
    system = render("editor", explores=toolbox is not None)
    return converse(context, key, system, prompt, accept, toolbox=toolbox, answers=3 if toolbox else 2)
