"""The issues whose candidate patches are partly right and partly wrong."""

import random
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from ...core.errors import UsageError
from ...core.results.base import Record
from ..swebench.instances import Base
from ..vote.data import read_records

Split = Literal["report", "dev"]

# Fixed before any run. The judge is tuned on the other mixed issues alone.
_SEED = 0
_REPORTED = 60
_REPOS = ("django/django", "sympy/sympy")


class Task(Record):
    """All that the judge is given. A candidate's name says only where it stands in its shuffled pool."""

    base: Base
    patches: dict[str, str]
    tests: list[str]


class Pool(Record):
    task: Task
    right: dict[str, bool]


def load_pools(data: Path, split: Split) -> list[Pool]:
    """Return a split's pools in the order in which they were drawn."""
    mixed: dict[str, Pool] = {}
    try:
        issues = read_records(data / "verified.jsonl.gz")
        bases = {row["instance_id"]: Base.model_validate(row) for row in issues if row["repo"] in _REPOS}
        for row in read_records(data / "patch_pools.jsonl.gz"):
            named = {f"{number}.diff": one for number, one in enumerate(row["candidates"], 1)}
            right = {name: one["resolved"] for name, one in named.items()}
            if row["instance_id"] in bases and len(set(right.values())) == 2:
                patches = {name: one["patch"] for name, one in named.items()}
                tests = [one["patch"] for one in row["repros"]]
                task = Task(base=bases[row["instance_id"]], patches=patches, tests=tests)
                mixed[row["instance_id"]] = Pool(task=task, right=right)
    except (KeyError, TypeError, ValidationError) as error:
        raise UsageError(f"cannot read the pools in {data}: {error!r}") from error
    drawn = random.Random(_SEED).sample(sorted(mixed), len(mixed))
    return [mixed[name] for name in (drawn[:_REPORTED] if split == "report" else drawn[_REPORTED:])]
