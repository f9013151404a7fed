"""How well the provisions that a court cited are told from others, given only its question."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from ...tools.law import published
from ...tools.law.records import provision, split
from ...tools.law.relevance.index import index_of
from ...tools.law.relevance.model import ON_TOPIC, Assessment
from ...tools.law.relevance.signals import Evidence
from ...tools.law.relevance.topic import gather
from ...tools.law.store import Store, open_store
from .corpus import SEED, Corpus, Question
from .extraction import Half

RIVALS = ("same_act", "often_cited", "unrelated")


@dataclass(frozen=True)
class Trial:
    """`real` are the cited provisions that stood on the day. Each brings rivals of each kind.

    A rival is another article of its act, drawn evenly or by how often it is cited, or another question's.
    """

    question: Question
    evidence: Evidence
    real: list[str]
    rivals: dict[str, list[str]]
    in_texts: set[str]
    """The cited provisions that a decision with a text cites too: all that similar decisions can yield."""


@dataclass
class Scores:
    """One method's scores, and how many cited provisions its top 10 hold."""

    real: list[float] = field(default_factory=list[float])
    rivals: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    tops: list[tuple[int, int, int, int]] = field(default_factory=list[tuple[int, int, int, int]])

    def add(self, trial: Trial, score: dict[str, float], top: list[str]) -> None:
        self.real += [score[node] for node in trial.real]
        for kind, rivals in trial.rivals.items():
            self.rivals[kind] += [score[node] for node in rivals]
        cited, in_texts = set(trial.question.cited), trial.in_texts
        self.tops.append((len(cited & set(top)), len(cited), len(in_texts & set(top)), len(in_texts)))

    def figures(self, threshold: float) -> dict[str, float]:
        real = np.array(self.real)
        figures = {"citations": len(real), "off_topic": float(np.mean(real < threshold))}
        for kind, scores in self.rivals.items():
            rivals = np.sort(scores)
            beaten = np.searchsorted(rivals, real, "left") + np.searchsorted(rivals, real, "right")
            figures[f"auc_{kind}"] = float(np.mean(beaten) / 2 / len(rivals))
            figures[f"caught_{kind}"] = float(np.mean(rivals < threshold))
        hits, cited, hits_in_texts, in_texts = np.array(self.tops).T
        figures |= {"top10": hits.sum() / cited.sum(), "top10_by_question": np.mean(hits / cited)}
        if in_texts.any():
            figures["top10_in_texts"] = hits_in_texts.sum() / in_texts.sum()
        return {name: float(value) for name, value in figures.items()}


def trials(
    corpus: Corpus, folder: Path, half: Half, which: slice, similarity: str = "words", draws: int = 1
) -> Iterator[Trial]:
    with open_store(corpus.law, folder) as store:
        store.db.execute("SET threads = 1")  # the queries are too small to share out
        counts: dict[str, int] = {}
        in_texts: set[str] = set()
        if store.decisions:
            counts = dict(store.rows(f"SELECT provision, sum(n) FROM {store.table('counts')} GROUP BY 1"))
            described = f"SELECT DISTINCT unnest(cites) FROM {store.table('decisions')} WHERE gist NOT NULL"
            in_texts = {node for (node,) in store.rows(described)}
        questions, chance = list(corpus.questions(half, store)), random.Random(SEED)
        pool = [node for question in questions for node in question.cited]
        store.fetch(split(node)[0] for node in pool)
        index_of(store).preload([question.text for question in questions[which]])
        for question in questions[which]:
            standing = cache(partial(_standing, store, question.day))
            real = [node for node in question.cited if node in standing(split(node)[0])]
            taken = {*question.cited, *question.also}
            rivals: dict[str, list[str]] = {kind: [] for kind in RIVALS}
            for node in real:
                if others := [other for other in standing(split(node)[0]) if other not in taken]:
                    rivals["same_act"] += chance.choices(others, k=draws)
                if any(weights := [counts.get(other, 0) for other in others]):
                    rivals["often_cited"] += chance.choices(others, weights, k=draws)
                drawn = (other for other in chance.choices(pool, k=20) if other not in taken)
                rivals["unrelated"] += islice((n for n in drawn if n in standing(split(n)[0])), draws)
            evidence = gather(store, question.text, question.day, similarity)
            found = {kind: drawn for kind, drawn in rivals.items() if drawn}
            yield Trial(question, evidence, real, found, in_texts.intersection(question.cited))


def _standing(store: Store, day: date, key: str) -> dict[str, None]:
    """The articles of an act that stood on a day, in order."""
    return dict.fromkeys(provision(key, life.article) for life in store.lives(key) if life.stands(day))


def measure(drawn: Iterator[Trial]) -> dict[str, dict[str, float]]:
    """Figures for the default method and the published one, on the same trials."""
    ours, theirs = Scores(), Scores()
    for trial in drawn:
        nodes = sorted({*trial.real, *(node for rivals in trial.rivals.values() for node in rivals)})
        assessment = Assessment(trial.evidence)
        top = [node for node, _ in assessment.ranking()[:10]]
        ours.add(trial, dict(zip(nodes, assessment.relevance(nodes), strict=True)), top)
        votes = published.votes(trial.evidence)
        theirs.add(trial, {node: votes[node] for node in nodes}, [node for node, _ in votes.most_common(10)])
    if not ours.real:
        return {}
    return {"default": ours.figures(ON_TOPIC)} | ({"graph": theirs.figures(1)} if any(theirs.real) else {})
