"""Fitting the relevance networks on the development decisions."""

import json
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UsageError
from ...tools.law.relevance.model import Network
from .corpus import SEED, Corpus
from .relevance import Trial, trials

# The share of courts' own citations that may fall below the threshold, on questions that were not fitted.
_OFF_TOPIC = 0.0125
_FOLDS = 4


@dataclass(frozen=True)
class Examples:
    """One question's rows of signals, and whether the court cited each."""

    rows: list[list[float]]
    cited: list[bool]


def fit(corpora: dict[str, Corpus], target: Path, progress: Callable[[str], None]) -> None:
    networks: dict[str, Network] = {}
    for density, examples in collect(corpora, progress).items():
        networks[f"rank_{density}"] = train([ranked for ranked, _ in examples], epochs=25)
        networks[f"judge_{density}"] = calibrated([judged for _, judged in examples])
    target.write_text(json.dumps({name: network.layers for name, network in networks.items()}) + "\n")


def collect(
    corpora: dict[str, Corpus], progress: Callable[[str], None]
) -> dict[str, list[tuple[Examples, Examples]]]:
    kr, us, ua = corpora["kr"], corpora["us"], corpora["ua"]
    plans = {
        "dense": [(kr, kr.store(index=True), slice(950)), (kr, kr.store(), slice(950, None))],
        "thin": [
            (kr, kr.store(0), slice(150)),
            (kr, kr.store(1000), slice(150, 300)),
            (us, us.store(0), slice(100)),
            (us, us.store(), slice(100, None)),
            (ua, ua.store(0), slice(None)),
        ],
    }
    found: dict[str, list[tuple[Examples, Examples]]] = {}
    for density, plan in plans.items():
        for corpus, folder, which in plan:
            progress(f"fitting on {corpus.law} {folder.name}")
            found.setdefault(density, []).extend(map(_examples, trials(corpus, folder, "development", which)))
    return found


def _examples(trial: Trial) -> tuple[Examples, Examples]:
    candidates = trial.evidence.candidates()
    judged = [*trial.real, *(node for rivals in trial.rivals.values() for node in rivals.values())]
    rows = trial.evidence.signals(candidates + judged)
    cited = [node in trial.question.cited for node in candidates + judged]
    cut = len(candidates)
    return Examples(rows[:cut], cited[:cut]), Examples(rows[cut:], cited[cut:])


def calibrated(examples: list[Examples]) -> Network:
    """Train, then move the last bias so that the threshold is at zero."""
    unseen: list[NDArray[np.float64]] = []
    for fold in range(_FOLDS):
        network = train((e for i, e in enumerate(examples) if i % _FOLDS != fold), epochs=40)
        real = [
            row for e in examples[fold::_FOLDS] for row, cited in zip(e.rows, e.cited, strict=True) if cited
        ]
        unseen.append(network(real))
    *hidden, (weights, bias) = train(examples, epochs=40).layers
    shifted = np.array(bias) - np.quantile(np.concatenate(unseen), _OFF_TOPIC)
    return Network([*hidden, (weights, shifted.round(4).tolist())])


def train(examples: Iterable[Examples], epochs: int) -> Network:
    try:
        classifier: Any = import_module("sklearn.neural_network").MLPClassifier
    except ImportError as error:
        raise UsageError("--fit needs the extra: pip install 'vouchgraph[eval]'") from error
    pairs = [pair for e in examples for pair in zip(e.rows, e.cited, strict=True)]
    model = classifier(
        (24,), alpha=300 / len(pairs), learning_rate_init=0.004, max_iter=epochs, random_state=SEED
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it stops at `epochs` on purpose
        model.fit([row for row, _ in pairs], [cited for _, cited in pairs])
    layers = zip(model.coefs_, model.intercepts_, strict=True)
    return Network([(weights.round(4).tolist(), bias.round(4).tolist()) for weights, bias in layers])
