"""Where each method puts the files that an issue's fix changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...tools.repo.git import git
from ...tools.retrieval import published
from ...tools.retrieval.ranker import Ranker
from ...tools.retrieval.terms import Array
from . import baselines
from .data import Issue, by_clone, clone_of, load_issues
from .earlier import earlier_issues
from .examples import REDUCED, Example, Revision, commit_examples
from .memo import BASELINES, remembered, remembered_examples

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
_COMMITS_EACH = 60
# People also type a line that only names the file, and a tracker's issues have no such case to learn from.
_POINTERS = ("Fix {}", "Wrong result\n\nSee {}")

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
    """Return the `dev` issues and commits of other repositories, each also in one reduced setting."""
    examples: list[Example] = []
    for clone, issues in by_clone(load_issues(data, "dev"), repos).items():
        say(f"{clone.name}: {len(issues)} training issues")
        for number, issue in enumerate(issues):
            setting = REDUCED[number % len(REDUCED)]
            examples += issue_examples(clone, issue, ["full", setting])
            if number % 5 == 2:
                pointer = _POINTERS[number % len(_POINTERS)].format(" and ".join(issue.files))
                examples += issue_examples(clone, _retold(issue, pointer), [setting])
    for repo in COMMIT_REPOS:
        if (clone := clone_of(repos, repo)).is_dir():
            say(f"{clone.name}: commits")
            head = git(clone, "rev-parse", "HEAD").decode()
            examples += remembered_examples([repo, head, _COMMITS_EACH], partial(_commits, clone, repo))
    return examples


def _retold(issue: Issue, text: str) -> Issue:
    return issue.model_copy(update={"problem_statement": text})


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
            files = _files(clone, issue)
            scores = {method: np.array(files[method]) for method in ("bm25", "tf-idf")}
            for method, values in (scores | _sweep("commits", np.array(files["commits"]), files)).items():
                places[method][issue.instance_id] = places_of(issue.files, files["paths"], values)
    return examples, places


def run_patchrecall(clones: Clones, others: Sequence[Issue], chars: int | None, say: Say) -> Places:
    """Sweep α with the paper's history: those of `others` whose patches were in before the base commit.

    Only the first `chars` characters of each issue are embedded.
    """
    places: Places = defaultdict(dict)
    for clone, issues in clones.items():
        say(f"{clone.name}: embedding issues")
        own = {
            one.instance_id: one for one in [*others, *issues] if clone_of(clone.parent, one.repo) == clone
        }
        pool = by_clone([*own.values()], clone.parent)[clone]
        question = [one.model_dump() for one in pool]
        earlier = remembered(BASELINES, question, partial(earlier_issues, clone, pool))
        cut = {key: _retold(one, one.problem_statement[:chars]) for key, one in own.items()}
        for issue in issues:
            files, key = _files(clone, issue), issue.instance_id
            past = baselines.past_issues(files["paths"], cut[key], [cut[other] for other in earlier[key]])
            for method, values in _sweep("issues", past, files).items():
                places[method][issue.instance_id] = places_of(issue.files, files["paths"], values)
    return places


def run_embeddings(clones: Clones, chars: int | None, say: Say) -> Places:
    places: dict[str, list[int]] = {}
    for clone, issues in clones.items():
        say(f"{clone.name}: embedding files")
        for issue in issues:
            files = _files(clone, issue)
            scores = baselines.embeddings_alone(files["outlines"], issue.problem_statement[:chars])
            places[issue.instance_id] = places_of(issue.files, files["paths"], scores)
    return {"embeddings": places}


def _files(clone: Path, issue: Issue) -> dict[str, list[Any]]:
    def compute() -> dict[str, list[Any]]:
        revision = _revision(clone, issue.base_commit)
        return baselines.without_model(revision.corpus, revision.log, issue.problem_statement)

    return remembered(BASELINES, issue.model_dump(), compute)


def _sweep(name: str, past: Array, files: dict[str, list[Any]]) -> dict[str, Array]:
    codebase = np.array(files["bm25"])
    return {f"{name} {alpha}": published.hybrid(past, codebase, alpha) for alpha in baselines.ALPHAS}
