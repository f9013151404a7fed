"""An answer, cut where its citations and quotations begin and end."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...core.results.cite import Citation, Provision, Quotation


class Piece(NamedTuple):
    """`citation` is the number, from 1, of the worst one here. `ending` are those that end with the piece."""

    text: str
    citation: int | None
    quotation: Quotation | None
    ending: list[int]


def pieces_of(text: str, citations: Sequence[Citation], quotations: Sequence[Quotation]) -> list[Piece]:
    spans = [*citations, *quotations]
    cuts = sorted({0, len(text), *(one.start for one in spans), *(one.end for one in spans)})
    pieces: list[Piece] = []
    for start, end in pairwise(cuts):
        here = {n: one for n, one in enumerate(citations, 1) if one.start <= start < one.end}
        # A range of articles is several citations in one place, and a good one must not hide a bad one.
        worst = min(here, key=lambda n: here[n].status == "grounded", default=None)
        quoted = next((one for one in quotations if one.start <= start < one.end), None)
        pieces.append(Piece(text[start:end], worst, quoted, [n for n in here if here[n].end == end]))
    return pieces


def provision_of(citation: Citation, provisions: Sequence[Provision]) -> Provision | None:
    return next(
        (one for one in provisions if (one.act, one.article) == (citation.act, citation.article)), None
    )
