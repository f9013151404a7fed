"""The learned ranker: a small network, whose weights are plain numbers in `ranker.npz`.

Its hidden layer also sees what kind of issue and project this is, so the signals' weights suit each issue.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .evidence import Shortlist
from .kinds import Kind
from .terms import Array

WEIGHTS = Path(__file__).with_name("ranker.npz")

# These mean the same in any project, so they are not compared with other files' values.
_FIXED_SCALE = frozenset(
    {
        "path",
        "path_title",
        "module",
        "module_title",
        "frame",
        "frame_inner",
        "frame_outer",
        "repeat",
        "cited",
        "language_share",
    }
)
_ALSO_FIXED_SCALE = ("defines_", "quotation", "votes_", "pair_votes_")


class Network(NamedTuple):
    """A linear model plus one hidden layer."""

    direct: Array
    hidden: Array
    bias: Array
    output: Array

    def score(self, features: Array) -> Array:
        return features @ self.direct + np.maximum(features @ self.hidden + self.bias, 0) @ self.output


class Ranker(NamedTuple):
    """It reads only the `signals` that it was trained on, so a new one can be added before training again."""

    signals: list[str]
    network: Network

    def chances(self, shortlist: Shortlist) -> Array:
        """Return, for each listed file, the estimated chance that it is the one to change."""
        columns = [shortlist.names.index(name) for name in self.signals]
        known = shortlist._replace(names=self.signals, signals=shortlist.signals[:, columns])
        return softmax(self.network.score(features_of(known)))

    def save(self, path: Path) -> None:
        with path.open("wb") as stream:
            np.savez(stream, allow_pickle=False, signals=np.array(self.signals), **self.network._asdict())


@cache
def load_ranker(path: Path = WEIGHTS) -> Ranker:
    with np.load(path, allow_pickle=False) as arrays:
        return Ranker(arrays["signals"].tolist(), Network(*(arrays[name] for name in Network._fields)))


def features_of(shortlist: Shortlist) -> Array:
    """Each signal as a share of the best source file's, and as a rank among the source files."""
    signals, is_source = shortlist.signals, shortlist.kinds == Kind.SOURCE
    fixed = np.array([name in _FIXED_SCALE for name in shortlist.names])
    absolute = fixed | [name.startswith(_ALSO_FIXED_SCALE) for name in shortlist.names]
    compared = signals[:, ~fixed]
    sources = np.sort(compared[is_source], axis=0)
    top = np.maximum(sources.max(axis=0, initial=1e-9), compared.max(axis=0) / 1.5)
    ahead: list[Array] = [
        len(sources) - np.searchsorted(column, values * 0.999)
        for column, values in zip(sources.T, compared.T, strict=True)
    ]
    columns = [
        np.sqrt(compared / top),
        (compared > 0) / np.maximum(1, np.transpose(ahead)) ** 0.7,
        np.log1p(signals[:, absolute]) / np.where(np.array(shortlist.names)[absolute] == "quotation", 4, 1),
        # These are scaled up, so that weight decay does not flatten them.
        2 * np.sqrt(signals[:, fixed]),
        4 * (shortlist.kinds[:, None] == np.arange(len(Kind))),
        np.broadcast_to(shortlist.context, (len(signals), len(shortlist.context))),
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32)


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()
