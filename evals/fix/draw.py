"""Which issues are run, and whether a patch resolves one."""

import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from ..patches.pools import load_pools
from ..swebench import Instance, Score, load_instances, score
from ..vote.cache import cached

# These were studied while `fix` was developed, as were the issues of `eval patches`.
_STUDIED = {"django__django-9296", "django__django-13741", "sympy__sympy-21930"}


def drawn(data: Path, repos: Path, seed: int, progress: Callable[[str], None]) -> Iterator[Instance]:
    """Yield unstudied issues, each repository in turn. The maintainers' own patch must resolve each."""
    pools = [*load_pools(data, "dev"), *load_pools(data, "report")]
    studied = _STUDIED | {pool.task.base.instance_id for pool in pools}
    by_repo: dict[str, list[Instance]] = {}
    for name, instance in load_instances(data).items():
        if name not in studied:
            by_repo.setdefault(instance.repo, []).append(instance)

    def confirmed(instance: Instance) -> bool:
        gold = scored(instance, instance.patch, repos)
        if not gold.resolved:
            progress(f"{instance.instance_id} is left out: with the maintainers' patch, {gold.reason}")
        return gold.resolved

    shuffled = [random.Random(seed).sample(issues, len(issues)) for issues in by_repo.values()]
    turns = itertools.zip_longest(*(filter(confirmed, issues) for issues in shuffled))
    return filter(None, itertools.chain.from_iterable(turns))


def scored(instance: Instance, patch: str | None, repos: Path) -> Score:
    if not patch:
        return Score(resolved=False, reason="no patch")
    (stored,) = cached(
        ["score", instance.instance_id], [patch], lambda _: [score(instance, patch, repos).model_dump()]
    )
    return Score.model_validate(stored)
