"""Checking an answer: each citation, each quotation, and what a repair left behind."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from ....core.results.cite import Citation
from ..check import Checker
from ..extract import Mention, extract
from ..records import Life
from ..store import Store
from .abroad import perhaps_foreign
from .doubts import loose_references, refusal
from .findings import FALSE, Basis, Fault, Grounding
from .marks import find_quoted
from .prose import Span, blanked
from .quotations import Cited, Judged, check_quotations
from .repairs import left_behind
from .scrutiny import Doubted, Scrutiny
from .texts import read_articles
from .verbatim import words_of

# Each quotation is compared with each source, so a model that repeats itself without end is not followed.
MOST_SOURCES = 150


def check_answer(
    store: Store, answer: str, question: str, basis: Basis, earlier: Sequence[Grounding] = ()
) -> Grounding:
    """`earlier` are the answers of which this one is a repair."""
    checker, mentions = Checker(store), extract(answer, store.law, store.names)
    if max(len(mentions), len(find_quoted(answer))) > MOST_SOURCES:
        return _too_long(answer, basis)
    result = checker.check(answer, mentions, basis.date, basis.query)
    written = {mention.start: mention for mention in reversed(mentions)}
    cited = _with_articles(checker, result.citations, written)
    judged = check_quotations(answer, cited, question, lambda name: store.key(name) in store.acts)
    quotations = [one.quotation for one in judged]
    sound = [(one.start, one.end) for one in quotations if one.status == "grounded" and one.source]
    # A cross-reference in the words of a statute is the statute's, and not the answer's.
    cited = [one for one in cited if not any(start < one.citation.start < end for start, end in sound)]
    uncited = blanked(answer, [_with_parties(answer, mention) for mention in mentions])
    prose = blanked(uncited, sound)
    foreign = perhaps_foreign(store.law, question, answer, result.citations)
    scrutiny = Scrutiny(checker, basis, question, answer, foreign)
    doubted = [
        *(scrutiny.of_citation(one, written[one.citation.start]) for one in cited),
        *scrutiny.of_parts_alone(prose, cited),
        *(Doubted(_unread(answer, *span), True) for span in loose_references(prose)),
    ]
    citations = sorted((citation for citation, _ in doubted), key=lambda citation: citation.start)
    faults = [
        *_of_the_answer(basis, prose, citations, empty=not words_of(uncited)),
        *(_of_citation(*pair) for pair in doubted if pair[0].status != "grounded"),
        *(_of_quotation(one) for one in judged if one.quotation.status != "grounded"),
    ]
    found = Grounding(
        answer=answer,
        date=result.date,
        citations=citations,
        quotations=quotations,
        provisions=list(
            {one.article.provision.name: one.article.provision for one in cited if one.article}.values()
        ),
        faults=[],
    )
    faults += [Fault(check="repair", key=text, text=text) for text in left_behind(found, earlier)]
    # Nothing makes an answer with no basis `verified`, so only what is false in it is worth a repair.
    if any(fault.check == "basis" for fault in faults):
        faults = [fault.model_copy(update={"mendable": fault.false}) for fault in faults]
    return found.model_copy(update={"faults": list({fault.key: fault for fault in faults}.values())})


def _too_long(answer: str, basis: Basis) -> Grounding:
    text = f"the answer has more than {MOST_SOURCES} citations or quotations, and was not checked"
    faults = [Fault(check=name, key=text, text=text) for name in ("citations", "quotations")]
    day = basis.date or basis.known_to
    return Grounding(answer=answer, date=day, citations=[], quotations=[], provisions=[], faults=faults)


def _with_articles(checker: Checker, citations: list[Citation], written: dict[int, Mention]) -> list[Cited]:
    """Each citation of an article that the store holds gets the text of the version that it means."""
    lives: dict[int, tuple[Life, datetime.date]] = {}
    for place, one in enumerate(citations):
        statute, mention = checker.statute(one.act), replace(written[one.start], article=one.article)
        if statute and one.article and one.date:
            life = checker.standing(statute, mention, one.date).life
            # A former wording is at the latest that of the day before.
            eve = datetime.date.fromordinal(max(1, one.date.toordinal() - 1))
            day = mention.former_date or (eve if mention.former else one.date)
            if life and not life.article_to:
                lives[place] = life, min(day, one.date)
    articles = dict(zip(lives, read_articles(checker.store, lives.values()), strict=True))
    return [Cited(one, articles.get(place)) for place, one in enumerate(citations)]


def _with_parties(answer: str, mention: Mention) -> Span:
    """A case's name stands before its number, and is checked with it."""
    name = (
        answer.rfind(mention.parties, max(0, mention.start - 200), mention.start) if mention.parties else -1
    )
    return mention.start if name < 0 else name, mention.end


def _unread(answer: str, start: int, end: int) -> Citation:
    reason = "it looks like a reference, and cannot be read as one"
    return Citation(
        text=answer[start:end], start=start, end=end, kind="unresolved", status="unverifiable", reason=reason
    )


def _of_the_answer(basis: Basis, prose: str, citations: list[Citation], *, empty: bool) -> list[Fault]:
    problems: list[tuple[str, str]] = [("basis", basis.lack)] if basis.lack else []
    if words := refusal(prose):
        problems.append(("basis", f"the model found no basis for an answer, or for a part of it ({words})"))
    if not any(one.kind != "case" for one in citations):
        problems.append(("citations", "the answer cites no provision"))
    elif empty:
        problems.append(("answer", "the answer is only a list of citations"))
    return [Fault(check=check, key=text, text=text) for check, text in problems]


def _of_citation(one: Citation, mendable: bool) -> Fault:
    text = " ".join(one.text.split())
    hint = f" (perhaps {one.suggestion})" if one.suggestion else ""
    return Fault(
        check="citations",
        key=repr((one.act, one.article or text, one.status)),
        text=f"{text} is {one.status.replace('_', ' ')}: {one.reason}{hint}",
        false=one.status in FALSE,
        mendable=mendable,
    )


def _of_quotation(judged: Judged) -> Fault:
    one = judged.quotation
    shown = one.text if len(one.text) <= 80 else f"{one.text[:79]}…"
    return Fault(
        check="quotations",
        key=repr((words_of(one.text), one.source, one.status)),
        text=f'"{shown}" is {one.status}: {one.reason}',
        false=one.status in FALSE,
        mendable=judged.mendable,
    )
