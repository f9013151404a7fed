"""From the signals to a ranking and a relevance score, by small networks that `eval cite --fit` trains.

`first` ranks the candidates by their own signals. `rank` and `judge` also see their ties to its leaders.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .signals import Evidence

WEIGHTS = Path(__file__).with_name("weights.json")
ON_TOPIC = 0.5
# With fewer decisions than this, the graph's silence about a provision says little.
DENSE = 3000


class Network:
    """Layers of (weights, biases), with rectifiers between them."""

    def __init__(self, layers: list[tuple[ArrayLike, ArrayLike]]) -> None:
        self.layers = [(np.array(weights), np.array(biases)) for weights, biases in layers]

    def logits(self, rows: ArrayLike) -> NDArray[np.float64]:
        values = np.array(rows, dtype=np.float64).reshape(-1, len(self.layers[0][0]))
        for depth, (weights, biases) in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ weights + biases
        return values[:, 0]

    def chances(self, rows: ArrayLike) -> list[float]:
        return (1 / (1 + np.exp(-self.logits(rows)))).tolist()


class Assessment:
    """One question's view of provisions. `networks` are the shipped ones unless given."""

    def __init__(self, evidence: Evidence, networks: Mapping[str, Network] | None = None) -> None:
        self._evidence = evidence
        self._networks = networks or _shipped()["dense" if evidence.store.described >= DENSE else "thin"]
        nodes = evidence.candidates()
        rows = evidence.signals(nodes)
        self._signals = dict(zip(nodes, rows, strict=True))
        self._ties = evidence.ties(dict(zip(nodes, self._networks["first"].chances(rows), strict=True)))
        self.candidates = nodes + self._ties.candidates()

    def rows(self, nodes: list[str]) -> list[list[float]]:
        """A row of `SIGNALS` and `TIES` for each provision."""
        missing = sorted(set(nodes) - self._signals.keys())
        self._signals.update(zip(missing, self._evidence.signals(missing), strict=True))
        return [self._signals[node] + self._ties.signals(node) for node in nodes]

    def relevance(self, nodes: list[str]) -> list[float]:
        """Score provisions from 0 to 1. Courts' own citations seldom fall below `ON_TOPIC`."""
        judge = self._networks.get(f"judge_{self._evidence.store.law}", self._networks["judge"])
        return judge.chances(self.rows(nodes))

    def ranking(self) -> list[tuple[str, float]]:
        """Provisions, best first, each with the estimated chance that a court would cite it."""
        chances = self._networks["rank"].chances(self.rows(self.candidates))
        return sorted(zip(self.candidates, chances, strict=True), key=lambda pair: -pair[1])


@cache
def _shipped() -> dict[str, dict[str, Network]]:
    return {
        density: {job: Network(layers) for job, layers in networks.items()}
        for density, networks in json.loads(WEIGHTS.read_bytes()).items()
    }
