"""Fitting the ranker: a listwise softmax loss, minimised with Adam."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.errors import UsageError
from ...core.results.base import Record
from ...tools.retrieval.postings import offsets_of
from ...tools.retrieval.ranker import Network, Ranker, features_of
from ...tools.retrieval.terms import Array
from .examples import Example


class Recipe(NamedTuple):
    """`members` networks are fitted apart and averaged."""

    hidden: int = 16
    members: int = 4
    steps: int = 400
    batch: int = 32
    rate: float = 0.01
    decay: float = 0.02
    hidden_decay: float = 0.01
    dropout: float = 0.15
    commit_share: float = 0.15
    reduced_share: float = 0.25


class Trained(Record):
    path: str
    issues: int
    commits: int


def train_to_file(examples: Sequence[Example], path: Path) -> Trained:
    try:
        train(examples).save(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    commits = [one.id.startswith("commit ") for one in examples if one.setting == "full"]
    return Trained(path=str(path), issues=commits.count(False), commits=commits.count(True))


def train(examples: Sequence[Example], recipe: Recipe = Recipe()) -> Ranker:  # noqa: B008
    examples = [one for one in examples if set(one.wanted) & set(one.paths)]
    if not examples:
        raise UsageError("nothing is left to train on; clone more of the dev issues' repositories")
    labels = [np.array([path in one.wanted for path in one.paths]) for one in examples]
    features = [features_of(one.shortlist) for one in examples]
    return Ranker(
        examples[0].shortlist.names, fit(features, labels, _sampling_odds(examples, recipe), recipe)
    )


def _sampling_odds(examples: Sequence[Example], recipe: Recipe) -> Array:
    is_commit = np.array([one.id.startswith("commit ") for one in examples])
    reduced = np.array([one.setting != "full" for one in examples])
    group = 2 * is_commit + reduced
    odds = np.where(is_commit, recipe.commit_share, 1 - recipe.commit_share)
    odds = (
        odds * np.where(reduced, recipe.reduced_share, 1 - recipe.reduced_share) / np.bincount(group)[group]
    )
    return odds / odds.sum()


def fit(features: Sequence[Array], labels: Sequence[Array], odds: Array, recipe: Recipe) -> Network:
    members = [_fit_one(features, labels, odds, recipe, seed) for seed in range(recipe.members)]
    return Network(
        np.mean([member.direct for member in members], axis=0),
        np.hstack([member.hidden for member in members]),
        np.concatenate([member.bias for member in members]),
        np.concatenate([member.output for member in members]) / len(members),
    )


def _fit_one(
    features: Sequence[Array], labels: Sequence[Array], odds: Array, recipe: Recipe, seed: int
) -> Network:
    random, width = np.random.default_rng(seed), features[0].shape[1]
    start = (
        np.zeros(width),
        random.normal(0, 0.1, (width, recipe.hidden)),
        np.zeros(recipe.hidden),
        random.normal(0, 0.1, recipe.hidden),
    )
    network = Network(*(values.astype(np.float32) for values in start))
    means, squares = ([np.zeros_like(values) for values in network] for _ in range(2))
    decays = (recipe.decay, recipe.hidden_decay, 0, recipe.hidden_decay)
    batches: list[list[int]] = random.choice(len(features), (recipe.steps, recipe.batch), p=odds).tolist()
    for step, batch in enumerate(batches, 1):
        # A list loses whole signals at random, so that the ranker leans on no single one.
        kept = (random.random((len(batch), width)) >= recipe.dropout) / np.float32(1 - recipe.dropout)
        rows = np.concatenate([features[at] * mask for at, mask in zip(batch, kept, strict=True)])
        slopes = gradients(network, rows, [labels[at] for at in batch])
        rate = recipe.rate * min(1, 2 * (1 - step / recipe.steps)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for values, slope, mean, square, decay in zip(network, slopes, means, squares, decays, strict=True):
            slope += decay * values
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            values -= rate * mean / (np.sqrt(square) + 1e-6)
    return network


def gradients(network: Network, rows: Array, labels: Sequence[Array]) -> Network:
    """The loss is the mean over lists of each wanted file's cross-entropy against the unwanted ones."""
    active = np.maximum(rows @ network.hidden + network.bias, 0)
    scores = (rows @ network.direct + active @ network.output).astype(float)
    sizes = [len(one) for one in labels]
    wanted, owner = np.concatenate(labels), np.repeat(np.arange(len(labels)), sizes)
    powers = np.exp(np.maximum(scores - np.maximum.reduceat(scores, offsets_of(sizes)[:-1])[owner], -60))
    rest = np.bincount(owner, powers * ~wanted)[owner]
    inverse = wanted / (powers + rest) / np.bincount(owner, wanted)[owner]
    slope = np.where(wanted, -rest * inverse, powers * np.bincount(owner, inverse)[owner]) / len(labels)
    slope = slope.astype(rows.dtype)
    back = np.outer(slope, network.output) * (active > 0)
    return Network(slope @ rows, rows.T @ back, back.sum(axis=0), slope @ active)
