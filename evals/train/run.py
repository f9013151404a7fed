"""Training on some decisions, and judging pairs from others that neither the model nor the store has seen."""

import hashlib
from collections import Counter
from collections.abc import Callable
from operator import sub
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
from ...tools.law.training.workspace import held_out_margins
from ..cite.corpus import SEED, Corpus
from .rivals import baselines, store_check

# Short enough for a CPU: about 35 tokens of English.
_BEFORE, _AFTER = 55, 0
_TEST_PAIRS = 400


class TrainBenchmark(Record):
    """`accuracy` is by judge, and then by corruption; `unseen` pairs cite what no training pair does."""

    law: str
    train_pairs: int
    test_pairs: dict[str, int]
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
        margins, trained = dict[str, list[float]](), None
        if recipe:
            out = folder / f"model-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
            trained = train(folder, out, recipe, stop, progress)
            before, after = held_out_margins(out)
            margins = {"model before": before, "model after": after, "DPO reward": [*map(sub, after, before)]}
        progress("checking the pairs against the store")
        for judge, rival in ({"the store": store_check(store)} | baselines(learning)).items():
            margins[judge] = [*map(rival, test)]
    seen = {pair.chosen_provision for pair in learning}
    unseen = [place for place, pair in enumerate(test) if pair.chosen_provision not in seen]
    accuracy = {judge: shares(test, values) for judge, values in margins.items()}
    for judge, values in margins.items() if unseen else ():
        accuracy[judge]["unseen"] = shares([test[i] for i in unseen], (values[i] for i in unseen))["all"]
    counts = Counter(pair.corruption for pair in test) | Counter(all=len(test), unseen=len(unseen))
    return TrainBenchmark(
        law=law, train_pairs=len(learning), test_pairs=counts, accuracy=accuracy, training=trained
    )
