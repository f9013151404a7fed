"""`law train`."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from ....core.errors import UsageError, missing_extra
from ....core.results.train import TrainResult
from ..pairs.files import TEST, TRAIN, Pair, read_pairs
from .recipes import Recipe
from .scoring import accuracies
from .workspace import Workspace, open_workspace

Progress = Callable[[str], None]

_SCORED_PER_SAVE = 40


def train(
    source: Path, out: Path, recipe: Recipe, stop: int | None = None, progress: Progress = lambda _: None
) -> TrainResult:
    """Train on a file of pairs, or on the folder that `law pairs` wrote, whose test pairs are then scored.

    `out` becomes a whole model. Called again with the same arguments, this goes on from where it stopped.
    `stop` gives the model as it is at that step, or now if that is past. A later call can still go further.
    """
    pairs = read_pairs(source / TRAIN if source.is_dir() else source)
    held_out = read_pairs(source / TEST) if (source / TEST).is_file() else []
    if not pairs:
        raise UsageError(f"{source} has no pairs to train on")
    if both := {pair.decision for pair in pairs} & {pair.decision for pair in held_out} - {""}:
        raise UsageError(f"decision {min(both)} is in both {TRAIN} and {TEST}; run `law pairs` again")
    if not all(map(find_spec, ("trl", "peft", "datasets"))):
        raise missing_extra("law train", "train")
    digest = hashlib.sha256(repr((pairs, held_out)).encode()).hexdigest()
    with open_workspace(out.resolve(), asdict(recipe) | {"pairs": digest}) as workspace:
        if not (workspace.reached(stop) and workspace.state.get("result")):
            workspace.save(result=_train(workspace, recipe, pairs, held_out, stop, progress).model_dump())
        where = {"model": f"local:{workspace.folder}", "adapter": str(workspace.folder / "adapter")}
        return TrainResult.model_validate(workspace.state["result"] | where)


def _train(
    workspace: Workspace,
    recipe: Recipe,
    pairs: list[Pair],
    held_out: list[Pair],
    stop: int | None,
    progress: Progress,
) -> TrainResult:
    from .learner import Learner  # It loads torch.

    def score(when: str) -> list[float]:
        while (done := len(workspace.state[when])) < len(held_out):
            progress(f"scoring held-out pairs {when} training: {done:,} of {len(held_out):,}")
            more = learner.margins(held_out[done : done + _SCORED_PER_SAVE])
            workspace.save(**{when: workspace.state[when] + more})
        return workspace.state[when]

    progress(f"loading {recipe.base}")
    learner = Learner(recipe)
    learner.require_fit([*pairs, *held_out])
    workspace.save()
    before = score("before")
    learner.learn(pairs, workspace, stop, progress)
    progress("saving the model")
    learner.save(workspace.folder)
    return TrainResult(
        model="",
        adapter="",
        base=recipe.base,
        device=learner.device,
        pairs=len(pairs),
        steps=workspace.state["step"],
        cpu_seconds=round(workspace.state["cpu_seconds"], 1),
        held_out=accuracies(held_out, before, score("after")),
    )
