"""JSON Lines, plain or gzipped: a row is a provision, an act or a decision. docs/law.md has the fields."""

import codecs
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from ....core.results.cite import Refusal
from ..jurisdictions import fold, written
from ..records import Act, Card, Decision, History, Life
from . import courtlistener, edrsr, korea
from .numbering import DELAYED, REWORDED, numbering_from
from .origin import MALFORMED, Found, Origin, cause, day_of, required_day
from .sizes import lines

Row = dict[str, Any]

_DAY = timedelta(days=1)
_SCRIPT = {"ua": "[а-яіїєґ]", "kr": "[가-힣]", "us": r"u\.?s\.?c"}
_UNDATED = date.max


def read(path: Path, origin: Origin) -> Iterator[Found]:
    provisions: list[tuple[Row, Life]] = []
    cards: list[tuple[date, Act]] = []
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
        for count, line in enumerate(lines(stream.readline, path), 1):
            if count == 1:
                _check_form(line)
            try:
                if not line.strip():
                    continue
                row: Row = json.loads(line)
                if "act" in row or "article" in row:
                    _check_jurisdiction(_text(row, "act"), origin.law)
                    if "article" in row or not row.keys() & {"adopted", "names", "versions"}:
                        provisions.append((row, _life(row, path.name, origin.law, _UNDATED)))
                    else:
                        cards.append(_card(row, path.name, origin))
                elif "id" in row:
                    yield decision(row, origin.law)
                else:
                    raise ValueError("neither a provision (act, article) nor a decision (id, date)")
            except MALFORMED as error:
                yield Refusal(where=f"{path}:{count}", reason=cause(error))
    yield from _histories([row for row, _ in provisions], path.name, origin)
    # Where two acts had one name in turn, the first says how far back the name is known.
    first: dict[str, Act] = {}
    for _, act in sorted(cards, key=lambda card: card[0]):
        earliest = first.setdefault(act.key, act)
        yield Card(act._replace(numbering_from=earliest.numbering_from, begins=earliest.begins))


def _check_form(first: bytes) -> None:
    """Either fault would otherwise refuse each line apart, for a reason that does not name it."""
    if b"\0" in first[:4]:
        raise ValueError("it is UTF-16 or binary; save it as UTF-8")
    if first.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"["):
        raise ValueError("it is a JSON list; write one object on each line")


def decision(row: Row, law: str) -> Decision:
    text = _optional(row, "text")
    summary = "\n".join(filter(None, (_optional(row, "issues"), _optional(row, "summary"))))
    if not (text or summary or row.get("gold") or row.get("gold_raw") or row.get("case_no")):
        raise ValueError("a decision needs text, gold, gold_raw or case_no")
    own_numbers = {"ua": edrsr.case_numbers, "us": courtlistener.reporter_citations}.get(law)
    numbers = own_numbers(text) if own_numbers and text else []
    if case_no := _optional(row, "case_no"):
        numbers += korea.case_numbers(case_no) if law == "kr" else [case_no]
    gold: list[Row] | None = row.get("gold")
    return Decision(
        id=_text(row, "id"),
        date=required_day(row.get("date"), "date"),
        court=_optional(row, "court"),
        name=_optional(row, "case_name"),
        numbers=numbers,
        summary=summary or None,
        text=text,
        references=_optional(row, "gold_raw"),
        cites=[(_text(cite, "act"), _text(cite, "article")) for cite in gold] if gold else None,
    )


def _histories(rows: list[Row], source: str, origin: Origin) -> Iterator[History]:
    if not rows:
        return
    as_of = origin.as_of or _currency(rows, origin)
    acts: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        acts[fold(_text(row, "act"))].append(row)
    for key, group in acts.items():
        lives = [_life(row, source, origin.law, as_of) for row in group]
        snapshot = all(str(row.get("basis")).startswith("snapshot") for row in group)
        seen = [day for row in group if (day := day_of(row.get("first_edition_seen")))]
        act = Act(
            key,
            _text(group[0], "act"),
            as_of,
            source,
            act_id=max(lives, key=lambda life: life.ended or date.max).act_id,
            complete=True,
            numbering_from=numbering_from(key),
            listed_from=as_of if snapshot else min(seen, default=None),
        )
        yield History(act, lives)


