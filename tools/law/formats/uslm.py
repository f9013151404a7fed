"""The United States Code in USLM 1 or 2: a title, a single section, or a release point's zip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse

from ..jurisdictions import fold
from ..records import Act, Edition, Life
from .numbering import numbering_from
from .origin import Found, Origin, day_of
from .sizes import open_archive

_SECTION = re.compile(r"/us/usc/t(\d+)/s([^/\s.]+)(?:\.\.\.(\S+))?(?!\S)")
REVISED_STATUTES = date(1874, 6, 22)
_SOURCE = "Office of the Law Revision Counsel"
_APPARATUS = ("num", "heading", "sourceCredit", "notes", "note")


def read(path: Path, origin: Origin) -> Iterator[Found]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as stream:
            yield from _editions(stream, origin)
        return
    with open_archive(path) as archive:
        for name in archive.namelist():
            if name.endswith(".xml"):
                with archive.open(name) as stream:
                    yield from _editions(stream, origin)


def _editions(stream: IO[bytes], origin: Origin) -> Iterator[Edition]:
    published: date | None = None
    titles: dict[str, list[Life]] = defaultdict(list)
    whole, quoted = False, 0
    events: Any = iterparse(stream, events=("start", "end"))
    for event, node in events:
        tag = _tag(node)
        if tag in ("notes", "quotedContent"):
            quoted += 1 if event == "start" else -1
        elif event == "start":
            whole = whole or tag == "uscDoc"
        elif tag in ("created", "processedDate"):
            published = day_of(node.text)
        elif tag == "section" and not quoted:
            # A lone section carries no date of its own.
            day = published or origin.as_of or origin.held_as_of or date.today()
            for title, first, last in _SECTION.findall(node.get("identifier", "").replace("–", "-")):
                life = Life(
                    fold(f"{title} U.S.C."), first, origin.known_to(day), _SOURCE, article_to=last or None
                )
                titles[title].append(_section(node, life, day))
            node.clear()
    for title, lives in titles.items():
        key, name = lives[0].act, f"{title} U.S.C."
        act = Act(key, name, lives[0].as_of, _SOURCE, complete=whole, numbering_from=numbering_from(key))
        yield Edition(act, published or act.as_of, lives)


def _section(node: Element, life: Life, day: date) -> Life:
    heading, credit = node.find("{*}heading"), node.find("{*}sourceCredit")
    status = node.get("status", "operational")
    if status != "operational":
        ended = _first_date(heading) if status == "repealed" else None
        return life._replace(until=ended, ended=ended or day, fate=status)
    enacted = _first_date(credit)
    if _words(credit).startswith("(R.S."):
        life = life._replace(since=REVISED_STATUTES)
    else:
        life = life._replace(not_before=enacted, since=enacted or day)
    text = "\n".join(_words(child) for child in node if _tag(child) not in _APPARATUS)
    return life._replace(title=_words(heading) or None, text=text or None)


def _first_date(node: Element | None) -> date | None:
    found = None if node is None else node.find(".//{*}date[@date]")
    return None if found is None else day_of(found.get("date"))


def _words(node: Element | None) -> str:
    return "" if node is None else " ".join("".join(node.itertext()).split())


def _tag(node: Element) -> str:
    return node.tag.rpartition("}")[2]
