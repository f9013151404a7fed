"""Opinions as CourtListener's API gives them: one, or a page of results."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from ..records import Decision
from .origin import Found, Origin, day_of, markup_text

_MARKED_UP = ("html_with_citations", "html", "html_lawbox", "html_columbia", "xml_harvard")
_OWN_CITATION = re.compile(r"^\s*(\d+ [A-Z][\w. ]{1,14}? \d+)(?: \(\d{4}\))?\s*$", re.M)
_MONTHS: str = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_DECIDED = re.compile(rf"Decided:?\s+({_MONTHS.replace(' ', '|')})\w*\.?\s+(\d\d?),\s+(\d{{4}})")


def reporter_citations(text: str) -> list[str]:
    """Where the opinion itself is reported: the citations that open it, each alone on its line."""
    opening = re.match(rf"(?:{_OWN_CITATION.pattern})*", text[:400], re.M)
    return _OWN_CITATION.findall(opening[0]) if opening else []


def read(path: Path, origin: Origin) -> Iterator[Found]:
    data: Any = json.loads(path.read_bytes())
    opinions: list[Any] = data["results"] if "results" in data else [data]  # noqa: SIM401 (it may be a list)
    yield from [_opinion(opinion) for opinion in opinions if "absolute_url" in opinion]


def _opinion(row: dict[str, Any]) -> Decision:
    address = re.search(r"/opinion/(\d+)/([^/]*)", row["absolute_url"])
    versions = [markup_text(row[name]) for name in _MARKED_UP if row.get(name)]
    text = row.get("plain_text") or next(iter(versions), None)
    if address is None or not text:
        raise ValueError("the opinion has no address or no text")
    # `date_created` is the day on which CourtListener got it, which says nothing of the decision.
    day = day_of(row.get("date_filed"))
    if day is None and (decided := _DECIDED.search("\n".join(v[:5000] for v in (text, *versions)))):
        day = date(int(decided[3]), _MONTHS.index(decided[1]) // 4 + 1, int(decided[2]))
    return Decision(
        id=f"cl-{row.get('id') or address[1]}",
        date=day,
        name=address[2].replace("-", " "),
        numbers=[number for version in (text, *versions) for number in reporter_citations(version)],
        text=text,
    )
