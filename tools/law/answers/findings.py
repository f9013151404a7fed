"""What is found for a question, and about an answer. Sessions store these, so this module loads no engine."""

import datetime

from ....core.results.base import Check, Record
from ....core.results.cite import Citation, Precedent, Provision, Quotation

FALSE = ("nonexistent", "not_in_force", "off_topic", "misquoted")


class Basis(Record):
    """What the store has on a question. Where `lack` says why it has nothing, no answer can be vouched for.

    `query` is what relevance is judged by. `named` are the provisions that the question itself cites.
    """

    query: str
    date: datetime.date | None
    known_to: datetime.date
    provisions: list[Provision]
    precedents: list[Precedent]
    named: list[str]
    lack: str | None


class Fault(Record):
    """What stands in the way of `verified`. Equal faults have equal keys, however they are worded.

    One that is not `mendable` is a gap in the store, which a repair could hide but not close.
    """

    check: str
    key: str
    text: str
    false: bool = False
    mendable: bool = True


class Grounding(Record):
    """`provisions` are those that the answer cites, each once."""

    answer: str
    date: datetime.date
    citations: list[Citation]
    quotations: list[Quotation]
    provisions: list[Provision]
    faults: list[Fault]

    @property
    def evidence(self) -> list[Check]:
        quoted = {one.reason: None for one in self.quotations}
        passed = {
            "citations": f"{len(self.citations)} cited; each exists, and stood on {self.date}",
            "quotations": f"{len(self.quotations)} quoted; " + "; ".join(quoted)
            if quoted
            else "nothing is quoted",
        }
        checks: list[Check] = []
        for name in dict.fromkeys([*(fault.check for fault in self.faults), *passed]):
            faults = [fault for fault in self.faults if fault.check == name]
            status = "failed" if any(f.false for f in faults) else "short" if faults else "passed"
            detail = "; ".join(fault.text for fault in faults) or passed[name]
            checks.append(Check(name=name, status=status, detail=detail))
        return checks
