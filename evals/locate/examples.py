"""Shortlists with their right answers: what the ranker is trained and measured on."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...tools.repo.git import git
from ...tools.retrieval.commits import NO_CHANGES, Changes
from ...tools.retrieval.corpus import Corpus, load_corpus
from ...tools.retrieval.evidence import Evidence, Shortlist
from ...tools.retrieval.history import History, load_log
from ...tools.retrieval.kinds import Kind
from ...tools.retrieval.trees import open_tree
from .data import Issue

REDUCED = ("no history", "young", "tiny")
_MAX_COMMIT_FILES = 5


class Example(NamedTuple):
    """`wanted` has every file of the fix, also those that the shortlist lacks."""

    id: str
    repo: str
    setting: str
    shortlist: Shortlist
    paths: list[str]
    wanted: list[str]


class Revision:
    """A repository as it was at one commit, with nothing from after it."""

    def __init__(self, clone: Path, commit: str) -> None:
        self.tree = open_tree(clone, commit)
        self.corpus, self.log = load_corpus(self.tree), load_log(self.tree)
        self.history = History(self.corpus, self.log)

    def examples(self, issue: Issue, settings: Sequence[str]) -> Iterator[Example]:
        """Settings: `full`; `no history`; `young`, with a few commits; and `tiny`, with a few files too."""
        chance = random.Random(issue.instance_id)
        whole = Evidence(self.corpus, issue.problem_statement)
        for setting in settings:
            evidence, history = whole, self.history
            if setting == "tiny":
                evidence = Evidence(self._cut_down(issue.files, chance), issue.problem_statement)
            if setting != "full":
                kept = 0 if setting == "no history" else chance.choice([0, 1, 5, 20, 100, 500])
                history = History(evidence.corpus, _newest(self.log, kept))
            shortlist = evidence.shortlist(history, evidence.precedents(history))
            small = shortlist._replace(signals=shortlist.signals.astype(np.float32))
            paths = [evidence.corpus.paths[int(file)] for file in shortlist.files]
            yield Example(issue.instance_id, issue.repo, setting, small, paths, issue.files)

    def _cut_down(self, wanted: list[str], chance: random.Random) -> Corpus:
        """Keep the wanted files and a few more, mostly their neighbours: a small project is close-knit."""
        corpus, count = self.corpus, chance.choice([3, 5, 10, 30])
        files = [corpus.numbers[path] for path in wanted if path in corpus.numbers]
        importer, imported = corpus.imports
        odds = corpus.is_source / max(1, corpus.is_source.sum()) + 0.5 / corpus.size
        for near in (
            np.flatnonzero(np.isin(corpus.folders, corpus.folders[files])),
            np.concatenate([importer[np.isin(imported, files)], imported[np.isin(importer, files)]]),
        ):
            odds[near] += 2 / max(1, len(near))
        files += chance.choices(range(corpus.size), odds.tolist(), k=count)
        return corpus.only([corpus.paths[file] for file in sorted(set(files))])


def _newest(log: Changes, count: int) -> Changes:
    return NO_CHANGES._replace(
        **{
            name: getattr(log, name)[:count]
            for name in ("labels", "texts", "terms", "lengths", "is_fix", "sizes")
        },
        files=log.files[: 4 * sum(log.sizes[:count])],
        paths=log.paths,
    )


def commit_examples(clone: Path, repo: str, count: int) -> Iterator[Example]:
    """Treat commit messages as issues. Each run of commits is asked against the revision just before it."""
    line = git(clone, "rev-list", "--first-parent", "-n2000", "HEAD", "--").decode().split()
    for tip, base in zip(line[::60], line[60::60], strict=False):
        later = load_log(open_tree(clone, tip))
        revision = Revision(clone, base)
        corpus, history = revision.corpus, History(revision.corpus, later)
        new = {f"commit {commit[:10]}" for commit in line[line.index(tip) : line.index(base)]}
        for change in np.flatnonzero([label in new for label in history.labels]):
            files = history.file[history.offsets[change] : history.offsets[change + 1]]
            # Tests and notes that come with a change to the source are not where the fault was.
            files = files[corpus.kinds[files] != Kind.TEST]
            files = files[corpus.is_source[files]] if corpus.is_source[files].any() else files
            text = history.texts[change]
            if not 0 < len(files) <= _MAX_COMMIT_FILES or len(text.split()) < 6 or "bump" in text.lower():
                continue
            paths = [corpus.paths[int(file)] for file in files]
            issue = Issue(
                instance_id=history.labels[change],
                repo=repo,
                base_commit=base,
                problem_statement=text,
                files=paths,
            )
            yield from revision.examples(issue, ["full", REDUCED[count % len(REDUCED)]])
            if (count := count - 1) == 0:
                return
