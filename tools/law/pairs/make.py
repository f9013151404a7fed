"""`law pairs`."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ....core.errors import UsageError
from ....core.results.train import PairsResult
from ..check import Checker
from ..records import Decision, split
from ..store import Store, open_store, sql
from .corruptions import CORRUPTIONS, Corrupter
from .files import TEST, TRAIN, Pair, write_pairs
from .passages import Passage, passages


def export_pairs(
    law: str,
    out: Path,
    seed: int,
    decisions: int,
    held_out: float,
    around: tuple[int, int],
    progress: Callable[[str], None],
) -> PairsResult:
    """Write pairs from a seeded sample of the store's decisions. No decision is in both files."""
    if not 0 <= held_out < 1:
        raise UsageError("--held-out is a share, from 0 to below 1")
    if not 0 < decisions < 2**63 or min(around) < 0:
        raise UsageError("--decisions must be a number above 0, and --before and --after at least 0")
    with open_store(law) as store:
        pairs = make_pairs(store, _sample(store, decisions, seed), seed, *around, progress)
    if not pairs:
        raise UsageError(
            f"the {law} store has no dated decision whose text cites a provision that it holds;"
            " add some with `law import`"
        )
    ids = sorted({pair.decision for pair in pairs})
    test = set(random.Random(seed).sample(ids, min(len(ids) - 1, round(held_out * len(ids)))))
    return PairsResult(
        law=law,
        seed=seed,
        train=write_pairs(out / TRAIN, [pair for pair in pairs if pair.decision not in test]),
        test=write_pairs(out / TEST, [pair for pair in pairs if pair.decision in test]),
    )


def make_pairs(
    store: Store,
    decisions: Iterable[Decision],
    seed: int,
    before: int,
    after: int,
    progress: Callable[[str], None],
) -> list[Pair]:
    """One pair for each passage, in a seeded order. `before` and `after` are characters around the citation.

    A passage takes the rarest corruption that it admits. One that several decisions share is used once.
    """
    checker, found = Checker(store), dict[str, Passage]()
    for count, decision in enumerate(decisions, 1):
        for passage in passages(checker, decision, before, after):
            found.setdefault(passage.text, passage)
        if count % 1000 == 0:
            progress(f"read {count:,} decisions")
    chance, chosen = random.Random(seed), list(found.values())
    chance.shuffle(chosen)
    progress(f"corrupting {len(chosen):,} citations")
    corrupter, counts, pairs = Corrupter(checker, chosen), Counter[str](), list[Pair]()
    for passage in chosen:
        for kind in sorted(CORRUPTIONS, key=counts.__getitem__):
            if corrupted := corrupter.corrupt(passage, kind, chance):
                pairs.append(_pair(passage, kind, *corrupted))
                counts[kind] += 1
                break
    return pairs


def _pair(passage: Passage, kind: str, corrupted: str, node: str) -> Pair:
    cut = passage.prompt_end
    return Pair(
        prompt=f"{passage.day.year}: {passage.text[:cut]}".rstrip(),
        chosen=passage.text[cut:],
        rejected=corrupted[cut:],
        corruption=kind,
        decision=passage.decision,
        date=passage.day.isoformat(),
        chosen_provision=passage.node,
        rejected_provision=node,
    )


def _sample(store: Store, count: int, seed: int) -> Iterator[Decision]:
    """The same decisions in the same order, however they were imported."""
    if not store.decisions:
        return
    table, place = store.table("decisions"), f"md5({sql.literal(f'{seed} ')} || id)"
    usable = f"SELECT doc FROM {table} WHERE text NOT NULL AND date NOT NULL ORDER BY {place} LIMIT {count}"
    with store.db.cursor() as cursor:
        cursor.execute(f"SELECT id, date, text, cites FROM {table} WHERE doc IN ({usable}) ORDER BY {place}")
        while rows := cursor.fetchmany(256):
            yield from (
                Decision(id, day, text=text, cites=[*map(split, cites)]) for id, day, text, cites in rows
            )
