"""One run of the benchmark, from the data to the report."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...core.errors import UsageError
from ...tools.retrieval.locate import list_length
from ...tools.retrieval.ranker import load_ranker
from . import benchmark
from .data import by_clone, load_issues
from .examples import Example
from .report import Report, summarise
from .training import train

SPLITS = ("verified", "dev")
_FOLDS = 3


def evaluate(
    data: Path,
    repos: Path,
    *,
    split: str,
    only: Sequence[str],
    leave_out: bool,
    embed: bool,
    embed_chars: int | None,
    say: benchmark.Say,
) -> Report:
    """`only` names repositories. Issues whose base commit is not at hand are counted as skipped."""
    if split not in SPLITS:
        raise UsageError(f"--split is {' or '.join(SPLITS)}, not {split!r}")
    issues = [issue for issue in load_issues(data, split) if not only or issue.repo in only]
    clones = by_clone(issues, repos)
    examples, places = benchmark.run(clones, say)
    if embed:
        places |= benchmark.run_patchrecall(
            clones, [one for name in SPLITS for one in load_issues(data, name)], embed_chars, say
        )
        places |= benchmark.run_embeddings(clones, embed_chars, say)
    ranker, full = load_ranker(), [one for one in examples if one.setting == "full"]
    for setting, method in (("no history", "default, without history"), ("full", "default")):
        places[method] = {one.id: benchmark.ranked(one, ranker) for one in examples if one.setting == setting}
    if leave_out:
        places["default, repository left out"] = _left_out(
            full, benchmark.training_examples(data, repos, say), say
        )
    lengths = {one.id: list_length(-np.sort(-ranker.chances(one.shortlist))) for one in full}
    return summarise(split, len(issues) - len(full), places, {one.id: one.repo for one in full}, lengths)


def _left_out(examples: list[Example], training: list[Example], say: benchmark.Say) -> dict[str, list[int]]:
    """Deal the repositories into folds of like size, and rank each fold by a ranker that saw none of it."""
    folds: list[list[Example]] = [[] for _ in range(_FOLDS)]
    for repo, _ in Counter(one.repo for one in examples).most_common():
        min(folds, key=len).extend(one for one in examples if one.repo == repo)
    places: dict[str, list[int]] = {}
    for fold in filter(None, folds):
        repos = {one.repo for one in fold}
        say(f"training without {', '.join(sorted(repos))}")
        ranker = train([one for one in training if one.repo not in repos])
        places |= {one.id: benchmark.ranked(one, ranker) for one in fold}
    return places
