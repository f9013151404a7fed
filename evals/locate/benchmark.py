"""Where each method puts the files that an issue's fix changed."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import UsageError
from ...tools.repo.git import git
from ...tools.retrieval import published
from ...tools.retrieval.history import History
from ...tools.retrieval.ranker import Ranker
from ...tools.retrieval.terms import Array
from . import baselines
from .data import Issue, by_clone, clone_of, load_issues
from .earlier import earlier_issues
from .examples import Example, Revision, commit_examples
from .memo import remembered, remembered_examples

UNRANKED = 10**6
# None of these has an issue in SWE-bench Verified, so no commit of theirs is one of its fixes.
COMMIT_REPOS = (
    *("expressjs/express", "vuejs/core", "gin-gonic/gin", "BurntSushi/ripgrep", "google/gson", "dask/dask"),
    *(
        "sqlfluff/sqlfluff",
        "pylint-dev/astroid",
        "pydicom/pydicom",
        "modin-project/modin",
        "aio-libs/aiohttp",
    ),
    *("pvlib/pvlib-python", "keras-team/keras"),
)
_COMMITS_EACH = 100
_MAX_EMBEDDED_SOURCES = 100

# Method, then issue, then the 1-based place of each of the fix's files.
Places = dict[str, dict[str, list[int]]]
Clones = dict[Path, list[Issue]]
Say = Callable[[str], None]

_revision = lru_cache(maxsize=1)(Revision)


def places_of(wanted: Sequence[str], paths: Sequence[str], scores: Array) -> list[int]:
    order = {paths[at]: place for place, at in enumerate(np.argsort(-scores, kind="stable").tolist(), 1)}
    return [order.get(path, UNRANKED) for path in wanted]


def ranked(example: Example, ranker: Ranker) -> list[int]:
    return places_of(example.wanted, example.paths, ranker.chances(example.shortlist))


def issue_examples(clone: Path, issue: Issue, settings: Sequence[str]) -> list[Example]:
    return remembered_examples(
        [issue.model_dump(), settings],
        lambda: [*_revision(clone, issue.base_commit).examples(issue, settings)],
    )


def training_examples(data: Path, repos: Path, say: Say) -> list[Example]:
    """Return the `dev` issues in every setting, and commits of other repositories."""
    examples: list[Example] = []
    for clone, issues in by_clone(load_issues(data, "dev"), repos).items():
        say(f"{clone.name}: {len(issues)} training issues")
        for issue in issues:
            examples += issue_examples(clone, issue, ["full", "no history", "young", "tiny"])
    for repo in COMMIT_REPOS:
        if (clone := clone_of(repos, repo)).is_dir():
            say(f"{clone.name}: commits")
            head = git(clone, "rev-parse", "HEAD").decode()
            examples += remembered_examples([repo, head], partial(_commits, clone, repo))
    return examples


def _commits(clone: Path, repo: str) -> list[Example]:
    return [*commit_examples(clone, repo, _COMMITS_EACH)]


def run(clones: Clones, say: Say) -> tuple[list[Example], Places]:
    """Return the default's shortlists, and the places by the baselines that need no embeddings."""
    examples: list[Example] = []
    places: Places = defaultdict(dict)
    for clone, issues in clones.items():
        say(f"{clone.name}: {len(issues)} issues")
        for issue in issues:
            examples += issue_examples(clone, issue, ["full", "no history"])
            for method, found in _lexical(clone, issue)["places"].items():
                places[method][issue.instance_id] = found
    return examples, places


def run_patchrecall(clones: Clones, others: Sequence[Issue], say: Say) -> Places:
    """Sweep α with the paper's history: those of `others` whose patches were in before the base commit."""
    places: Places = defaultdict(dict)
    for clone, issues in clones.items():
        say(f"{clone.name}: embedding issues")
        own = {
            one.instance_id: one for one in [*others, *issues] if clone_of(clone.parent, one.repo) == clone
        }
        pool = by_clone([*own.values()], clone.parent)[clone]
        earlier = remembered([one.model_dump() for one in pool], partial(earlier_issues, clone, pool))
        for issue in issues:
            lexical = _lexical(clone, issue)
            past = baselines.past_issues(
                lexical["paths"], issue, [own[key] for key in earlier[issue.instance_id]]
            )
            for method, found in _sweep(
                "issues", issue, lexical["paths"], past, np.array(lexical["bm25"])
            ).items():
                places[method][issue.instance_id] = found
    return places


def run_embeddings(clones: Clones, count: int, say: Say) -> Places:
    """Embeddings alone, on a seeded sample of the issues whose repository is small."""
    small = [
        (clone, issue)
        for clone, issues in clones.items()
        for issue in issues
        if _lexical(clone, issue)["sources"] <= _MAX_EMBEDDED_SOURCES
    ]
    if not small:
        raise UsageError(f"--embed-files needs a repository of at most {_MAX_EMBEDDED_SOURCES} source files")
    random.Random(0).shuffle(small)
    places: dict[str, list[int]] = {}
    for clone, issue in small[:count]:
        say(f"{issue.instance_id}: embedding files")
        revision = _revision(clone, issue.base_commit)
        corpus = baselines.python_only(revision.corpus)
        scores = baselines.embeddings_alone(revision.tree, corpus, issue.problem_statement)
        places[issue.instance_id] = places_of(issue.files, corpus.paths, scores)
    return {"embeddings": places}


def _lexical(clone: Path, issue: Issue) -> dict[str, Any]:
    def compute() -> dict[str, Any]:
        revision = _revision(clone, issue.base_commit)
        corpus, text = baselines.python_only(revision.corpus), issue.problem_statement
        codebase, past = (
            published.bm25(corpus, text),
            baselines.past_commits(History(corpus, revision.log), text),
        )
        places = {
            "bm25": places_of(issue.files, corpus.paths, codebase),
            "tf-idf": places_of(issue.files, corpus.paths, baselines.tf_idf(corpus, text)),
        } | _sweep("commits", issue, corpus.paths, past, codebase)
        return {
            "paths": corpus.paths,
            "bm25": codebase.tolist(),
            "sources": int(corpus.is_source.sum()),
            "places": places,
        }

    return remembered(issue.model_dump(), compute)


def _sweep(name: str, issue: Issue, paths: list[str], past: Array, codebase: Array) -> dict[str, list[int]]:
    return {
        f"{name} {alpha}": places_of(issue.files, paths, published.hybrid(past, codebase, alpha))
        for alpha in baselines.ALPHAS
    }
