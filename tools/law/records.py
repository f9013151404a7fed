"""What the store holds, and what the readers of each format produce."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple


class Life(NamedTuple):
    """One stretch of time in which an article number was in use, as far as `source` shows on `as_of`.

    Sources seldom give exact days, so each end has two bounds: the article certainly stood from `since` to
    the day before `until`, and certainly did not before `not_before` or from `ended` on. Null is unknown;
    with no `ended`, the article still stood on `as_of`.
    """

    act: str
    """The act's key."""
    article: str
    as_of: date
    source: str
    not_before: date | None = None
    since: date | None = None
    until: date | None = None
    ended: date | None = None
    act_id: str | None = None
    article_to: str | None = None
    """The last number, where a whole range was repealed or moved."""
    fate: str | None = None
    moved_to: str | None = None
    caveat: str | None = None
    title: str | None = None
    text: str | None = None
    text_as_of: date | None = None
    """The day on which `text` is known to have been the wording."""

    def stands(self, day: date) -> bool:
        if self.since is None or day < self.since:
            return False
        return day <= self.as_of if self.ended is None else self.until is not None and day < self.until

    def may_stand(self, day: date) -> bool:
        return (self.not_before is None or self.not_before <= day) and (not self.ended or day < self.ended)


class Act(NamedTuple):
    """An act, and how far the store's list of its articles can be trusted. A null date sets no bound."""

    key: str
    name: str
    as_of: date
    source: str
    act_id: str | None = None
    former_names: tuple[str, ...] = ()
    complete: bool = False
    """Every article that stood on `as_of` is listed."""
    numbering_from: date | None = None
    """Before this day the name meant another act, or other numbers, which the store does not hold."""
    listed_from: date | None = None
    """Articles that were removed before this day may be missing."""
    begins: date | None = None
    ends: date | None = None


@dataclass(frozen=True)
class Card:
    """Facts about an act, without its articles."""

    act: Act


@dataclass(frozen=True)
class History:
    """An act's articles with their dates. They replace what was known of those articles."""

    act: Act
    lives: list[Life]


@dataclass(frozen=True)
class Edition:
    """An act's text as it stood from `day` to `act.as_of`. A life with `ended` is a repealed article's stub.

    `replaces`: the act was repealed or wholly revised, so even a much shorter text is all of it.
    """

    act: Act
    day: date
    lives: list[Life]
    replaces: bool = False


@dataclass(frozen=True)
class Decision:
    """A court's decision. Its edges come from `cites`, or else from `references`, or else from `text`."""

    id: str
    date: date | None
    court: str | None = None
    name: str | None = None
    numbers: list[str] = field(default_factory=list[str])
    """The case numbers or reporter citations by which it is cited."""
    summary: str | None = None
    text: str | None = None
    references: str | None = None
    cites: list[tuple[str, str]] | None = None


def provision(act_key: str, article: str) -> str:
    """The name of a provision's node in the graph."""
    return f"{act_key}|{article}"


def split(node: str) -> tuple[str, str]:
    act_key, _, article = node.partition("|")
    return act_key, article
