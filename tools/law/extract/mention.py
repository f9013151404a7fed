"""What every extractor returns."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Kind = Literal["statute", "case", "regulation", "unresolved"]


@dataclass(frozen=True, slots=True)
class Mention:
    """One cited provision, case or instrument, at `[start:end]` of the text that was searched.

    A list gives one mention for each item, with spans that do not overlap.
    The members of a range share a span.
    """

    text: str
    start: int
    end: int
    kind: Kind
    act: str | None = None
    article: str | None = None
    part: str | None = None
    """The part or point cited, as written."""
    former: bool = False
    """A former version is cited on purpose."""
    former_date: date | None = None
    """A day on which that version stood, by the text's own account."""
    article_to: str | None = None
    """The last article of a range that is too wide, or too irregular, to list."""
    key: str | None = None
    """A case number or reporter citation, normalised; for other things without an `act`, their name."""
    parties: str | None = None
    """The name given to a case, so that a real number under an invented name can be told."""
    implied: bool = False
    """Lies inside a range and is not itself written. A range may have gaps, so its absence is no fault."""
    inferred: bool = False
    """The act is not named here, and was taken from the context: "id.", "цього Кодексу", "같은 법"."""
    doubt: str | None = None
    """Why the text may mean another act than `act`."""
