"""Did a provision exist, and was it in force? Only the statute book answers, and only as far as it knows."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ...core.results.cite import Status
from .jurisdictions import JURISDICTIONS, number, order
from .records import Act, Life
from .store import Store


@dataclass(frozen=True)
class Finding:
    """`life` is the one that decided it."""

    status: Status
    reason: str
    cp: float | None = None
    ct: float | None = None
    life: Life | None = None


class Statute:
    """One act's articles, ready for look-up."""

    def __init__(self, store: Store, act: Act) -> None:
        self.act = act
        self.consecutive = JURISDICTIONS[store.law].consecutive
        self._dating = JURISDICTIONS[store.law].dating
        self.articles: dict[str, list[Life]] = defaultdict(list)
        self._ranges: list[Life] = []
        for life in store.lives(act.key):
            (self._ranges if life.article_to else self.articles[life.article]).append(life)
        self.articles = dict(self.articles)

    def lives(self, article: str) -> list[Life]:
        exact = self.articles.get(article, [])
        if exact and exact[0].not_before is None and exact[0].ended is None:
            return exact
        place = order(article)
        return exact + [r for r in self._ranges if order(r.article) <= place <= order(r.article_to or "")]

    def spelling(self, article: str) -> str:
        """The act's own spelling: headings write 1692E for 1692e, and people 409a for 409A."""
        if article in self.articles or article.lower() == article.upper():
            return article
        same = [known for known in self.articles if known.lower() == article.lower()]
        return same[0] if len(same) == 1 else article

    def known_to(self, article: str) -> date:
        """The last day on which the store knows this article's state."""
        days = [life.as_of for life in self.articles.get(article, [])]
        return min(max(days, default=self.act.as_of), date.today())

    def on(self, article: str, day: date) -> Finding:
        act, lives = self.act, self.lives(article)
        over = act.ends is not None and day >= act.ends
        if not over and (life := next((life for life in lives if life.stands(day)), None)):
            recent = self._recent(life.not_before, day)
            reason = f"in force on {day}" + (recent and f", from {life.since}{recent}")
            return Finding("grounded", reason, cp=1, ct=1, life=life)
        if act.numbering_from and day < act.numbering_from:
            return Finding(
                "unverifiable", f"the store holds this act only as it is from {act.numbering_from}"
            )
        if not lives:
            return self._absent(article, day)
        if over:
            return Finding("not_in_force", f"the act ended on {act.ends}", cp=1, ct=0, life=lives[-1])
        if act.begins and day < act.begins:
            return Finding("not_in_force", f"the act dates from {act.begins}", cp=1, ct=0, life=lives[0])
        if life := next((life for life in lives if life.may_stand(day)), None):
            return Finding("unverifiable", f"it exists, but {_doubt(life, day)}", cp=1, life=life)
        if past := [life for life in lives if life.ended and life.ended <= day]:
            life = max(past, key=lambda life: life.ended or day)
            when = "on" if life.until == life.ended else "by"
            reason = f"{life.fate or 'repealed'} {when} {life.ended}{self._recent(life.until, day)}"
        else:
            life = min(lives, key=lambda life: life.not_before or day)
            exact = life.since == life.not_before
            reason = f"in force only from {life.since}" if exact else f"not enacted before {life.not_before}"
        return Finding("not_in_force", reason, cp=1, ct=0, life=life)

    def formerly(self, article: str, day: date, stood_on: date | None) -> Finding:
        """Judge a deliberate citation of an earlier version, which is no anachronism."""
        if stood_on and stood_on > self.act.as_of:
            return Finding("unverifiable", f"the store knows of no amendment after {self.act.as_of}")
        if stood_on and stood_on <= day:
            day, found = stood_on, self.on(article, stood_on)
            if found.status == "grounded":
                return Finding("grounded", f"a former version, in force on {day}", 1, 1, found.life)
            if self.act.begins and day < self.act.begins:
                return Finding("unverifiable", "the store holds no earlier act of this name")
            return found
        earlier = [life for life in self.lives(article) if (life.since or life.ended or date.max) <= day]
        if earlier:
            life = max(earlier, key=lambda life: life.ended or date.min)
            return Finding("grounded", f"a former version, in force at some time up to {day}", 1, 1, life)
        if self.act.numbering_from:
            reason = f"the store holds no version from before {self.act.numbering_from}"
            return Finding("unverifiable", reason)
        found = self.on(article, day)
        if found.status == "nonexistent" and not self.consecutive and number(article) <= max(self._numbers):
            return Finding("unverifiable", "the store lacks former sections that left no trace in the Code")
        return found

    def _recent(self, change: date | None, day: date) -> str:
        near = self._dating and change and (day - change).days < 366
        return f" ({self._dating}; it may have taken effect later)" if near else ""

    @cached_property
    def _numbers(self) -> set[int]:
        return {number(known) for known in self.articles}

    def _absent(self, article: str, day: date) -> Finding:
        act = self.act
        if not act.complete or not self.articles:
            return Finding("unverifiable", "the store holds only a part of this act")
        if day > act.as_of:
            return Finding(
                "unverifiable", f"no such article up to {act.as_of}, where the store's knowledge ends"
            )
        numbers = self._numbers
        if number(article) > max(numbers):
            return Finding("nonexistent", f"the act has no such article; the highest is {max(numbers)}", 0, 0)
        if self.consecutive and number(article) > 0 and number(article) not in numbers:
            return Finding("unverifiable", "the store's copy of this act has a gap here")
        if act.listed_from and day < act.listed_from:
            # Under a recent numbering, an article that came and went unlisted is too rare to allow for.
            if act.numbering_from:
                return Finding("nonexistent", f"the act has no such article as of {act.listed_from}", 0, 0)
            return Finding("unverifiable", f"the store lists no articles removed before {act.listed_from}")
        return Finding("nonexistent", "the act has no such article", cp=0, ct=0)


def _doubt(life: Life, day: date) -> str:
    if day > life.as_of:
        return f"the store knows the law only up to {life.as_of}"
    if life.since and day < life.since:
        return f"the store knows it only from {life.since}"
    return f"the store does not know if it stood on {day}; it was {life.fate or 'repealed'} by {life.ended}"
