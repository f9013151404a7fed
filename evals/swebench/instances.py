"""The issues that can be run here."""

from pathlib import Path

from pydantic import Field, ValidationError

from ...core.errors import UsageError
from ...core.results.base import Record
from ..locate.data import Issue
from ..vote.data import read_records
from .recipes import RECIPES


class Base(Record):
    """What it takes to check out and run the code that an issue was filed against."""

    instance_id: str
    repo: str
    base_commit: str
    version: str


class Instance(Issue, Base):
    """A product under test may see only `repo`, `base_commit` and `problem_statement`."""

    test_patch: str
    fail_to_pass: list[str] = Field(alias="FAIL_TO_PASS", min_length=1)
    pass_to_pass: list[str] = Field(alias="PASS_TO_PASS")


def load_instances(data: Path, split: str = "verified") -> dict[str, Instance]:
    """Return, sorted by id, the issues of `data/SPLIT.jsonl.gz` that have a recipe and a test patch."""
    path = data / f"{split}.jsonl.gz"
    rows = (row for row in read_records(path) if row.get("repo") in RECIPES and row.get("test_patch"))
    try:
        found = {instance.instance_id: instance for instance in map(Instance.model_validate, rows)}
    except ValidationError as error:
        raise UsageError(f"cannot read {path}: {error}") from error
    return dict(sorted(found.items()))
