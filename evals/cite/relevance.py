"""How well the provisions that a court cited are told from others, given only its question."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...tools.law import published
from ...tools.law.records import provision, split
from ...tools.law.relevance.model import ON_TOPIC, ranking, relevance
from ...tools.law.relevance.signals import Evidence
from ...tools.law.relevance.topic import gather
from ...tools.law.store import Store, open_store
from .corpus import SEED, Corpus, Question
from .extraction import Half

RIVALS = ("same_act", "often_cited", "unrelated")


@dataclass(frozen=True)
class Trial:
    """`real` are the cited provisions that stood on the day. Each has at most one rival of each kind.

    A rival is another article of its act, drawn evenly or by how often it is cited, or another question's.
    """

    question: Question
    evidence: Evidence
    real: list[str]
    rivals: dict[str, dict[str, str]]
    in_graph: set[str]


@dataclass
class Scores:
    """One method's scores, and how many cited provisions its top 10 hold."""

    real: list[float] = field(default_factory=list[float])
    rivals: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    cited: int = 0
    hits: int = 0
    cited_in_graph: int = 0
    hits_in_graph: int = 0

    def add(self, trial: Trial, score: dict[str, float], top: list[str]) -> None:
        self.real += [score[node] for node in trial.real]
        for kind, rivals in trial.rivals.items():
            self.rivals[kind] += [score[node] for node in rivals.values()]
        self.cited += len(trial.question.cited)
        self.hits += len(set(top) & set(trial.question.cited))
        self.cited_in_graph += len(trial.in_graph)
        self.hits_in_graph += len(set(top) & trial.in_graph)

    def figures(self, threshold: float) -> dict[str, float]:
        real = np.array(self.real)
        figures = {"citations": len(real), "off_topic": float(np.mean(real < threshold))}
        for kind, scores in self.rivals.items():
            rivals = np.sort(scores)
            beaten = np.searchsorted(rivals, real, "left") + np.searchsorted(rivals, real, "right")
            figures[f"auc_{kind}"] = float(np.mean(beaten) / 2 / len(rivals))
            figures[f"caught_{kind}"] = float(np.mean(rivals < threshold))
        figures["top10"] = self.hits / self.cited
        if self.cited_in_graph:
            figures["top10_in_graph"] = self.hits_in_graph / self.cited_in_graph
        return figures


def trials(
    corpus: Corpus, folder: Path, half: Half, which: slice, similarity: str = "words"
) -> Iterator[Trial]:
    with open_store(corpus.law, folder) as store:
        store.db.execute("SET threads = 1")  # the queries are too small to share out
        store.preload()
        counts: dict[str, int] = {}
        if store.decisions:
            counts = dict(store.rows(f"SELECT provision, sum(n) FROM {store.table('counts')} GROUP BY 1"))
        questions, chance = list(corpus.questions(half, store)), random.Random(SEED)
        pool = [node for question in questions for node in question.cited]
        store.fetch(split(node)[0] for node in pool)
        for question in questions[which]:
            real = [node for node in question.cited if _stands(store, node, question)]
            taken = {*question.cited, *question.also}
            rivals: dict[str, dict[str, str]] = {kind: {} for kind in RIVALS}
            for node in real:
                others = [other for other in _standing(store, node, question) if other not in taken]
                if others:
                    rivals["same_act"][node] = chance.choice(others)
                if any(weights := [counts.get(other, 0) for other in others]):
                    rivals["often_cited"][node] = chance.choices(others, weights)[0]
                drawn = (other for other in chance.choices(pool, k=20) if other not in taken)
                if other := next((n for n in drawn if _stands(store, n, question)), None):
                    rivals["unrelated"][node] = other
            evidence = gather(store, question.text, question.day, similarity)
            found = {kind: drawn for kind, drawn in rivals.items() if drawn}
            yield Trial(question, evidence, real, found, counts.keys() & question.cited)


def _stands(store: Store, node: str, question: Question) -> bool:
    key, article = split(node)
    return any(life.article == article and life.stands(question.day) for life in store.lives(key))


def _standing(store: Store, node: str, question: Question) -> list[str]:
    """The articles of this provision's act that stood on the question's day."""
    key = split(node)[0]
    return list(
        dict.fromkeys(provision(key, life.article) for life in store.lives(key) if life.stands(question.day))
    )


def measure(drawn: Iterator[Trial]) -> dict[str, dict[str, float]]:
    """Figures for the default method and the published one, on the same trials."""
    ours, theirs = Scores(), Scores()
    for trial in drawn:
        nodes = sorted({*trial.real, *(node for rivals in trial.rivals.values() for node in rivals.values())})
        top = [node for node, _ in ranking(trial.evidence)[:10]]
        ours.add(trial, dict(zip(nodes, relevance(trial.evidence, nodes), strict=True)), top)
        votes = published.votes(trial.evidence)
        theirs.add(trial, {node: votes[node] for node in nodes}, [node for node, _ in votes.most_common(10)])
    if not ours.real:
        return {}
    return {"default": ours.figures(ON_TOPIC)} | (
        {"graph": theirs.figures(1)} if theirs.cited_in_graph else {}
    )
