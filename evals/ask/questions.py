"""The benchmark's questions, and the store that each is answered from."""

import tomllib
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest
from pathlib import Path

from ...tools.law.store import Store
from ..cite.corpus import Corpus
from ..cite.extraction import Half

LAWS = ("kr", "ua")


@dataclass(frozen=True)
class Question:
    """`gold` are the provisions that the court cited, where a court decided the question."""

    domain: str
    text: str
    day: date | None = None
    gold: frozenset[str] | None = None


def store_of(corpus: Corpus) -> Path:
    """No decision that a question comes from is in it. The few Ukrainian ones are too few for a graph."""
    return corpus.store(index=True) if corpus.law == "kr" else corpus.store(0)


def questions_of(corpus: Corpus, half: Half, store: Store) -> list[Question]:
    """Any first few are a fair sample: the Korean ones are shuffled, and the Ukrainian domains take turns."""
    if corpus.law == "kr":
        pairs = zip(corpus.held_out(half), corpus.questions(half, store), strict=True)
        return [
            Question(row.get("domain") or "other", " ".join(one.text.split()), one.day, frozenset(one.cited))
            for row, one in pairs
        ]
    domains: dict[str, list[str]] = tomllib.loads(
        Path(__file__).with_name("ukrainian.toml").read_text("utf-8")
    )[half]
    turns = zip_longest(*([Question(domain, text) for text in texts] for domain, texts in domains.items()))
    return [question for turn in turns for question in turn if question]