def _currency(rows: list[Row], origin: Origin) -> date:
    """The last day that the rows vouch for. Days of effect may lie ahead, so they count only if alone."""
    days = [day for row in rows if (day := _text_day(row))]
    days += [day for row in rows if (day := day_of(row.get("from_promulgated")))]
    if not days:
        days = [day for row in rows for name in ("valid_from", "valid_to") if (day := day_of(row.get(name)))]
        days += [origin.held_as_of] if origin.held_as_of else []
    return max((day for day in days if day <= date.today()), default=date.today())


def _text_day(row: Row) -> date | None:
    stated = f"{row.get('text_as_of')}-01"[:10]
    return date.fromisoformat(stated) if re.fullmatch(r"\d{4}-[01]\d-[0-3]\d", stated) else None


def _life(row: Row, source: str, law: str, as_of: date) -> Life:
    key, article = fold(_text(row, "act")), _text(row, "article").replace("–", "-")
    if not re.fullmatch(r"[0-9][\w.-]{0,30}", article):
        raise ValueError(f"{article!r} is not an article's number")
    start, end = day_of(row.get("valid_from")), day_of(row.get("valid_to"))
    end = end and DELAYED.get((key, article, end), end)
    inserted, absent_on = day_of(row.get("inserted_by_law_dated")), day_of(row.get("valid_from_after"))
    seen, last_seen = day_of(row.get("first_edition_seen")), day_of(row.get("valid_to_after"))
    promulgated = day_of(row.get("from_promulgated"))
    status = _optional(row, "status") or "in_force"
    not_before = since = start
    if start is None:
        not_before = inserted or (absent_on and absent_on + _DAY)
        # Early editions were sometimes published with later insertions already in them.
        since = seen and max(seen, inserted + timedelta(days=366) if inserted else seen)
        if key in REWORDED and article.isdigit():
            since = REWORDED[key]
    until, ended = end, end
    if end is None and status != "in_force":
        until, ended = last_seen and last_seen + _DAY, as_of
    if row.get("dates_suspect"):
        not_before = (
            min((day for day in (start, inserted, promulgated) if day), default=None) if start else None
        )
        ended = ended and max(ended, as_of)
    elif start and end and end < start:
        raise ValueError(f"valid_to {end} is before valid_from {start}")
    moved: list[str] | None = row.get("moved_to")
    text = _optional(row, "text")
    return Life(
        key,
        article,
        as_of,
        source,
        not_before,
        since or (None if ended and ended <= as_of else as_of),
        until,
        ended,
        act_id=_optional(row, "act_id"),
        article_to=_optional(row, "article_to"),
        fate=None if ended is None else "repealed" if status == "in_force" else status.replace("_", " "),
        moved_to=written(law, *moved) if moved else None,
        caveat="the Constitutional Court ruled against some of it"
        if row.get("has_unconstitutionality_note")
        else None,
        title=_optional(row, "title"),
        text=f"{text}…" if text and row.get("text_truncated") else text,
        text_as_of=_text_day(row),
    )


def _card(row: Row, source: str, origin: Origin) -> tuple[date, Act]:
    name = _text(row, "act")
    begins, known_from = day_of(row.get("valid_from") or row.get("adopted")), None
    if versions := row.get("versions"):
        first = min(versions, key=lambda version: version["promulgated"] or "")
        if first["kind"] == "제정":
            begins = day_of(first["promulgated"])
        else:
            known_from = day_of(first["effective"])
    act = Act(
        fold(name),
        name,
        origin.as_of or origin.held_as_of or date.today(),
        source,
        act_id=_optional(row, "act_id"),
        former_names=tuple(_text(entry, "name") for entry in row.get("names") or ()),
        numbering_from=known_from,
        begins=begins,
        ends=day_of(row.get("valid_to")),
    )
    return begins or known_from or date.min, act


def _check_jurisdiction(act: str, law: str) -> None:
    found = [other for other, script in _SCRIPT.items() if re.search(script, act.lower())]
    if found and law not in found:
        raise ValueError(f"{act} belongs under --law {found[0]}")


def _text(row: Row, name: str) -> str:
    if (value := _optional(row, name)) is None:
        raise KeyError(name)
    return value


def _optional(row: Row, name: str) -> str | None:
    value = row.get(name)
    if value is not None and type(value) not in (str, int):
        raise TypeError(f"{name} is not text")
    return None if value is None else str(value).strip() or None
