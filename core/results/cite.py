"""What `cite` and `law` return, and the evidence for an answer from `ask`."""

import datetime
from typing import Literal

from .base import Record

Status = Literal["grounded", "nonexistent", "not_in_force", "off_topic", "unverifiable"]


class Citation(Record):
    """One cited provision or case, at `[start:end]` of the text. A score that could not be had is null.

    `cp`: it exists. `cr`: it bears on the query. `ct`: it was in force on `date`.
    """

    text: str
    start: int
    end: int
    kind: str = "statute"
    act: str | None = None
    article: str | None = None
    status: Status
    cp: float | None = None
    cr: float | None = None
    ct: float | None = None
    reason: str
    suggestion: str | None = None
    title: str | None = None
    unchecked: str | None = None
    """The part or point that is cited. Only whole articles are checked."""
    date: datetime.date | None = None
    source: str | None = None
    as_of: datetime.date | None = None


class Source(Record):
    """Where facts came from, and the day up to which they are known."""

    name: str
    as_of: datetime.date
    acts: int


class CiteResult(Record):
    """Each score is a mean over the citations that have it, and null where none has."""

    law: str
    method: str
    date: datetime.date
    query: str | None = None
    citations: list[Citation]
    cp: float | None = None
    cr: float | None = None
    ct: float | None = None
    cq: float | None = None
    sources: list[Source] = []

    @property
    def ok(self) -> bool:
        """Nothing was found wrong or left open. A text that cites nothing is `ok`, and has no score."""
        return all(citation.status == "grounded" for citation in self.citations)


class Provision(Record):
    """An article as the store holds it. `caveat` says why `text` may not be its whole wording on the date."""

    name: str
    act: str
    article: str
    title: str | None = None
    text: str | None = None
    caveat: str | None = None


class Precedent(Record):
    """A decision that is like the question. `cites` are the provisions that it rests on."""

    id: str
    numbers: list[str]
    date: datetime.date | None
    court: str | None
    name: str | None
    gist: str
    cites: list[str]

    @property
    def heading(self) -> str:
        return ", ".join(str(part) for part in (self.court, self.date, *self.numbers, self.name) if part)


class Quotation(Record):
    """Words in quotation marks, at `[start:end]` of the answer. `source` is where they were sought.

    `misquoted`: the store has the whole text for the date, and the words are not in it.
    """

    text: str
    start: int
    end: int
    status: Literal["grounded", "misquoted", "unverifiable"]
    source: str | None = None
    reason: str


class Refusal(Record):
    """A file or row that was not imported."""

    where: str
    reason: str


class ImportResult(Record):
    """What was read. `refused` lists the first of `refused_count`; `skipped` are files of no known format."""

    law: str
    files: int
    acts: int
    provisions: int
    decisions: int
    new_decisions: int
    refused_count: int = 0
    refused: list[Refusal] = []
    skipped: list[str] = []


class Holdings(Record):
    """What the store knows of one jurisdiction. `texts` counts the provisions whose text it holds."""

    law: str
    acts: int
    provisions: int
    texts: int
    decisions: int
    edges: int
    as_of: datetime.date
    sources: list[Source]


class CoveredAct(Record):
    """`covered_from` is null where the act's whole history is held."""

    law: str
    act: str
    covered_from: datetime.date | None
    as_of: datetime.date
    source: str


class StatsResult(Record):
    jurisdictions: list[Holdings]
    acts: list[CoveredAct] = []
