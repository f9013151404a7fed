"""What a vote found, for functions and patches alike."""

from dataclasses import dataclass, field

from pydantic import Field

from .base import Check, Record, Verdict

_SHOWN = 200


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one call did. Equal behaviour gives equal outcomes.

    `status` is `ok`, an exception's type, `timeout`, `crashed`, `unprintable` (the value could not be
    read), `unstable` (two runs differed) or `skipped`. `value` is canonical text of bounded length, and
    `changed` is the same for the arguments, where the call changed them. `message` is never compared.
    """

    status: str
    value: str = ""
    changed: str = ""
    message: str = field(default="", compare=False)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def raised(self) -> bool:
        return self.status not in ("ok", "timeout", "crashed", "unprintable", "unstable", "skipped")

    def __str__(self) -> str:
        if self.ok:
            return _short(self.value) + (f", leaving {_short(self.changed)}" if self.changed else "")
        return "raises " * self.raised + self.status + (f": {_short(self.message)}" if self.message else "")


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN else f"{text[: _SHOWN - 45]} ... {text[-40:]}"


class Cluster(Record):
    """Candidates with one fingerprint. `failures` counts the inputs on which they return no value."""

    members: list[str]
    failures: int = 0


class Difference(Record):
    """An input, and what each candidate does on it."""

    input: str
    outcomes: dict[str, str]


class VoteResult(Record):
    """`differences` has the smallest input first. `outcomes` has every input that the user gave
    or, from `solve`, the most telling ones.

    For functions, `undecided` says that another candidate could change the result, and `tie_break` is the
    smallest input on which the winner and its strongest rival differ.
    """

    verdict: Verdict
    reason: str
    winner: str | None
    clusters: list[Cluster] = Field(default_factory=list[Cluster])
    dropped: dict[str, str] = Field(default_factory=dict[str, str])
    differences: list[Difference] = Field(default_factory=list[Difference])
    evidence: list[Check] = Field(default_factory=list[Check])
    outcomes: list[Difference] = Field(default_factory=list[Difference])
    notes: list[str] = Field(default_factory=list[str])
    undecided: bool = False
    tie_break: Difference | None = None
