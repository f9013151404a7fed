"""False alarms on what courts really cite, and faults caught among citations that were spoiled on purpose."""

import random
from collections import Counter, defaultdict
from datetime import date

from ...tools.law.check import Checker
from ...tools.law.extract import Mention, extract
from ...tools.law.jurisdictions import number, order
from ...tools.law.pairs.spelling import number_span, spelt
from ...tools.law.store import Store
from .corpus import SEED, Corpus, Row
from .extraction import Half

# Citations spoiled in each decision, and the characters kept on each side of one.
_EACH = {"kr": 3, "us": 3, "ua": 20}
_PASSAGE = 600


def own_citations(
    corpus: Corpus, store: Store, half: Half, method: str = "default", field: str = "gold_raw"
) -> Counter[str]:
    """The status of each provision that a held-out decision cites, on the decision's date."""
    checker, statuses = Checker(store, method), Counter[str]()
    for row in corpus.held_out(half):
        mentions = corpus.mentions(row, store, field)
        result = checker.check("", mentions, date.fromisoformat(row["date"]), None)
        statuses.update(status for _, _, status in {(c.act, c.article, c.status) for c in result.citations})
    return statuses


def spoiled_citations(corpus: Corpus, store: Store, half: Half) -> dict[str, Counter[str]]:
    """Statuses after a grounded citation's number is swapped for an invented one, or one from another time.

    The swap is made in the court's own passage, which is then read anew; "missed" is a number that the
    extractor passed over. The new numbers are drawn from the rows of the provisions file, not from the store.
    """
    book: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in corpus.rows("provisions"):
        book[store.key(row["act"])][row["article"]].append(row | {"text": None})
    checker, chance = Checker(store), random.Random(SEED)
    statuses = {"invented": Counter[str](), "anachronism": Counter[str]()}
    for row in corpus.held_out(half):
        day, text = date.fromisoformat(row["date"]), row.get("gold_raw") or row["text"]
        mentions = corpus.mentions(row, store)
        spans = Counter((m.start, m.end) for m in mentions)
        plain = {
            (m.act, m.article): m
            for m in reversed(mentions)
            if spans[m.start, m.end] == 1
            and not (m.former or m.inferred or m.article_to)
            and number_span(m, corpus.law)
        }
        grounded = [m for m in plain.values() if checker.check("", [m], day, None).ok]
        for mention in chance.sample(grounded, min(len(grounded), _EACH[corpus.law])):
            articles = book[store.key(mention.act or "")]
            swaps = {"invented": _invent(corpus.law, mention.article or "", articles, chance)}
            if untimely := [a for a, rows in articles.items() if all(_outside(r, row["date"]) for r in rows)]:
                swaps["anachronism"] = chance.choice(untimely)
            for kind, article in swaps.items():
                statuses[kind][_swapped(checker, text, mention, article, day)] += 1
    return statuses


def _swapped(checker: Checker, text: str, mention: Mention, article: str, day: date) -> str:
    store, (start, end) = checker.store, number_span(mention, checker.store.law) or (0, 0)
    lead = text[max(0, start - _PASSAGE) : start]
    passage = lead + spelt(article, store.law) + text[end : end + _PASSAGE]
    there = [m for m in extract(passage, store.law, store.names) if m.start <= len(lead) < m.end]
    statuses = [citation.status for citation in checker.check(passage, there, day, None).citations]
    return next((status for status in statuses if status != "grounded"), "grounded" if statuses else "missed")


def _invent(law: str, article: str, articles: dict[str, list[Row]], chance: random.Random) -> str:
    """Half are insertions after the real article; half lie past the act's end, or anywhere in a title."""
    last = max(map(number, articles), default=0)
    ranges = [
        (order(a), order(r["article_to"]))
        for a, rows in articles.items()
        for r in rows
        if r.get("article_to")
    ]
    suffix = max(1, min(9, number(article) - 1))  # A larger one would make a range.
    while True:
        if chance.random() < 0.5:
            mark = {"ua": f"-{chance.randint(1, suffix)}", "kr": f"의{chance.randint(2, 9)}"}
            invented = f"{number(article)}{mark.get(law) or chance.choice('abcdefgh')}"
        else:
            invented = str(chance.randint(1 if law == "us" else last + 1, last + 100))
        if invented not in articles and not any(low <= order(invented) <= high for low, high in ranges):
            return invented


def _outside(life: Row, day: str) -> bool:
    return not life.get("dates_suspect") and (
        day < (life.get("valid_from") or "") or day >= (life.get("valid_to") or "9")
    )
