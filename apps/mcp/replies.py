"""Replies that stay small: a result is shortened to fit, and says what is missing and how to read it."""

import bisect
import json
from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel
from pydantic_core import to_json

from ...core.errors import UsageError
from ...core.results.base import Record
from ...core.results.cite import CiteResult
from ...core.results.mcp import Page, Reply, State
from ...core.results.session import SessionResult
from ...core.results.typecheck import UNCHANGED, TypecheckResult
from ...core.results.vote import VoteResult
from ...graphs.background import CANCELLED
from ..api import WORKING_TREE
from .work import vouched_for

# For the whole message, which holds a reply twice: as text, and as structured content.
MAX_BYTES = 8000
CUT = " [cut]"

_ENVELOPE = 300
_SHORTEST = 80
_MOST_ITEMS = 200
# A field gives way when its size over its weight is the largest. The others weigh 1.
_WEIGHTS = {
    "patch": 30,
    "code": 30,
    "answer": 30,
    "reason": 10,
    "evidence": 10,
    "errors": 10,
    "citations": 10,
}


def to_wire(reply: Record) -> CallToolResult:
    text = reply.model_dump_json(exclude_defaults=True)
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=json.loads(text))


def failure(message: str) -> CallToolResult:
    message = message.encode(errors="replace").decode()
    text = message if len(message) <= 1200 else message[:1200] + CUT
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)


def fits(reply: Record) -> bool:
    text = reply.model_dump_json(exclude_defaults=True)
    return len(text.encode()) + len(to_json(text)) + _ENVELOPE <= MAX_BYTES


def finished(job: str | None, result: Record) -> Reply[Any]:
    """The reply to work that has a result."""
    ok, summary = _judged(result)
    status = "finished"
    if isinstance(result, SessionResult) and result.status == "interrupted":
        status = "cancelled" if result.reason == CANCELLED else "interrupted"
    reply = Reply[Any](status=status, id=job, ok=ok, summary=summary, next=_advice(result), result=result)
    if fits(reply):
        return reply
    more = " ".join(filter(None, ["For a field that is cut: read(id, field).", reply.next]))
    shown: Record | None = _worst_first(result)
    while shown := _shrunk(shown):
        reply = reply.model_copy(update={"result": shown, "cut": _cuts(result, shown), "next": more})
        if fits(reply):
            return reply
    return reply.model_copy(update={"result": None, "cut": {"result": "all"}})


def brief(reply: Reply[Any]) -> State:
    advice = "result(id) has it." if reply.status == "finished" else reply.next
    return State(status=reply.status, id=reply.id, ok=reply.ok, summary=reply.summary, next=advice)


def page(result: Record, field: str, offset: int) -> Page:
    """A text is given as it is, and anything else as JSON. Offsets count characters."""
    fields = result.model_dump(mode="json")
    if field not in fields:
        raise UsageError(f"there is no field {field[:80]!r}; there are: {', '.join(fields)}")
    text = value if isinstance(value := fields[field], str) else to_json(value).decode()
    if offset > len(text):
        raise UsageError(f"{field} ends at offset {len(text)}")

    def up_to(end: int) -> Page:
        return Page(text=text[offset:end], total=len(text), next_offset=end if end < len(text) else None)

    ends = range(offset, min(len(text), offset + MAX_BYTES) + 1)
    return up_to(ends[bisect.bisect(ends, False, key=lambda end: not fits(up_to(end))) - 1])


