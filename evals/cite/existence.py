"""False alarms on what courts really cite, and faults caught among citations that were spoiled on purpose."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date

from ...tools.law.check import Checker
from ...tools.law.extract import Mention
from ...tools.law.jurisdictions import number, order
from ...tools.law.store import Store
from .corpus import SEED, Corpus, Row
from .extraction import Half


def own_citations(corpus: Corpus, store: Store, half: Half, method: str = "default") -> Counter[str]:
    """The status of each provision that a held-out decision cites, on the decision's date."""
    checker, statuses = Checker(store, method), Counter[str]()
    for row in corpus.held_out(half):
        result = checker.check("", corpus.mentions(row, store), date.fromisoformat(row["date"]), None)
        statuses.update(status for _, _, status in {(c.act, c.article, c.status) for c in result.citations})
    return statuses


def spoiled_citations(corpus: Corpus, store: Store, half: Half) -> dict[str, Counter[str]]:
    """Statuses after a grounded citation's article is swapped for an invented one, or one from another time.

    The swaps are drawn from the rows of the provisions file, not from the store.
    """
    book: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in corpus.rows("provisions"):
        book[store.key(row["act"])][row["article"]].append(row | {"text": None})
    checker, chance = Checker(store), random.Random(SEED)
    statuses = {"invented": Counter[str](), "anachronism": Counter[str]()}

    def status(mention: Mention, day: date) -> str:
        return checker.check("", [mention], day, None).citations[0].status

    for row in corpus.held_out(half):
        day = date.fromisoformat(row["date"])
        plain = (m for m in corpus.mentions(row, store) if not (m.former or m.implied or m.article_to))
        mentions = dict.fromkeys(Mention("", 0, 0, "statute", m.act, m.article) for m in plain)
        for mention in [m for m in mentions if status(m, day) == "grounded"][:3]:
            articles = book[store.key(mention.act or "")]
            invented = _invent(corpus.law, mention.article or "", articles, chance)
            statuses["invented"][status(replace(mention, article=invented), day)] += 1
            if untimely := [
                a for a, lives in articles.items() if all(_outside(r, row["date"]) for r in lives)
            ]:
                statuses["anachronism"][status(replace(mention, article=chance.choice(untimely)), day)] += 1
    return statuses


def _invent(law: str, article: str, articles: dict[str, list[Row]], chance: random.Random) -> str:
    """Half are insertions after the real article; half lie past the act's end, or anywhere in a title."""
    last = max(map(number, articles), default=0)
    ranges = [
        (order(a), order(r["article_to"]))
        for a, rows in articles.items()
        for r in rows
        if r.get("article_to")
    ]
    while True:
        if chance.random() < 0.5:
            mark = {"ua": f"-{chance.randint(1, 9)}", "kr": f"의{chance.randint(2, 9)}"}
            invented = f"{number(article)}{mark.get(law) or chance.choice('abcdefgh')}"
        else:
            invented = str(chance.randint(1 if law == "us" else last + 1, last + 100))
        if invented not in articles and not any(low <= order(invented) <= high for low, high in ranges):
            return invented


def _outside(life: Row, day: str) -> bool:
    return not life.get("dates_suspect") and (
        day < (life["valid_from"] or "") or day >= (life["valid_to"] or "9")
    )
