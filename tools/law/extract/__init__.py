"""Finding the citations in a text."""

import re
from collections.abc import Collection

from .mention import Kind, Mention

__all__ = ["Kind", "Mention", "extract"]

_CODES = {"ЦК": "Цивільний кодекс України", "КК": "Кримінальний кодекс України"}


def extract(text: str, law: str, acts: Collection[str] = (), within: str | None = None) -> list[Mention]:
    """Return the citations in `text`, in order."""
    if law == "us":
        pattern, name = r"(?P<act>\d+) U\.S\.C\. §? ?(?P<article>\d+\w*)", "{} U.S.C.".format
    elif law == "kr":
        pattern, name = r"(?P<act>\w+법) 제(?P<article>\d+)조", str
    else:
        pattern, name = r"ст\. ?(?P<article>\d+) (?P<act>ЦК|КК)", _CODES.__getitem__
    return [
        Mention(m[0], m.start(), m.end(), "statute", name(m["act"]), m["article"])
        for m in re.finditer(pattern, text)
    ]
