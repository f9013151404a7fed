"""The rules for a citation in an answer, which are stricter than those for one in a document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from ....core.results.cite import Citation
from ..check import Checker
from ..extract import Mention, extract
from ..records import provision
from .findings import FALSE, Basis
from .parts import part_fault, parts_alone
from .prose import blanked
from .quotations import Cited
from .texts import Article
from .verbatim import words_of

_YEAR = re.compile(r"(?<![\w/.,$-])(?:\d\d\.\d\d\.)?((?:19|20)\d\d)(?![\d/,]| ?(?:грн|грив|원|만|dollar|조))")
_TITLE = re.compile(r"[*_]*(?:\((?P<kr>[가-힣·ㆍ, ]{2,40})\)| \((?P<ua>[А-ЯІЇЄ][а-яіїєґ'’, -]{4,120})\))")
_NO_TITLE = re.compile(r"참조|이하|현행|개정|당시|준용|유추|적용|단서|본문")


class Doubted(NamedTuple):
    """`mendable`: the fault is the answer's, and not a gap in the store or the question."""

    citation: Citation
    mendable: bool


@dataclass(frozen=True)
class Scrutiny:
    """`foreign` has, by a citation's start, a country whose code it could mean."""

    checker: Checker
    basis: Basis
    question: str
    answer: str
    foreign: dict[int, str]

    def of_citation(self, cited: Cited, mention: Mention) -> Doubted:
        citation, article = cited
        node = provision(self.checker.store.key(citation.act or ""), citation.article or "")
        # What the question asks about is on its topic.
        if (
            citation.status != "grounded"
            and citation.ct == 1
            and not mention.doubt
            and node in self.basis.named
        ):
            reason = f"in force on {citation.date}, and named in the question"
            citation = citation.model_copy(
                update={"status": "grounded", "reason": reason, "suggestion": None}
            )
        if citation.status != "grounded":
            return Doubted(
                citation, citation.status in FALSE or citation.kind == "unresolved" or bool(mention.doubt)
            )
        doubt = next(self._doubts(citation, article, mention), None) if article else None
        return _unverifiable(citation, *doubt) if doubt else Doubted(citation, False)

    def of_parts_alone(self, prose: str, cited: list[Cited]) -> Iterator[Doubted]:
        """A part with no article is one of the article that was cited last."""
        for start, end in parts_alone(self.checker.store.law, prose):
            last = next(
                (
                    one
                    for one in reversed(cited)
                    if one.citation.start < start and one.citation.kind != "case"
                ),
                None,
            )
            part = self.answer[start:end]
            if last and last.article and (doubt := self._of_part(last.citation, last.article, part)):
                place = {"text": part, "start": start, "end": end, "unchecked": part}
                yield _unverifiable(last.citation.model_copy(update=place), *doubt)

    def _doubts(self, citation: Citation, article: Article, mention: Mention) -> Iterator[tuple[str, bool]]:
        if mention.former and not (citation.date and article.life.stands(citation.date)):
            yield f"it is cited as former law, and did not stand on {citation.date}", False
        if year := self._year_without(citation):
            yield f"the question speaks of {year}, when it did not stand; give --date", False
        if country := self.foreign.get(citation.start):
            yield f"it could be a foreign code's ({country}); name the country with the act", True
        if citation.unchecked and (doubt := self._of_part(citation, article, citation.unchecked)):
            yield doubt
        if self._mistitled(citation, article):
            yield f"its title is {article.provision.title}", True

    def _of_part(self, citation: Citation, article: Article, part: str) -> tuple[str, bool] | None:
        held = article.provision
        fault = (
            article.whole
            and citation.date
            and part_fault(self.checker.store.law, held.text or "", part, citation.date)
        )
        return (
            ("; ".join(filter(None, (f"the text of {held.name} {fault}", held.caveat))), not held.caveat)
            if fault
            else None
        )

    @cached_property
    def _year(self) -> int | None:
        store = self.checker.store
        numbers = [(one.start, one.end) for one in extract(self.question, store.law, store.names)]
        return max(map(int, _YEAR.findall(blanked(self.question, numbers))), default=None)

    def _year_without(self, citation: Citation) -> int | None:
        """People put the date in the question. With no --date, the latest year there must not rule it out."""
        year, statute = self._year, self.checker.statute(citation.act)
        if self.basis.date or not (year and statute and citation.date) or year >= citation.date.year:
            return None
        return None if statute.on(citation.article or "", date(year, 12, 31)).status == "grounded" else year

    def _mistitled(self, citation: Citation, article: Article) -> bool:
        """A title that is not the article's is the plainest sign of a misremembered number."""
        given, held = _TITLE.match(self.answer, citation.end), article.provision
        if not given or not held.title or _NO_TITLE.search(given[0]):
            return False
        known = " ".join(words_of(f"{held.title} {held.text or ''}"))
        return any(word[: 2 if given["kr"] else 4] not in known for word in words_of(given[0]))


def _unverifiable(citation: Citation, reason: str, mendable: bool) -> Doubted:
    return Doubted(citation.model_copy(update={"status": "unverifiable", "reason": reason}), mendable)
