"""JSON with comments and trailing commas: reading it, and setting one value so that all else stays."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

# A string or comment that is left open is skipped to the end, so that the search does not start again in it.
_STRING = r'"(?:[^"\\]++|\\.?)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])", re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_decoder = json.JSONDecoder()


def loads(text: str) -> Any:
    """Raises `json.JSONDecodeError`, whose line and column are those of `text`."""
    return json.loads(_blank(_TRAILING_COMMAS, _blank(_COMMENTS, text)))


def is_empty(text: str) -> bool:
    return not _blank(_COMMENTS, text).strip()


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """Return `text`, an object that `loads` reads, with `value` at `path`. Objects on the way are made."""
    commas = _blank(_COMMENTS, text)
    bare = _blank(_TRAILING_COMMAS, commas)
    step = found[1] if (found := re.match(r'\s*\{\s*\n([ \t]+)"', bare)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    start, end = bare.index("{"), bare.rindex("}") + 1

    def written(depth: int) -> str:
        nested = value
        for key in reversed(path[depth + 1 :]):
            nested = {key: nested}
        lines = json.dumps(nested, indent=step, ensure_ascii=False)
        return lines.replace("\n", newline + step * (depth + 1))

    for depth, key in enumerate(path):
        members = {name: span for name, *span in _members(bare, start)}
        if key not in members:
            member = f"{newline}{step * (depth + 1)}{json.dumps(key)}: {written(depth)}"
            last = len(commas[: end - 1].rstrip())
            comma = "" if commas[last - 1] in "{," else ","
            # After the last member's comment too, so that it stays with that member.
            at = len(text[: end - 1].rstrip())
            close = text[at : end - 1] if "\n" in text[at : end - 1] else newline + step * depth
            return text[:last] + comma + text[last:at] + member + close + text[end - 1 :]
        start, end = members[key]
        if depth == len(path) - 1 or bare[start] != "{":
            return text[:start] + written(depth) + text[end:]
    raise ValueError("the path is empty")


def _members(bare: str, start: int) -> Iterator[tuple[str, int, int]]:
    """Each name in the object that opens at `start`, and where its value starts and ends."""
    at = start + 1
    while bare[at := _skip(bare, at)] != "}":
        name, at = _decoder.raw_decode(bare, at)
        begins = _skip(bare, at)
        _, at = _decoder.raw_decode(bare, begins)
        yield name, begins, at


def _skip(bare: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(bare, at)) else at


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text)
