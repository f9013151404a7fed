"""How far the articles' own titles and texts match a question."""

import math
from collections import Counter
from datetime import date

import numpy as np

from ..jurisdictions import fold
from ..records import provision, split
from ..store import Store
from .index import index_of

WORDING = (
    "act_named", "other_act_named", "may_stand", "has_text", "has_title", "body", "title", "body_in_act",
    "title_in_act", "body_share", "title_share", "title_covered", "title_terms", "act_body", "act_size",
)  # fmt: skip
_BY_BODY, _BY_TITLE, _IN_NAMED_ACT, _NAMED_ACTS = 30, 10, 12, 5


class Wording:
    """`best` are the provisions that match most closely, in all acts and in those that the question names."""

    def __init__(self, store: Store, query: str, terms: Counter[str], day: date) -> None:
        index = index_of(store)
        self._book, self._folded = index.book, fold(query)
        named = sorted((name for name in store.keys if name in self._folded), key=len, reverse=True)
        self._named = list(dict.fromkeys(store.keys[name] for name in named))
        self.best: list[str] = []
        if (book := self._book) is None:
            return
        self._standing, size = book.may_stand(day), len(book.acts)
        self._body, self._title, self._title_terms = np.zeros((3, size), np.float32)
        body, title = (index.provisions.match(field, terms) for field in ("body", "title"))
        self._body[body.docs - 1], self._title[title.docs - 1] = body.shares, title.shares
        self._title_terms[title.docs - 1] = title.terms
        self._term_length = len(query) / (terms.total() or 1)
        self._tops = {"": (body.shares.max(initial=1e-9), title.shares.max(initial=1e-9))}
        whole = slice(0, size)
        wanted = [(self._body, whole, _BY_BODY), (self._title, whole, _BY_TITLE)]
        spans = [book.spans[act] for act in self._named if act in book.spans][:_NAMED_ACTS]
        for shares, span, count in wanted + [(self._body, span, _IN_NAMED_ACT) for span in spans]:
            rows = np.flatnonzero(self._standing[span] & (shares[span] > 0)) + span.start
            rows = rows[np.argpartition(-shares[rows], count)[:count]] if len(rows) > count else rows
            self.best += [provision(book.acts[row], book.articles[row]) for row in rows.tolist()]

    def signals(self, node: str) -> list[float]:
        """One row of `WORDING`."""
        act, article = split(node)
        named = act in self._named or act in self._folded
        naming = [float(named), float(bool(self._named) and not named)]
        if (book := self._book) is None or not (rows := book.rows(act).get(article)):
            return naming + [0] * (len(WORDING) - len(naming))
        row, span = next((row for row in rows if self._standing[row]), rows[-1]), book.spans[act]
        if act not in self._tops:
            self._tops[act] = (self._body[span].max(initial=1e-9), self._title[span].max(initial=1e-9))
        (best_body, best_title), (act_body, act_title) = self._tops[""], self._tops[act]
        body, title, terms = (float(column[row]) for column in (self._body, self._title, self._title_terms))
        length = int(book.title_length[row])
        return [
            *(*naming, float(self._standing[row]), float(book.has_text[row]), float(length > 0)),
            *(
                body / best_body,
                title / best_title,
                body / act_body,
                title / act_title,
                body**0.5,
                title**0.5,
            ),
            *(min(1.5, terms * self._term_length / (length + 1)), math.log1p(terms) / 2),
            *(act_body / best_body, math.log1p(span.stop - span.start) / 6),
        ]
