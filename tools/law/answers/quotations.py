"""Checking each quotation against the provision that the answer gives for it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....core.results.cite import Citation, Quotation
from ..jurisdictions import fold
from .marks import Quoted, find_quoted
from .prose import BLANK, Prose, blanked
from .texts import Article
from .verbatim import denies, keeps_sense, stands_in, words_of

# Up to this many words in marks may be a term rather than a quotation.
TERM = 3

_LISTED = re.compile(r"[\s,;·]*(?:and|or|та|і|й|및|또는|와|과)?\s*")
_ATTACHED = re.compile(r"[\s.*_]*(?:[(\[—–-]\s*)?(?:[Ss]ee |див\. )?[*_]*")
_CLOSED = re.compile(r"[*_ ]*(?:참조)?(?:[)\].;\n]|\Z)")
_BRACKETED = re.compile(r"[*_ ]*(?:참조)?[)\]]")
_NAMING = re.compile(
    r"(?:\(이하|이른바|소위|далі(?: [—–-])?|так зван\w+"
    r"|ТОВ|ПП|П?р?АТ|застосун\w+|портал\w*|hereinafter|called(?: an?)?),? ?\Z"
)


class Cited(NamedTuple):
    citation: Citation
    article: Article | None


class Judged(NamedTuple):
    """`mendable`: the fault is the answer's, and not a gap in the store."""

    quotation: Quotation
    mendable: bool


@dataclass
class _Group:
    """Citations in one list. Words that are given to the list may stand in any of them."""

    start: int
    end: int
    members: list[Cited]


def check_quotations(
    answer: str, cited: Sequence[Cited], question: str, is_act: Callable[[str], bool]
) -> list[Judged]:
    citations = [one.citation for one in cited]
    quotes = [_without_source(quote, citations) for quote in find_quoted(answer)]
    quotes = [quote for quote in quotes if not _is_name(answer, quote, citations, is_act)]
    outside = [c for c in cited if not any(q.start < c.citation.start < q.end for q in quotes)]
    groups = _groups(answer, outside)
    prose = Prose(answer, [(one.start, one.end) for one in (*quotes, *citations)])
    judged: list[Judged] = []
    denying = {span for span in prose.sentences() if denies(words_of(prose.text[slice(*span)]))}
    floor = 0
    for quote in quotes:
        near, attached = _sources(prose, quote, groups, floor)
        floor = attached.end if attached else quote.end
        denied = prose.sentence(quote.start) in denying
        judged.append(_judge(quote, near, groups, question, denied=denied))
    return judged


def _without_source(quote: Quoted, citations: list[Citation]) -> Quoted:
    """A block may begin or end with the name of its source."""
    if not quote.block:
        return quote
    inside = [
        (c.start - quote.start, c.end - quote.start) for c in citations if quote.start <= c.start < quote.end
    ]
    rest = blanked(quote.words, inside)
    heading = re.match(rf"[\W_]*{BLANK}(?:\([^()]*\))?", rest)
    credit = re.search(rf"[(\[—–\n-][\s*_]*{BLANK}[\W_]*\Z", rest)
    start, end = heading.end() if heading else 0, credit.start() if credit else len(rest)
    return Quoted(quote.start + start, quote.start + max(start, end), quote.words[start:end], block=True)


def _is_name(answer: str, quote: Quoted, citations: list[Citation], is_act: Callable[[str], bool]) -> bool:
    """Marks also set off the names of acts, whole citations, and terms that are introduced as such."""
    if is_act(quote.words) or (
        _NAMING.search(answer, max(0, quote.start - 20), quote.start) and len(words_of(quote.words)) <= TERM
    ):
        return True
    for one in citations:
        if one.start <= quote.start and quote.end <= one.end:
            return (
                one.status != "grounded"
                or one.start == quote.start
                or fold(quote.words) in fold(one.act or "")
            )
    rest = quote.words
    for one in citations:
        rest = rest.replace(one.text, "") if quote.start <= one.start < quote.end else rest
    return not words_of(rest)


