"""The costly half: `vote` runs a pool, and what it observed is kept."""

import os
import tempfile
from pathlib import Path

from filelock import FileLock

from ...core.home import home
from ...core.results.base import Record
from ...core.settings import Settings
from ...tools.repo.project import open_project
from ...tools.repo.snapshot import digest
from ...tools.voting.patches.ballot import weigh
from ...tools.voting.patches.judge import Progress
from ...tools.voting.patches.trial import Kit, Trial
from ...tools.voting.patches.vote import hear, kit_for, read_entrant
from ..locate.data import clone_of
from ..swebench.checkouts import move_to
from ..swebench.environments import environment
from .pools import Task

_FORMAT = 2


class Observation(Record):
    """All that `vote` saw. `ballot.weigh` makes the result of it, and runs nothing."""

    kit: Kit
    trials: dict[str, Trial]
    cpu_seconds: float


def file_of(task: Task, test_timeout: float) -> Path:
    key = digest(f"{_FORMAT} {test_timeout:g} {task.model_dump_json()}".encode())[:12]
    return home("evals", "patches") / f"{task.base.instance_id}-{key}.json"


def observe(task: Task, repos: Path, test_timeout: float, say: Progress) -> Observation:
    """Return what `vouchgraph vote PATCHES --claims TESTS` sees. Nothing is run that was run before."""
    file = file_of(task, test_timeout)
    seen = Observation.model_validate_json(file.read_bytes()) if file.exists() else None
    if seen and not ((winner := weigh(seen.kit, seen.trials).winner) and seen.trials[winner].awaits_sample):
        return seen
    say(f"running {task.base.instance_id}")
    settings = Settings(python=str(environment(task.base)), test_timeout=test_timeout)
    # One tree serves all of a repository's issues, and so do its workspaces and their bytecode.
    tree = clone_of(home("evals", "patches", "trees"), task.base.repo)
    with FileLock(f"{tree}.lock"), tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        tests = [Path(folder, f"tests{number}.diff") for number in range(len(task.tests))]
        for path, text in zip(tests, task.tests, strict=True):
            path.write_bytes(text.encode())
        root = move_to(task.base, repos, tree)
        start = _cpu_seconds() - (seen.cpu_seconds if seen else 0)
        project = open_project(root, settings)
        candidates = {name: read_entrant(project, text.encode()) for name, text in task.patches.items()}
        kit = seen.kit if seen else kit_for(project, candidates, claims=tests)
        trials, _ = hear(project, kit, candidates, seen.trials if seen else {}, lambda _: None)
        seen = Observation(kit=kit, trials=trials, cpu_seconds=_cpu_seconds() - start)
        draft = file.with_suffix(".new")
        draft.write_text(seen.model_dump_json(), "utf-8")
        draft.replace(file)
    return seen


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
