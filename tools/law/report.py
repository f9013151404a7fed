"""A page that shows a text with each citation marked in place."""

from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...core.results.cite import Citation, CiteResult

_WORST_FIRST = ("nonexistent", "not_in_force", "off_topic", "unverifiable", "grounded")
_LANGUAGES = {"ua": "uk", "kr": "ko", "us": "en"}

Numbered = list[tuple[int, Citation]]


def render_report(name: str, text: str, result: CiteResult) -> str:
    """Return one self-contained HTML page, with no script. All text in it is escaped."""
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    counts = Counter(citation.status for citation in result.citations)
    return pages.get_template("report.html.jinja").render(
        name=name,
        result=result,
        language=_LANGUAGES[result.law],
        counts=[(status, counts[status]) for status in _WORST_FIRST if status in counts],
        pieces=_pieces(text, result.citations),
    )


def _pieces(text: str, citations: list[Citation]) -> list[tuple[str, Numbered]]:
    """Cut the text at its citations. Those that share a place, as in a range, come together, worst first."""
    pieces: list[tuple[str, Numbered]] = []
    reached = 0
    for count, citation in sorted(enumerate(citations, 1), key=lambda pair: pair[1].start):
        if citation.start >= reached:
            pieces += [(text[reached : citation.start], []), (text[citation.start : citation.end], [])]
            reached = citation.end
        pieces[-1][1].append((count, citation))
        pieces[-1][1].sort(key=lambda pair: _WORST_FIRST.index(pair[1].status))
    return [*pieces, (text[reached:], [])]
