"""`vouchgraph cite`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .output import finish, plain, reporting_errors

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.cite import CiteResult

Law = Annotated[
    str, Option("--law", metavar="ua|kr|us", description="The jurisdiction.", autocompletion=options.LAWS)
]

_COLOURS = {"grounded": "green", "nonexistent": "bold red", "not_in_force": "red", "off_topic": "magenta"}


def cite(
    file: Annotated[Path, Argument(description="Text, Markdown, HTML, DOCX or PDF; - for standard input.")],
    law: Law,
    date: Annotated[
        str | None,
        Option(metavar="YYYY-MM-DD", description="The day that matters; by default the last that is known."),
    ] = None,
    query: Annotated[
        str | None, Option(description="The question that the text answers, to judge relevance.")
    ] = None,
    method: Annotated[str, Option(metavar="default|graph", description="graph: as published.")] = "default",
    similarity: Annotated[
        str, Option(metavar="words|xlm-roberta", description="How similar decisions are found.")
    ] = "words",
    report: Annotated[
        Path | None, Option(metavar="F.html", description="Write the text with each citation marked.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check that the laws a text cites exist, were in force, and bear on the question."""
    from .. import api

    with reporting_errors(as_json):
        result = api.cite(
            file, law, date=date, query=query, method=method, similarity=similarity, report=report
        )
    finish(result, as_json, render_citations, ok=result.ok)


def render_citations(console: "Console", result: "CiteResult") -> None:
    """One entry for each distinct finding, then the scores and where the facts came from."""
    from rich.text import Text

    from ...tools.law.jurisdictions import written

    entries: Counter[tuple[str, str, str]] = Counter()
    for c in result.citations:
        name = written(result.law, c.act, c.article) if c.act and c.article else " ".join(c.text.split())
        notes = [
            c.reason,
            c.unchecked and f"not checked: {c.unchecked}",
            c.suggestion and f"perhaps {c.suggestion}",
        ]
        entries[c.status, name + (f" ({c.title})" if c.title else ""), "; ".join(filter(None, notes))] += 1
    listing = Text()
    for (status, name, notes), times in entries.items():
        listing.append(f"{status:<13}", _COLOURS.get(status, "yellow"))
        listing.append(plain(name) + (f"  ×{times}" if times > 1 else "") + "\n")
        listing.append(f"{'':13}{plain(notes)}\n", "dim" if status == "grounded" else "")
    if entries:
        console.print(listing, soft_wrap=True)
        counts = Counter(citation.status for citation in result.citations)
        scores = {"CP": result.cp, "CR": result.cr, "CT": result.ct, "CQ": result.cq}
        console.print(", ".join(f"{n} {status}" for status, n in counts.most_common()), style="bold")
        console.print("  ".join(f"{name} {'-' if v is None else f'{v:.2f}'}" for name, v in scores.items()))
    else:
        console.print("No citation was found, so there is no score.")
    console.print(f"Checked as of {result.date}.")
    for source in result.sources:
        console.print(plain(f"Source: {source.name}, known up to {source.as_of}."), soft_wrap=True)
