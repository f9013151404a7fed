"""Citations in another language than the jurisdiction's own. They are listed, so that none passes unseen."""

import re
from bisect import bisect_left
from itertools import accumulate

from .mention import Mention

_NUMBER = r"[0-9]{1,9}(?:-[0-9]{1,3})?(?:\(\w{1,3}\)){0,3}"
_OF = r" of (?:the )?[A-Z][\w'-]{1,24}(?: (?:(?:of|on|and|the) ){0,2}[A-Z][\w'-]{1,24}){0,6}"
# Each pattern opens with a literal, which lets the engine skip ahead to the next candidate.
_FORMS = {
    "ua": [r"ст(?<!\wст)(?:\.|атт\w{1,3}) ?[0-9]{1,9}", r"Ст(?:\.|атт\w{1,3}) ?[0-9]{1,9}"],
    "kr": [r"제 ?[0-9]{1,9} ?조"],
    "us": [
        rf"Art(?:icles?|s?\.) ?{_NUMBER}(?:{_OF})?",
        rf"art(?<!\wart)(?:icles?|s?\.) ?{_NUMBER}{_OF}",
        rf"Sections? {_NUMBER}{_OF}",
        rf"sections? {_NUMBER}{_OF}",
        r"U\.?S\.?C\.? ?§{0,2} ?[0-9]{1,9}",
        r"§ ?[0-9]{1,9}",
        r"v(?<=\w v)\. [A-Z]\w{1,24}",
    ],
}


def with_strays(text: str, law: str, mentions: list[Mention]) -> list[Mention]:
    """Add what looks like another jurisdiction's citation and lies outside `mentions`, which are sorted."""
    starts = [mention.start for mention in mentions]
    reach = [0, *accumulate((mention.end for mention in mentions), max)]
    forms = (form for other, forms in _FORMS.items() if other != law for form in forms)
    strays: list[Mention] = []
    for start, end in sorted(match.span() for form in forms for match in re.finditer(form, text)):
        if start >= max(reach[bisect_left(starts, end)], strays[-1].end if strays else 0):
            strays.append(Mention(text[start:end], start, end, "unresolved"))
    return sorted(mentions + strays, key=lambda mention: mention.start)
