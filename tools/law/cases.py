"""Confirming a cited case against the decisions that the store holds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from .extract import Mention
from .standing import Finding
from .store import Store, sql

_DECIDED = re.compile(r"(\d{4})\s*\.\s*(\d{1,2})\s*\.\s*(\d{1,2})\s*\.?\s*(?:선고|자)\s*$")
_COMMON = frozenset({"united", "states", "state", "inc", "corp", "the", "and", "see", "city", "company"})


class Held(NamedTuple):
    date: date | None
    court: str | None
    name: str | None

    def __str__(self) -> str:
        return ", ".join(str(part) for part in (self.name, self.court, self.date) if part)


def case_key(number: str) -> str:
    return re.sub(r"[\s.№]", "", number).casefold()


def held_cases(store: Store, mentions: Iterable[Mention]) -> dict[str, list[Held]]:
    keys = {case_key(m.key) for m in mentions if m.kind == "case" and m.key}
    held: dict[str, list[Held]] = defaultdict(list)
    if keys and store.decisions:
        for key, *rest in store.rows(f"FROM {store.table('cases')} WHERE number IN ({sql.literals(keys)})"):
            held[key].append(Held(*rest))
    return held


def confirm(mention: Mention, text: str, cases: dict[str, list[Held]], day: date | None) -> Finding:
    """A real number under other parties or another date is how cases get invented, so both are compared."""
    if not (held := cases.get(case_key(mention.key or ""))):
        return Finding("unverifiable", "the store does not hold this case")
    number = re.search(r"\d+\s*[가-힣]{1,3}\s*\d+\D*$", mention.text)
    place = mention.start + (number.start() if number else 0)
    lead = text[max(0, place - 160) : place]
    matching = [case for case in held if _agrees(lead, mention.parties, case)]
    if not matching:
        return Finding("unverifiable", f"the store holds another case under this number: {held[0]}")
    decided = [case for case in matching if not (day and case.date and case.date > day)]
    if not decided:
        return Finding("not_in_force", f"decided only later: {matching[0]}", cp=1, ct=0)
    return Finding("grounded", f"the store holds it: {decided[0]}; what it says was not checked", cp=1, ct=1)


def _agrees(lead: str, parties: str | None, case: Held) -> bool:
    if (stated := _DECIDED.search(lead)) and case.date:
        return tuple(map(int, stated.groups())) == case.date.timetuple()[:3]
    named = _words(parties or "")
    return not named or bool(named & _words(case.name or ""))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", name.lower())) - _COMMON
