"""What every reader is given, and the few conversions that they share."""

import json
import re
from dataclasses import dataclass
from datetime import date
from importlib import import_module

from ....core.results.cite import Refusal
from ..records import Card, Decision, Edition, History

Found = Card | History | Edition | Decision | Refusal


@dataclass(frozen=True)
class Origin:
    """`as_of` is the day on which the user says the files were current. `held_as_of` is the store's."""

    law: str
    as_of: date | None = None
    held_as_of: date | None = None

    def known_to(self, day: date) -> date:
        return max(day, self.as_of or day)


def day_of(value: object) -> date | None:
    """Read 2024-01-31 (with or without a time), 20240131 or 31.01.2024. Only a blank gives `None`."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    if dotted := re.fullmatch(r"(\d\d)\.(\d\d)\.(\d{4})", text):
        text = "-".join(reversed(dotted.groups()))
    try:
        return date.fromisoformat(re.split(r"[ T]", text)[0])
    except ValueError:
        raise ValueError(f"{value!r} is not a date in the form YYYY-MM-DD") from None


def required_day(value: object, what: str) -> date:
    if (day := day_of(value)) is None:
        raise ValueError(f"{what} is missing")
    return day


def markup_text(markup: str) -> str:
    """The text of an HTML page, one line for each paragraph."""
    parse = import_module("lxml.html").fragment_fromstring
    lined = re.sub(r"(?i)<(?=(?:br|p|div|tr|h\d|center|pre)\b)", "\n<", markup)
    root = parse(re.sub(r"(?s)^.*?<body[^>]*>|<\?xml.*?\?>", "", lined), "div")
    for hidden in root.xpath("//script | //style | //title"):
        hidden.drop_tree()
    return root.text_content().strip()


def cause(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return f"not in {error.encoding} (at byte {error.start}); save it as UTF-8"
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON: {error}"
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


# What a file or row of the wrong shape raises in a reader.
MALFORMED = (ValueError, KeyError, TypeError, AttributeError, IndexError, SyntaxError, RecursionError)
