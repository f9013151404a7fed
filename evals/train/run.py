"""Training on some decisions, and judging pairs from others that neither the model nor the store has seen."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ...core.home import home, project_key
from ...core.results.base import Record
from ...core.results.train import TrainResult
from ...tools.law.formats.jsonl import decision
from ...tools.law.pairs.files import TEST, TRAIN, read_pairs, write_pairs
from ...tools.law.pairs.make import make_pairs
from ...tools.law.store import open_store
from ...tools.law.training.recipes import Recipe
from ...tools.law.training.run import train
from ...tools.law.training.scoring import shares
from ..cite.corpus import SEED, Corpus
from .rivals import baselines, store_check

# Short enough for a CPU: about 35 tokens of English.
_BEFORE, _AFTER = 55, 0
_TEST_PAIRS = 400


class TrainBenchmark(Record):
    """`accuracy` is by judge, and then by corruption. `training` is null if no model was trained."""

    law: str
    train_pairs: int
    test_pairs: int
    accuracy: dict[str, dict[str, float]]
    training: TrainResult | None


def run(
    data: Path, law: str, recipe: Recipe | None, stop: int | None, progress: Callable[[str], None]
) -> TrainBenchmark:
    """Pairs and checkpoints are kept, so that a second call goes on from the first."""
    corpus, folder = Corpus(data, law, progress), home("evals", "train", project_key(data), law)
    with open_store(law, corpus.store()) as store:
        if not (folder / TEST).exists():
            rows = [*corpus.graph(), *corpus.held_out("development"), *corpus.held_out("test")]
            pairs = make_pairs(store, (decision(row, law) for row in rows), SEED, _BEFORE, _AFTER, progress)
            test_ids = {decision(row, law).id for row in corpus.held_out("test")}
            write_pairs(folder / TRAIN, [pair for pair in pairs if pair.decision not in test_ids])
            write_pairs(folder / TEST, [pair for pair in pairs if pair.decision in test_ids][:_TEST_PAIRS])
        learning, test = read_pairs(folder / TRAIN), read_pairs(folder / TEST)
        accuracy, trained = dict[str, dict[str, float]](), None
        if recipe:
            name = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
            trained = train(folder, folder / f"model-{name}", recipe, stop, progress)
            for judge, field in (
                ("model before", "before"),
                ("model after", "after"),
                ("DPO reward", "reward"),
            ):
                accuracy[judge] = {kind: getattr(row, field) for kind, row in trained.held_out.items()}
        progress("checking the pairs against the store")
        for judge, rival in ({"the store": store_check(store)} | baselines(learning)).items():
            accuracy[judge] = shares(test, map(rival, test))
    return TrainBenchmark(
        law=law, train_pairs=len(learning), test_pairs=len(test), accuracy=accuracy, training=trained
    )