def _groups(answer: str, cited: list[Cited]) -> list[_Group]:
    groups: list[_Group] = []
    for one in cited:
        start, end = one.citation.start, one.citation.end
        if groups and (
            start < groups[-1].end or _LISTED.fullmatch(answer[groups[-1].end : start].replace("\n", "."))
        ):
            groups[-1].members.append(one)
            groups[-1].end = max(end, groups[-1].end)
        else:
            groups.append(_Group(start, end, [one]))
    return groups


def _sources(
    prose: Prose, quote: Quoted, groups: list[_Group], floor: int
) -> tuple[list[_Group], _Group | None]:
    """Return every citation that a reader could take for the source, and the one attached behind, if any.

    `floor` is where the last quotation ended, with its own source.
    """
    text, (first, last) = prose.text, prose.sentence(quote.start)
    following = next((group for group in groups if group.start >= quote.end), None)
    attached = (
        following
        if following
        and _ATTACHED.fullmatch(text, quote.end, following.start)
        and _CLOSED.match(text, following.end)
        else None
    )
    sentence = [group for group in groups if first <= group.start < last]
    leading = [g for g in sentence if floor <= g.start <= quote.start and not _BRACKETED.match(text, g.end)]
    # Where sources are given in brackets, each is for the words before it.
    bracketed = [group for group in sentence if _BRACKETED.match(text, group.end)]
    if bracketed and bracketed[-1].start >= quote.end:
        sentence = [group for group in sentence if group.start >= quote.end or group not in bracketed]
    return [*leading, *([attached] if attached else [])] or sentence, attached


def _judge(quote: Quoted, near: list[_Group], groups: list[_Group], question: str, *, denied: bool) -> Judged:
    """`denied`: the quotation's sentence has a negation of its own."""

    def judged(status: str, reason: str, source: str | None = None, *, mendable: bool = False) -> Judged:
        place = {"text": " ".join(quote.words.split()), "start": quote.start, "end": quote.end}
        fields = place | {"status": status, "reason": reason, "source": source}
        return Judged(Quotation.model_validate(fields), mendable)

    term = len(words_of(quote.words)) <= TERM
    if term and not near and stands_in(quote.words, question):
        return judged("grounded", "these are the question's own words")
    earlier = [group for group in groups if group.start < quote.start]
    sources = near or earlier[-1:] or groups[:1]
    if not sources:
        return judged("unverifiable", "the answer gives no source for it", mendable=True)
    holders = [_holder(quote, group) for group in sources]
    if (found := holders[0]) and all(holders):
        name, caveat = found.provision.name, found.provision.caveat
        if not any(keeps_sense(quote.words, text, denied=denied) for text in _texts(found)):
            return judged(
                "unverifiable", f"it stands in {name}, but leaves out a negation", name, mendable=True
            )
        if found.amended:
            return judged("unverifiable", f"it stands in {name}, but {caveat}", name)
        return judged("grounded", f"it stands in {name}" + (f" ({caveat})" if caveat else ""), name)
    lacking = [
        one for group, holder in zip(sources, holders, strict=True) if not holder for one in group.members
    ]
    source = ", ".join(dict.fromkeys(a.provision.name if a else c.text for c, a in lacking))
    other = next(filter(None, (_holder(quote, group) for group in groups)), None)
    missing = f"it is not found in {source}" + (f", but in {other.provision.name}" if other else "")
    if any(holders) or not near:
        return judged("unverifiable", f"its source is unclear: {missing}", source, mendable=True)
    if gap := next(filter(None, map(_gap, lacking)), None):
        return judged("unverifiable", f"{missing}; {gap}", source)
    return judged("unverifiable" if term else "misquoted", missing, source, mendable=True)


def _holder(quote: Quoted, group: _Group) -> Article | None:
    for _, article in group.members:
        if article and any(stands_in(quote.words, text) for text in _texts(article)):
            return article
    return None


def _texts(article: Article) -> list[str]:
    return [text for text in (article.provision.text, article.provision.title) if text]


def _gap(cited: Cited) -> str | None:
    """Why the store cannot say that words are not in what is cited."""
    if cited.article:
        return cited.article.provision.caveat
    return (
        "what a decision says is not checked"
        if cited.citation.kind == "case"
        else "the store has no text of it"
    )
