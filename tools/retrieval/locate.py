"""Rank a project's files for an issue."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

from ...core.errors import UsageError
from ...core.results.locate import LocatedFile, LocateResult
from ..repo.git import GitError
from . import published
from .commits import NO_CHANGES, Changes, staged_renames
from .corpus import Corpus, latest_corpus, load_corpus
from .evidence import SHORTLIST, Evidence
from .explain import Explainer, left_out
from .fixes import Fix, load_fixes
from .history import History, load_log
from .precedents import Precedents
from .ranker import load_ranker
from .terms import Array
from .trees import open_tree

METHODS = ("default", "bm25", "history", "patchrecall")
MAX_K = 1000
_MAX_LISTED = 10
_ENOUGH, _NEGLIGIBLE = 0.9, 0.02


def locate(
    issue: str,
    root: Path,
    *,
    rev: str | None = None,
    k: int | None = None,
    method: str = "default",
    alpha: float = 0.5,
) -> LocateResult:
    """Return the files that `issue` is most likely about, best first, in the folder as it is or at `rev`.

    Without `k` the list stops where the evidence does, and is empty if nothing in the project matches.
    """
    _check(issue, k, method, alpha)
    # The previous call's corpus is most often this one's too, so work on it starts before that is certain.
    examine, likely = cache(partial(Evidence, issue=issue)), latest_corpus()
    # git reads the log in a process of its own, while this one reads the files.
    with ThreadPoolExecutor(1) as pool:
        renames = None if rev else pool.submit(staged_renames, root)
        tree = open_tree(root, rev, lambda: likely.size and examine(likely))
        reading = pool.submit(load_log, tree)
        corpus = load_corpus(tree)
    if not corpus.size:
        return LocateResult(method=method, files=[])
    try:
        log, notes = reading.result(), []
    except GitError as error:
        log, notes = NO_CHANGES, [f"the git log is not used: {error}"]
    log = log.after(moved) if renames and (moved := renames.result()) else log
    history = _history(corpus, log, load_fixes(root, tree.commit if rev else None), tree.prefix)
    evidence = examine(corpus)
    precedents = evidence.precedents(history)
    if method == "default":
        files = _learned(evidence, history, precedents, k)
    else:
        weight = {"bm25": 0, "history": 1}.get(method, alpha)
        files = _published(issue, evidence, history, precedents, k, weight)
    return LocateResult(
        method=method,
        files=files,
        searched_files=corpus.size,
        searched_changes=history.in_use,
        notes=[*notes, *left_out(evidence, tree.listed)],
    )


def list_length(chances: Array) -> int:
    """Return how many of these falling chances are worth listing."""
    needed = (np.cumsum(chances) - chances < _ENOUGH) & (chances >= _NEGLIGIBLE)
    return int(np.clip(needed.sum(), 1, _MAX_LISTED))


_Sources = tuple[Corpus, Changes, list[Fix], str]
_latest: tuple[_Sources, History] | None = None


def _history(*sources: *_Sources) -> History:
    """Use the previous call's history again, if it was made from the same."""
    global _latest
    if (latest := _latest) is None or latest[0] != sources:
        _latest = latest = sources, History(*sources)
    return latest[1]


def _check(issue: str, k: int | None, method: str, alpha: float) -> None:
    if not issue.strip():
        raise UsageError("the issue is empty")
    if method not in METHODS:
        raise UsageError(f"--method is one of {', '.join(METHODS)}, not {method!r}")
    if k is not None and not 1 <= k <= MAX_K:
        raise UsageError(f"-k is from 1 to {MAX_K}, not {k}")
    if not 0 <= alpha <= 1:
        raise UsageError(f"--alpha is from 0 to 1, not {alpha}")


def _learned(
    evidence: Evidence, history: History, precedents: Precedents, k: int | None
) -> list[LocatedFile]:
    shortlist = evidence.shortlist(history, precedents, max(SHORTLIST, k or 0))
    chances = load_ranker().chances(shortlist)
    order = np.argsort(-chances, kind="stable")
    explainer = Explainer(evidence, history, precedents.similarity, precedents.cited)
    leaders: list[int] = []
    found: list[LocatedFile] = []
    for at in order[: k or list_length(chances[order])]:
        file = int(shortlist.files[at])
        if reasons := explainer.reasons(file, leaders):
            leaders.append(file)
        if reasons or k:
            found.append(_entry(evidence, explainer, file, float(chances[at]), reasons))
    return found


def _published(
    issue: str, evidence: Evidence, history: History, precedents: Precedents, k: int | None, alpha: float
) -> list[LocatedFile]:
    cosines, codebase = np.zeros(history.size), np.zeros(evidence.corpus.size)
    if alpha > 0:
        cosines = published.nearest(published.similarity(history, issue, precedents.similarity))
    if alpha < 1:
        codebase = published.bm25(evidence.corpus, issue)
    scores = published.hybrid(history.to_files(cosines), codebase, alpha)
    explainer = Explainer(evidence, history, cosines, np.zeros(history.size))
    found: list[LocatedFile] = []
    for file in np.argsort(-scores, kind="stable")[: k or _MAX_LISTED].tolist():
        reasons = [*explainer.precedent(file), *(explainer.words(file) if alpha < 1 else ())]
        if k or (reasons and scores[file] >= scores.max() / 2):
            found.append(_entry(evidence, explainer, file, float(scores[file]), reasons))
    return found


def _entry(
    evidence: Evidence, explainer: Explainer, file: int, score: float, reasons: list[str]
) -> LocatedFile:
    return LocatedFile(
        path=evidence.corpus.paths[file],
        score=float(f"{score:.4g}"),
        symbols=explainer.symbols(file),
        reasons=reasons or ["nothing in the issue points to it directly"],
    )
