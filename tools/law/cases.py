"""Confirming a cited case against the decisions that the store holds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from .extract import Mention
from .jurisdictions import UKRAINIAN_MONTHS as MONTHS
from .standing import Finding
from .store import Store, sql

_MONTHS = MONTHS.split()
_UKRAINIAN = rf"від (?P<d>\d{{1,2}})[. ]+(?P<m>\d{{1,2}}|{'|'.join(_MONTHS)})[. ]+(?P<y>\d{{4}})"
# How each jurisdiction dates a case, before its number and after it.
_DATED_BEFORE = (
    re.compile(r"(?P<y>\d{4})\s*[.년]\s*(?P<m>\d{1,2})\s*[.월]\s*(?P<d>\d{1,2})\s*[.일]?\s*(?:선고|자)?\s*$"),
    re.compile(rf"{_UKRAINIAN}\D{{0,30}}$"),
)
_DATED_AFTER = (
    re.compile(rf",? {_UKRAINIAN}"),
    re.compile(r"(?:, (?:at )?[\d–-]+(?: n\. ?\d+)?){0,3} \((?:[^()]{0,40} )?(?P<y>[12]\d{3})\)"),
)
_HIGHEST_COURT = re.compile(r"(대법원|헌법재판소)[\d .년월일선고자]*$")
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
    lead, trail = (
        re.sub(r"\s+", " ", words)
        for words in (text[max(0, place - 160) : place], text[mention.end : mention.end + 120])
    )
    stated = [*(form.search(lead) for form in _DATED_BEFORE), *(form.match(trail) for form in _DATED_AFTER)]
    court = _HIGHEST_COURT.search(lead)
    matching = [
        case
        for case in held
        if _same_parties(mention.parties, case)
        and all(_same_day(when, case) for when in stated if when)
        and not (court and case.court and court[1] not in case.court)
    ]
    if not matching:
        return Finding("unverifiable", f"the store holds another case under this number: {held[0]}")
    decided = [case for case in matching if not (day and case.date and case.date > day)]
    if not decided:
        return Finding("not_in_force", f"decided only later: {matching[0]}", cp=1, ct=0)
    return Finding("grounded", f"the store holds it: {decided[0]}; what it says was not checked", cp=1, ct=1)


def _same_day(stated: re.Match[str], case: Held) -> bool:
    if case.date is None:
        return False
    parts = [part for part in map(stated.groupdict().get, "ymd") if part]
    numbers = [_MONTHS.index(part) + 1 if part in _MONTHS else int(part) for part in parts]
    return numbers == [case.date.year, case.date.month, case.date.day][: len(numbers)]


def _same_parties(parties: str | None, case: Held) -> bool:
    """Each side must share a word with the real name. An abbreviation counts for the word that it begins."""
    real = _words(case.name or "")
    sides = [_words(side) for side in re.split(r" vs?\.? ", parties or "")]
    return all(
        any(word.startswith(cited) for cited in side - _COMMON or side for word in real)
        for side in sides
        if side
    )


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", name.lower()))
