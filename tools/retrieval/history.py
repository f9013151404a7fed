"""Past changes as a graph between their texts and today's files."""

from collections.abc import Sequence

import numpy as np

from .commits import NO_CHANGES, Changes, read_log
from .corpus import Corpus
from .fixes import Fix
from .postings import Postings, offsets_of, owners, pack, total
from .terms import Array, words
from .trees import Tree

_MAX_ISSUE_CHARS = 4000


class History:
    """The first `fix_count` changes are stored fixes; commits follow, newest first.

    Edge `i` says that change `change[i]` touched file `file[i]`. Edges are in the changes' order.
    """

    def __init__(self, corpus: Corpus, log: Changes, fixes: Sequence[Fix] = (), prefix: str = "") -> None:
        def number(path: str) -> int:
            return corpus.numbers.get(path[len(prefix) :], -1) if path.startswith(prefix) else -1

        def follow(path: str) -> int:
            return corpus.numbers.get(path, number(log.renamed.get(prefix + path, "")))

        streams = [words(fix.issue[:_MAX_ISSUE_CHARS]) for fix in fixes]
        self.fix_count, self.file_count = len(fixes), corpus.size
        self.labels = [f"fix {fix.key}" for fix in fixes] + log.labels
        self.texts = [fix.issue for fix in fixes] + log.texts
        self.size = len(self.texts)
        self.terms = Postings.join([*map(pack, streams), *log.terms])
        self.lengths = np.array([*map(len, streams), *log.lengths], float)
        self.is_fix = np.array([True] * len(fixes) + log.is_fix, bool)
        logged = np.array([number(path) for path in log.paths], int)[np.frombuffer(log.files, "<u4")]
        files = np.concatenate([np.array([follow(path) for fix in fixes for path in fix.paths], int), logged])
        changes = owners(offsets_of([len(fix.paths) for fix in fixes] + log.sizes))
        self.change, self.file = changes[files >= 0], files[files >= 0]
        self.breadth = total(self.change, None, self.size)
        self.source_breadth = total(self.change, corpus.is_source[self.file], self.size)
        self.offsets = offsets_of(self.breadth.astype(int))
        # The tests and notes that come with a change do not make it a broad one.
        self.share: Array = 1 / np.maximum(1, self.source_breadth + (self.breadth - self.source_breadth) / 4)
        self.in_use = int(np.count_nonzero(self.breadth))

    def to_files(self, weights: Array) -> Array:
        """Add up the changes' weights on the files that they touched."""
        return total(self.file, weights[self.change], self.file_count)

    def to_changes(self, weights: Array) -> Array:
        return total(self.change, weights[self.file], self.size)

    def title(self, change: int) -> str:
        return f'{self.labels[change]} "{" ".join(self.texts[change].split())[:80]}"'


def load_log(tree: Tree) -> Changes:
    return read_log(tree.root, tree.commit) if tree.commit else NO_CHANGES
