"""Fitting the relevance networks on the development decisions."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UsageError, missing_extra
from ...tools.law.relevance.model import Assessment, Network
from .corpus import SEED, Corpus
from .relevance import Trial, trials

# The share of courts' own citations that may fall below the threshold, on questions that were not fitted.
_OFF_TOPIC = 0.0125
_FOLDS = 3
# Rivals of each kind for one cited provision.
_DRAWS = 3

Plan = list[tuple[Corpus, Path, slice]]


@dataclass(frozen=True)
class Examples:
    """One question's rows of signals, and whether the court cited each."""

    rows: NDArray[np.float32]
    cited: NDArray[np.bool_]


def plans(corpora: dict[str, Corpus]) -> dict[str, Plan]:
    """Which development questions are put to which store."""
    kr, us, ua = corpora["kr"], corpora["us"], corpora["ua"]
    return {
        "dense": [(kr, kr.store(index=True), slice(None)), (kr, kr.store(), slice(400))],
        "thin": [
            (kr, kr.store(0), slice(200)),
            (kr, kr.store(500), slice(200, 400)),
            (us, us.store(0), slice(None)),
            (us, us.store(), slice(None)),
            (ua, ua.store(0), slice(None)),
        ],
    }


def fit(corpora: dict[str, Corpus], target: Path, progress: Callable[[str], None]) -> None:
    weights: dict[str, dict[str, object]] = {}
    for density, plan in plans(corpora).items():
        progress(f"fitting for a {density} graph")
        networks = {job: Network(rounded(network)) for job, network in _networks(plan).items()}
        if density == "thin":
            networks["judge_ua"] = with_own_threshold(corpora["ua"], networks)
        weights[density] = {job: rounded(network) for job, network in networks.items()}
    try:
        target.write_text(json.dumps(weights) + "\n")
    except OSError as error:
        raise UsageError(f"cannot write {target}: {error.strerror}") from error


def rounded(network: Network) -> list[tuple[ArrayLike, ArrayLike]]:
    return [(matrix.round(4).tolist(), bias.round(4).tolist()) for matrix, bias in network.layers]


def with_own_threshold(corpus: Corpus, networks: dict[str, Network]) -> Network:
    """Ukraine's book has the whole text of each article, so real citations score higher there."""
    real = [
        networks["judge"].logits(Assessment(trial.evidence, networks).rows(trial.real))
        for trial in _trials([(corpus, corpus.store(0), slice(None))])
    ]
    return _shifted(networks["judge"], real)


def _networks(plan: Plan) -> dict[str, Network]:
    first = train(
        _examples(trial, nodes, trial.evidence.signals(nodes))
        for trial in _trials(plan)
        for nodes in [trial.evidence.candidates()]
    )
    ranked: list[Examples] = []
    judged: list[Examples] = []
    for trial in _trials(plan):
        assessment = Assessment(trial.evidence, {"first": first})
        rivals = [node for nodes in trial.rivals.values() for node in nodes]
        for examples, nodes in ((ranked, assessment.candidates), (judged, trial.real + rivals)):
            examples += [_examples(trial, nodes, assessment.rows(nodes))] if nodes else []
    return {"first": first, "rank": train(ranked), "judge": calibrated(judged)}


def _trials(plan: Plan) -> Iterator[Trial]:
    for corpus, folder, which in plan:
        yield from trials(corpus, folder, "development", which, draws=_DRAWS)


def _examples(trial: Trial, nodes: list[str], rows: list[list[float]]) -> Examples:
    return Examples(np.array(rows, np.float32), np.array([node in trial.question.cited for node in nodes]))


def calibrated(examples: list[Examples]) -> Network:
    """Train, then move the last bias so that the threshold is at zero."""
    unseen: list[NDArray[np.float64]] = []
    for fold in range(_FOLDS):
        network = train(e for i, e in enumerate(examples) if i % _FOLDS != fold)
        unseen += [network.logits(e.rows[e.cited]) for e in examples[fold::_FOLDS]]
    return _shifted(train(examples), unseen)


def _shifted(network: Network, real: list[NDArray[np.float64]]) -> Network:
    *hidden, (weights, bias) = network.layers
    return Network([*hidden, (weights, bias - np.quantile(np.concatenate(real), _OFF_TOPIC))])


def train(examples: Iterable[Examples]) -> Network:
    try:
        classifier: Any = import_module("sklearn.neural_network").MLPClassifier
    except ImportError as error:
        raise missing_extra("--fit", "eval") from error
    filled = [e for e in examples if len(e.rows)]
    rows, cited = np.concatenate([e.rows for e in filled]), np.concatenate([e.cited for e in filled])
    batch = max(1, len(rows) // 150)
    model = classifier(
        (32,), alpha=0.02, batch_size=batch, learning_rate_init=0.01, max_iter=25, tol=0, random_state=SEED
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it stops at `max_iter` on purpose
        model.fit(rows, cited)
    layers = zip(model.coefs_, model.intercepts_, strict=True)
    return Network([(weights.astype(float), bias.astype(float)) for weights, bias in layers])
