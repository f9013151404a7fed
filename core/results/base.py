"""What the results of several commands share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Verdict = Literal["verified", "review", "failed"]


class Record(BaseModel):
    """Immutable data that can be stored and printed as JSON."""

    model_config = ConfigDict(frozen=True)


class Usage(Record):
    """What a session spent on its model. `cost` is in US dollars, and null where no price is known."""

    model: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0
    cost: float | None = None


class Check(Record):
    """One row of evidence: `short` did not run or proves too little; `failed` rules the candidate out."""

    name: str
    status: Literal["passed", "short", "failed"]
    detail: str
