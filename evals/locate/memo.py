"""Results that need a repository's index, kept so that a run resumes and training again takes seconds."""

import hashlib
import json
import zlib
from collections.abc import Callable
from functools import cache as memoize
from pathlib import Path
from typing import Any

import numpy as np

from ...tools import retrieval
from ...tools.retrieval import cache
from ...tools.retrieval.evidence import Shortlist
from .examples import Example

# The modules whose code a result depends on. The index below them has the cache's own format number.
BASELINES = ("published", "baselines", "earlier")
_SHORTLISTS = ("query", "wording", "mentions", "links", "precedents", "history", "evidence", "examples")


@memoize
def _code_digest(modules: tuple[str, ...]) -> str:
    files = [*Path(retrieval.__file__).parent.glob("*.py"), *Path(__file__).parent.glob("*.py")]
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(files) if path.stem in modules)
    ).hexdigest()


def remembered(modules: tuple[str, ...], question: object, compute: Callable[[], Any]) -> Any:
    """Return what `compute` gave for this question with these modules' code. Values are of built-in types."""
    key = "eval:" + hashlib.sha256(json.dumps([_code_digest(modules), question]).encode()).hexdigest()
    if not (stored := cache.load([key])):
        cache.save(stored := {key: compute()})
    return stored[key]


def remembered_examples(question: object, compute: Callable[[], list[Example]]) -> list[Example]:
    rows = remembered(_SHORTLISTS, question, lambda: [_frozen(one) for one in compute()])
    return [_thawed(*row) for row in rows]


def _frozen(example: Example) -> tuple[Any, ...]:
    arrays = {
        name: (values.dtype.str, values.shape, zlib.compress(values.tobytes(), 1))
        for name, values in example.shortlist._asdict().items()
        if name != "names"
    }
    return (
        example.id,
        example.repo,
        example.setting,
        example.shortlist.names,
        arrays,
        example.paths,
        example.wanted,
    )


def _thawed(
    key: str, repo: str, setting: str, names: list[str], arrays: dict[str, Any], *files: list[str]
) -> Example:
    values = {
        name: np.frombuffer(zlib.decompress(data), kind).reshape(shape)
        for name, (kind, shape, data) in arrays.items()
    }
    return Example(key, repo, setting, Shortlist(names=names, **values), *files)
