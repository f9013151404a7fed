"""Reading a batch file: JSON Lines or one JSON list, gzipped or not."""

import difflib
import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from pydantic import AliasChoices, ConfigDict, Field, ValidationError

from ...core.errors import UsageError
from ...core.inputs import MAX_BYTES
from ...core.results.base import Record
from ...core.results.batch import BatchItem

MAX_FILE_BYTES = 512 * 2**20
MAX_ITEMS = 100_000

_TEXTS = ("issue", "question", "task")


class Item(Record):
    """All that is read of a row. A SWE-bench row's answer, tests and hints are not."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    id: str | None = Field(default=None, validation_alias=AliasChoices("instance_id", "id"))
    issue: str | None = Field(default=None, validation_alias=AliasChoices("problem_statement", "issue"))
    repo: str | None = None
    base_commit: str | None = Field(default=None, pattern="^[0-9a-fA-F]{7,64}$")
    repro: str | None = None
    test: str | None = None
    setup: str | None = None
    python: str | None = None
    question: str | None = None
    law: str | None = None
    date: str | None = None
    task: str | None = None
    function: str | None = None


_FIELDS = [*Item.model_fields, "instance_id", "problem_statement"]


def read_items(path: Path) -> tuple[dict[int, Item], list[BatchItem]]:
    """Return the items by their line, or their place in a list, and the rows that are no item."""
    items: dict[int, Item] = {}
    refused: list[BatchItem] = []
    lines: dict[str, int] = {}
    for line, row in _rows(_text(path)):
        if len(items) + len(refused) == MAX_ITEMS:
            raise UsageError(f"{path} has more than the limit of {MAX_ITEMS:,} items; split it")
        name = str(line)
        try:
            item = _item(row)
            name = item.id or name
            if lines.setdefault(name, line) != line:
                raise ValueError(f"line {lines[name]} has the same id")
            items[line] = item
        except ValueError as error:
            refused.append(BatchItem(id=_name(row) or name, line=line, status="refused", reason=str(error)))
    if not items:
        cause = f"line {refused[0].line}: {refused[0].reason}" if refused else "it is empty"
        raise UsageError(f"{path} holds no item (one JSON object a line); {cause}")
    return items, refused


def _text(path: Path) -> str:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB; split it")
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path} is not UTF-8 (at byte {error.start}); save it as UTF-8 JSON Lines"
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _rows(text: str) -> Iterator[tuple[int, object]]:
    whole = _parsed(text)
    if not isinstance(whole, Exception):
        yield from enumerate(cast(list[object], whole) if isinstance(whole, list) else [whole], 1)
        return
    # Line by line, a list with a fault in it would lose every item but the last.
    if text.lstrip().startswith("[") and getattr(whole, "msg", "") != "Extra data":
        raise UsageError(f"the batch's list is not JSON: {whole}")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip(" \t\n\ufeff\x1a"):
            yield number, _parsed(line.strip("\ufeff\x1a"))


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return error


def _item(row: object) -> Item:
    if isinstance(row, Exception):
        where = f"{row.msg} (column {row.colno})" if isinstance(row, json.JSONDecodeError) else row
        raise ValueError(f"not JSON: {where}")
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    # Other fields are the user's own, but one that is nearly ours would silently give way to a default.
    for name in cast(dict[str, Any], row):
        if (meant := _meant(name)) and meant not in row:
            raise ValueError(f"{name!r} is not a field; did you mean {meant!r}?")
    given = {name: _clean(value) for name, value in cast(dict[str, Any], row).items() if name in _FIELDS}
    try:
        item = Item.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        cause = "not a commit's hash" if first["type"] == "string_pattern_mismatch" else first["msg"]
        raise ValueError(f"{first['loc'][0]}: {cause}") from error
    texts = [text for name in _TEXTS if (text := getattr(item, name))]
    if len(texts) != 1:
        raise ValueError("it needs exactly one of issue (or problem_statement), question and task")
    if len(texts[0].encode()) > MAX_BYTES:
        raise ValueError(f"its text is larger than the limit of {MAX_BYTES // 2**20} MB")
    if item.task and not item.function:
        raise ValueError("a task needs the name of its function")
    return item


@lru_cache
def _meant(name: str) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), _FIELDS, 1, 0.88)), None)


def _clean(value: object) -> object:
    if not isinstance(value, str):
        return value
    return value.encode(errors="replace").decode().replace("\r\n", "\n").strip() or None


def _name(row: object) -> str | None:
    fields = cast(dict[str, Any], row) if isinstance(row, dict) else {}
    name = _clean(fields.get("instance_id") or fields.get("id"))
    return str(name) if isinstance(name, str | int) else None
