"""The pages, as text. Templates escape all that they are given."""

import json
import os
import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import Field, field_validator

from ...core.results.base import Record, Verdict
from ...core.results.session import Job, SessionResult, Status
from ...graphs.store import Session, count_sessions, list_sessions
from ...graphs.trace import Answer, read_trace
from .code import coloured
from .diffs import read_diff
from .drawing import drawing_of
from .marking import pieces_of, provision_of
from .matrix import clusters_of, matrix_of

STATIC = Path(__file__).parent / "static"
PAGE_SIZE = 50

Nav = Literal["sessions", "review"]


class Search(Record):
    """What the list's address asks for."""

    q: str = Field(default="", max_length=500)
    job: Job | None = None
    verdict: Verdict | None = None
    status: Status | None = None
    page: int = Field(default=1, ge=1, le=1_000_000)

    @field_validator("job", "verdict", "status", mode="before")
    @classmethod
    def _any(cls, value: object) -> object:
        return value or None

    def link(self, page: int) -> str:
        return "?" + urlencode(self.model_copy(update={"page": page}).model_dump(exclude_defaults=True))


def render(template: str, **values: Any) -> bytes:
    return _templates().get_template(f"{template}.html").render(values).encode(errors="replace")


def warm_up() -> None:
    """Do once, before the first visit, what would otherwise slow it."""
    for name in _templates().list_templates():
        _templates().get_template(name)
    coloured("pass")


def list_page(base: str, search: Search, nav: Nav) -> bytes:
    status = "waiting" if nav == "review" else search.status
    filters: dict[str, Any] = {
        "search": search.q,
        "job": search.job,
        "verdict": search.verdict,
        "status": status,
    }
    total = count_sessions(**filters)
    pages = max(-(-total // PAGE_SIZE), 1)
    page = min(search.page, pages)
    return render(
        "list",
        base=base,
        nav=nav,
        pool=count_sessions(waiting=True),
        search=search,
        sessions=list_sessions(**filters, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE),
        total=total,
        first=(page - 1) * PAGE_SIZE + 1,
        page=page,
        pages=pages,
    )


def session_values(session: Session) -> dict[str, Any]:
    """What the served page and the exported file have in common."""
    trace = read_trace(session)
    result = trace.result
    clusters = clusters_of(result)
    return {
        "trace": trace,
        "result": result,
        "matrix": matrix_of(result),
        "clusters": clusters,
        "cluster_of": {name: group for group in clusters for name in group.members},
        "variants": _variants(result),
        "dropped": _by_value(result.dropped),
        "drawing": drawing_of(result.job),
    }


def _variants(result: SessionResult) -> list[list[str]]:
    """The candidates, those with the same text together. The winner leads, then one of each other cluster."""
    leaders = [cluster.members[0] for cluster in result.clusters if result.winner not in cluster.members]
    others = [name for cluster in result.clusters for name in cluster.members]
    order = [result.winner, *leaders, *others, *result.candidates]
    return list(_by_value({n: result.candidates[n] for n in order if n in result.candidates}).values())


def _by_value(values: Mapping[str, str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, value in values.items():
        names.setdefault(value, []).append(name)
    return names


def _duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _gist(answer: Answer) -> str:
    """One line for a model call's row."""
    calls = [f"{call.name} {next(iter(call.args.values()), '')}" for call in answer.tool_calls]
    return " ".join((answer.lost or "; ".join(calls) or answer.text)[:400].split())[:160]


@cache
def _templates() -> Environment:
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters: dict[str, Any] = {
        "coloured": coloured,
        "diff": read_diff,
        "duration": _duration,
        "gist": _gist,
        "call_name": partial(re.sub, r"/[0-9a-f]{16}$", ""),
        "pieces": pieces_of,
        "provision": provision_of,
        "thousands": "{:,}".format,
        "folder": os.path.basename,
        "json": partial(json.dumps, ensure_ascii=False),
    }
    pages.filters.update(filters)
    return pages