def _judged(result: Record) -> tuple[bool | None, str | None]:
    """`ok` is None where nothing was found because little or nothing was checked."""
    match result:
        case SessionResult():
            return result.verdict == "verified", f"{result.verdict or result.status}: {result.reason[:160]}"
        case VoteResult():
            allies = [name for one in result.clusters if result.winner in one.members for name in one.members]
            own = WORKING_TREE in result.dropped or any(
                WORKING_TREE in one.members for one in result.clusters
            )
            summary = f"{result.verdict}: {result.winner or 'no winner'}"
            if own and WORKING_TREE not in [*allies, result.winner]:
                why = result.dropped.get(WORKING_TREE, "it behaves otherwise")[:160]
                return False, f"{summary}. Your working tree lost: {why}"
            return result.verdict == "verified", summary
        case TypecheckResult():
            summary = f"{'new ' * result.only_new}type errors: {len(result.errors)}"
            if result.notes and not result.errors:
                return None, f"{summary}, but: {result.notes[0][:160]}"
            return not result.errors, summary
        case CiteResult(citations=[]):
            return None, "no citation was found, so nothing was checked"
        case CiteResult():
            counts = Counter(citation.status for citation in result.citations).most_common()
            return result.ok, ", ".join(f"{n} {status}" for status, n in counts)
        case _:
            return None, None


def _advice(result: Record) -> str | None:
    if isinstance(result, TypecheckResult) and UNCHANGED in result.notes:
        return 'For work that is committed, give since, such as "main"; for every error, "all".'
    if not isinstance(result, SessionResult):
        return None
    if result.status == "interrupted":
        return "resume(id) goes on, and repeats no model call."
    if result.status == "waiting":
        return f"Not verified: tell the user why. They decide with `vouchgraph review {result.session}`."
    if result.patch and not result.applied and vouched_for(result):
        return "apply(id) writes the patch."
    return None


def _worst_first(result: Record) -> Record:
    """Lists lose their ends, so what is wrong goes to the front."""
    fine: dict[str, str] = {"citations": "grounded", "quotations": "grounded", "evidence": "passed"}
    update = {
        name: sorted(rows, key=lambda row: row.status == fine[name]) for name, rows in result if name in fine
    }
    return result.model_copy(update=update)


def _shrunk(value: Any) -> Any:
    """Return a smaller value of the same type, or None where there is none."""
    if isinstance(value, str):
        kept = min(len(value) * 7 // 8, MAX_BYTES // 2)
        return value[:kept] + CUT if len(value) > _SHORTEST else None
    if isinstance(value, BaseModel):
        for name, field in sorted(value, key=lambda pair: -_size(pair[1]) / _WEIGHTS.get(pair[0], 1)):
            if (smaller := _shrunk(field)) is not None:
                # A part of a patch would still look like one.
                whole = isinstance(value, SessionResult) and name in ("patch", "code")
                return value.model_copy(update={name: None if whole else smaller})
    elif isinstance(value, list):
        return _fewer(cast(list[Any], value), _shrunk)
    elif isinstance(value, dict):
        pairs = _fewer([*cast(dict[str, Any], value).items()], _shrunk_pair)
        return None if pairs is None else dict(pairs)
    return None


def _shrunk_pair(pair: tuple[str, Any]) -> tuple[str, Any] | None:
    smaller = _shrunk(pair[1])
    return None if smaller is None else (pair[0], smaller)


def _fewer(items: list[Any], shrink: Callable[[Any], Any]) -> list[Any] | None:
    """An item that is long gets shorter. Otherwise the last ones go."""
    if not items:
        return None
    longest = max(range(len(items[:_MOST_ITEMS])), key=lambda at: _size(items[at]))
    long = len(items) <= 10 and _size(items[longest]) > 600
    if long and (smaller := shrink(items[longest])) is not None:
        return [*items[:longest], smaller, *items[longest + 1 :]]
    return items[: min(len(items) * 7 // 8, _MOST_ITEMS)]


def _size(value: Any) -> int:
    return len(to_json(value))


def _cuts(whole: Record, shown: Record) -> dict[str, str]:
    cuts: dict[str, str] = {}
    for (name, full), (_, part) in zip(whole, shown, strict=True):
        if isinstance(full, list | dict) and len(part) < (count := len(cast(list[Any], full))):
            cuts[name] = f"{len(part)} of {count}"
        elif part is not full and _size(part) != _size(full):
            cuts[name] = "left out" if part is None else "shortened"
    return cuts
