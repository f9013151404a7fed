"""What the nodes read and write. It is checkpointed as plain data, so it names no class of ours."""

import datetime
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel

from ..core.results.base import Record
from ..core.results.locate import LocatedFile
from ..core.results.session import Decision, Job, RepairRound
from ..core.results.vote import VoteResult
from ..core.settings import Settings
from ..tools.halting import Halt
from ..tools.law.answers.findings import Basis, Grounding
from ..tools.repo.project import Project, open_project
from ..tools.repo.snapshot import Snapshot
from ..tools.voting.patches.judge import Entrant
from ..tools.voting.patches.reproducer import Reproducer
from ..tools.voting.patches.trial import Kit, Trial
from .models import Model

if TYPE_CHECKING:
    from ..tools.law.store import Store

Update = dict[str, Any]


class Request(Record):
    """All that a session was started with. `text` is the issue, the task or the question."""

    job: Job
    text: str
    root: str
    settings: Settings
    snapshot: str = ""
    prefix: str = ""
    reproducer: Reproducer | None = None
    function: str | None = None
    date: datetime.date | None = None

    @property
    def interpreter(self) -> Path:
        return Path(self.settings.python or sys.executable)


class Candidate(Record):
    """`changes` for a patch, `code` for a function, `answer` for a question, or why the sample was `lost`.

    `epoch` counts the guidance that it was written with; only the latest epoch is judged. A small model is
    asked in turns, and `turn` says which function it was to rewrite, and in which of two wordings.
    """

    changes: dict[str, bytes | None] = {}
    code: str | None = None
    answer: str | None = None
    lost: str | None = None
    capped: bool = False
    epoch: int = 0
    turn: int = 0


class Round(RepairRound):
    """A round, and the files that the next repair starts from."""

    candidate: str
    changes: dict[str, bytes | None] = {}
    prompt: str = ""
    lines: dict[str, list[int]] = {}


def _joined(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | new


class State(BaseModel):
    request: Request
    files: list[LocatedFile] = []
    kit: Kit = Kit()
    inputs: list[str] = []
    candidates: Annotated[dict[str, Candidate], _joined] = {}
    trials: dict[str, Trial] = {}
    basis: Basis | None = None
    groundings: dict[str, Grounding] = {}
    ballot: VoteResult | None = None
    undecided: bool = False
    rounds: list[Round] = []
    halted: Halt | None = None
    decisions: list[Decision] = []
    # Set only in what is sent to `generate`: the number of the candidate to write.
    sample: int = 0

    @property
    def guidance(self) -> list[str]:
        return [decision.text for decision in self.decisions if decision.action == "guide"]

    @property
    def epoch(self) -> int:
        return len(self.guidance)

    @property
    def issue(self) -> str:
        return "\n\nA reviewer adds: ".join([self.request.text, *self.guidance])

    @property
    def current(self) -> dict[str, Candidate]:
        return {name: one for name, one in self.candidates.items() if one.epoch == self.epoch}

    @property
    def entrants(self) -> dict[str, Entrant]:
        return {name: one.lost or one.changes for name, one in self.current.items()}

    @property
    def winner(self) -> str | None:
        if self.decisions and self.decisions[-1].action == "pick":
            return self.decisions[-1].text
        return self.ballot.winner if self.ballot else None


def _users_store(law: str) -> "AbstractContextManager[Store]":
    from ..tools.law.store import open_store

    return open_store(law)


@dataclass
class Context:
    """What a running session has that cannot be stored. `say` takes a node's name and a line of progress."""

    request: Request
    model: Model
    say: Callable[[str, str], None]
    open_law: Callable[[str], "AbstractContextManager[Store]"] = _users_store

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.load(self.request.snapshot)

    @cached_property
    def project(self) -> Project:
        return open_project(Path(self.request.root), self.request.settings, self.snapshot)

    @property
    def most_candidates(self) -> int:
        if self.request.job == "repair":
            return 1
        usual = 24 if self.model.embedded else 10 if self.request.job == "solve" else 4
        return self.request.settings.candidates or usual

    @property
    def explores(self) -> bool:
        strategy = self.request.settings.strategy
        return strategy == "explore" if strategy else self.model.calls_tools
