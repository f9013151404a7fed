"""The four corruptions. Each replaces one number or name by another of the same shape."""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice

from ..check import Checker
from ..records import Life, provision, split
from .passages import Passage, reading
from .spelling import Span, shape, spelt

# What the store must say of the corrupted citation.
CORRUPTIONS = {
    "other_article": "grounded",
    "other_act": "grounded",
    "invented": "nonexistent",
    "anachronism": "not_in_force",
}
_DRAWS, _READINGS = 300, 5


class Corrupter:
    """Takes the names of acts from `passages`, and numbers from the acts that they cite."""

    def __init__(self, checker: Checker, passages: list[Passage]) -> None:
        self._checker, self._law = checker, checker.store.law
        acts = sorted({split(passage.node)[0] for passage in passages})
        self._statutes = {act: statute for act in acts if (statute := checker.statute(act))}
        self._articles: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for act, statute in self._statutes.items():
            for article in statute.articles:
                for key in (act, None):
                    self._articles[key, shape(spelt(article, self._law))].append(article)
        self._names: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for act, name in sorted({(split(p.node)[0], p.text[slice(*p.act)]) for p in passages if p.act}):
            self._names[shape(name)].append((act, name))

    def corrupt(self, passage: Passage, kind: str, chance: random.Random) -> tuple[str, str] | None:
        """The corrupted text and the provision that it cites, if the store confirms one that looks alike."""
        swaps = self._acts(passage, chance) if kind == "other_act" else self._numbers(passage, kind, chance)
        for (start, end), words, node in islice((s for s in swaps if s[2] not in passage.cited), _READINGS):
            text = passage.text[:start] + words + passage.text[end:]
            if reading(self._checker, text, passage.number[0], passage.day) == (node, CORRUPTIONS[kind]):
                return text, node
        return None

    def _acts(self, passage: Passage, chance: random.Random) -> Iterator[tuple[Span, str, str]]:
        if passage.act is None:
            return
        article, names = split(passage.node)[1], self._names[shape(passage.text[slice(*passage.act)])]
        for act, name in chance.sample(names, len(names)):
            if self._statutes[act].on(article, passage.day).status == "grounded":
                yield passage.act, name, provision(act, article)

    def _numbers(self, passage: Passage, kind: str, chance: random.Random) -> Iterator[tuple[Span, str, str]]:
        act = split(passage.node)[0]
        statute, like = self._statutes[act], shape(passage.text[slice(*passage.number)])
        # An invention borrows a real number from another act, so that it is no odder than any other.
        articles = self._articles[None if kind == "invented" else act, like]
        if kind == "anachronism":
            articles = [a for a in articles if _later(statute.articles[a], passage.day)]
        for article in chance.sample(articles, min(len(articles), _DRAWS)):
            if statute.on(article, passage.day).status == CORRUPTIONS[kind]:
                yield passage.number, spelt(article, self._law), provision(act, article)


def _later(lives: list[Life], day: date) -> bool:
    """A prompt gives only the year, so the article must date from a later one."""
    return all(life.not_before and life.not_before.year > day.year for life in lives)
