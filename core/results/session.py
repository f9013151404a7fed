"""What `fix`, `solve`, `ask` and `typecheck --fix` return, and how their sessions are listed."""

import datetime
from typing import Literal

from .base import Check, Record, Usage, Verdict
from .cite import Citation, Precedent, Provision, Quotation
from .locate import LocatedFile
from .typecheck import TypeIssue
from .vote import Cluster, Difference

Job = Literal["fix", "solve", "repair", "ask"]
# `waiting`: in the review pool. `interrupted`: no process is running it, and `resume` goes on.
Status = Literal["running", "interrupted", "done", "waiting", "accepted", "rejected"]


class Decision(Record):
    """What a person decided. `text` is the candidate for `pick`, and the advice for `guide`."""

    action: Literal["accept", "reject", "pick", "guide"]
    text: str = ""
    time: str = ""


class RepairRound(Record):
    """One check in a repair loop. `note` says why the repair before it was not taken."""

    kind: Literal["types", "citations"]
    hash: str | None
    problems: list[str]
    note: str | None = None


class SessionResult(Record):
    """`patch`, `code` or `answer` is the best candidate's, whatever the verdict. `candidates` has them all.

    For an answer, `provisions` are those that it cites; `retrieved` and `precedents` are what the model saw.
    """

    session: str
    job: Job
    status: Status
    verdict: Verdict | None
    reason: str
    patch: str | None = None
    code: str | None = None
    answer: str | None = None
    usage: Usage
    applied: bool = False
    winner: str | None = None
    evidence: list[Check] = []
    reproducer: str | None = None
    files: list[LocatedFile] = []
    candidates: dict[str, str] = {}
    clusters: list[Cluster] = []
    dropped: dict[str, str] = {}
    differences: list[Difference] = []
    outcomes: list[Difference] = []
    errors: list[TypeIssue] = []
    hash: str | None = None
    citations: list[Citation] = []
    quotations: list[Quotation] = []
    provisions: list[Provision] = []
    retrieved: list[Provision] = []
    precedents: list[Precedent] = []
    law: str | None = None
    date: datetime.date | None = None
    rounds: list[RepairRound] = []
    halted: str | None = None
    decisions: list[Decision] = []
    notes: list[str] = []


class SessionSummary(Record):
    id: str
    job: Job
    verdict: Verdict | None
    status: Status
    applied: bool
    title: str
    reason: str
    root: str
    created: str


class SessionList(Record):
    sessions: list[SessionSummary]


class Applied(Record):
    """What `apply` or `undo` wrote."""

    session: str
    verdict: Verdict | None
    applied: bool
    root: str
    files: list[str]
