"""From the signals to a ranking and a relevance score, by small networks that `eval cite --fit` trains."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..store import Store
from .signals import Evidence

WEIGHTS = Path(__file__).with_name("weights.json")
ON_TOPIC = 0.5
# With fewer decisions than this, the graph's silence about a provision says little.
DENSE = 3000


@dataclass(frozen=True)
class Network:
    """Layers of (weights, biases), with rectifiers between them."""

    layers: list[tuple[ArrayLike, ArrayLike]]

    def __call__(self, rows: list[list[float]]) -> NDArray[np.float64]:
        values = np.array(rows, dtype=np.float64)
        for depth, (weights, biases) in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ np.array(weights) + np.array(biases)
        return values[:, 0]


def relevance(evidence: Evidence, nodes: list[str]) -> list[float]:
    """Score provisions from 0 to 1. Courts' own citations seldom fall below `ON_TOPIC`."""
    if not nodes:
        return []
    logits = _network(evidence.store, "judge")(evidence.signals(nodes))
    return (1 / (1 + np.exp(-logits))).tolist()


def ranking(evidence: Evidence) -> list[tuple[str, float]]:
    """Provisions, best first, each with the estimated chance that a court would cite it."""
    if not (nodes := evidence.candidates()):
        return []
    chances: list[float] = (
        1 / (1 + np.exp(-_network(evidence.store, "rank")(evidence.signals(nodes))))
    ).tolist()
    return sorted(zip(nodes, chances, strict=True), key=lambda pair: -pair[1])


def _network(store: Store, job: str) -> Network:
    return _networks()[f"{job}_{'dense' if store.described >= DENSE else 'thin'}"]


@cache
def _networks() -> dict[str, Network]:
    return {name: Network(layers) for name, layers in json.loads(WEIGHTS.read_bytes()).items()}
