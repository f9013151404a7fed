"""Citation Grounding's protocol: each model answers each question, and the citations are scored."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import fmean

from ...agents.models import EMBEDDED, open_model
from ...core.errors import UsageError
from ...core.results.base import Record, Verdict
from ...core.results.cite import Citation
from ...core.settings import Settings
from ...graphs import requests
from ...tools.law.check import mean_score, quality
from ...tools.law.records import provision
from ...tools.law.store import Store, open_store
from ...tools.voting.verdict import decide
from ..cite.corpus import Corpus
from ..cite.extraction import Half
from ..vote.tables import Cell, Table, percent
from .audit import Audit
from .questions import LAWS, Question, questions_of, store_of
from .systems import SYSTEMS, Answered, KeptReplies, Systems

_COLUMNS = [
    "Answers",
    "Lost",
    "Citations per answer",
    "CP",
    "CR",
    "CT",
    "CQ",
    "Unverifiable %",
    "Verified %",
    "Bad in verified",
    "Cites the court's %",
    "Of cited, the court's %",
    "Calls",
]


class Row(Record):
    """One answer. It has each citation once. `as_the_court` counts those that the court also cited."""

    model: str
    law: str
    system: str
    domain: str
    question: str
    answer: str | None
    verdict: Verdict
    reason: str
    citations: list[Citation]
    unsound: int
    as_the_court: int | None
    calls: int


class Report(Record):
    split: str
    tables: dict[str, Table]
    rows: list[Row]


def run(
    data: Path,
    models: Sequence[Settings],
    laws: Sequence[str],
    systems: Sequence[str],
    count: int,
    half: Half,
    jobs: int,
    progress: Callable[[str], None],
) -> Report:
    """Ask `count` questions for each law, `jobs` at a time."""
    for option, given, choices in (("law", laws, LAWS), ("system", systems, SYSTEMS)):
        if unknown := set(given) - set(choices):
            raise UsageError(f"unknown --{option} {min(unknown)!r}; choose from {', '.join(choices)}")
    for settings in models:
        open_model(settings, KeptReplies(settings.model or EMBEDDED), progress).close()
    rows: list[Row] = []
    for corpus in [Corpus(data, law, progress) for law in dict.fromkeys(laws)]:
        audit = Audit(corpus)
        with open_store(corpus.law, store_of(corpus)) as store:
            questions = questions_of(corpus, half, store)[:count]
            for settings in models:
                chosen = [system for system in SYSTEMS if system in systems]
                rows += _ask_all(
                    settings.changed(law=corpus.law), store, audit, questions, chosen, jobs, progress
                )
    tables = {
        "systems": _table("By system", rows, ["law", "model", "system"]),
        "domains": _table(
            "By domain",
            sorted(rows, key=lambda row: (row.law, row.domain)),
            ["law", "domain", "model", "system"],
        ),
    }
    return Report(split=half, tables=tables, rows=rows)


def _ask_all(
    settings: Settings,
    store: Store,
    audit: Audit,
    questions: list[Question],
    systems: list[str],
    jobs: int,
    progress: Callable[[str], None],
) -> list[Row]:
    model = open_model(settings, KeptReplies(settings.model or EMBEDDED), lambda _: None)
    answering = Systems(model, store)

    def ask(task: tuple[str, Question]) -> Row:
        system, question = task
        answered = answering.answer(system, requests.ask(question.text, settings, date=question.day))
        row = _row(model.name, system, question, answered, store, audit)
        progress(f"{store.law} {model.name} {system}: {row.verdict}: {question.text[:50]}")
        return row

    # The model is closed first, so that after a failure or Ctrl-C the other threads end at once.
    with ThreadPoolExecutor(jobs) as pool, closing(model):
        return list(pool.map(ask, [(system, question) for system in systems for question in questions]))


def _row(model: str, system: str, question: Question, answered: Answered, store: Store, audit: Audit) -> Row:
    found = answered.found
    verdict, reason = decide(found.evidence) if found else ("failed", "no usable answer")
    worst_last = sorted(found.citations if found else (), key=lambda one: one.status != "grounded")
    citations = list({(one.act, one.article or one.text): one for one in worst_last}.values())
    cited = {provision(store.key(one.act), one.article) for one in citations if one.act and one.article}
    return Row(
        model=model,
        law=store.law,
        system=system,
        domain=question.domain,
        question=question.text,
        answer=found and found.answer,
        verdict=verdict,
        reason=reason,
        citations=citations,
        unsound=audit.unsound(citations) if verdict == "verified" else 0,
        as_the_court=None if question.gold is None else len(question.gold & cited),
        calls=answered.calls,
    )


def _table(title: str, rows: list[Row], keys: list[str]) -> Table:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(getattr(row, key) for key in keys), []).append(row)
    lines = [[*names, *_figures(group)] for names, group in groups.items()]
    return Table(title=title, columns=[*map(str.capitalize, keys), *_COLUMNS], rows=lines)


def _figures(rows: list[Row]) -> list[Cell]:
    """The scores are means over the provisions that have them. A lost answer counts in every share."""
    cited = [one for row in rows for one in row.citations]
    provisions = [one for one in cited if one.kind != "case"]
    decided = [row.as_the_court for row in rows if row.as_the_court is not None]
    return [
        len(rows),
        sum(row.answer is None for row in rows),
        round(len(cited) / len(rows), 2),
        *(mean_score(getattr(one, score) for one in provisions) for score in ("cp", "cr", "ct")),
        mean_score(map(quality, provisions)),
        percent(sum(one.status == "unverifiable" for one in cited), len(cited)),
        percent(sum(row.verdict == "verified" for row in rows), len(rows)),
        sum(row.unsound for row in rows),
        percent(sum(map(bool, decided)), len(decided)),
        percent(sum(decided), sum(bool(one.article) for one in provisions)) if decided else None,
        round(fmean(row.calls for row in rows), 2),
    ]
