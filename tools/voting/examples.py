"""Calls and their expected results, as tasks and issues quote them."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from .literals import parse_arguments, parse_expression, parse_literal, scan

Comparison = Literal["equal", "set", "sorted", "close", "truth", "raises", "doctest", "printed"]


@dataclass(frozen=True)
class Example:
    """`arguments` and `expected` are source text. Only a task's examples compare other than by `equal`.

    Where `script` is an expression to run instead of the call, `arguments` is the line to show for it.
    """

    function: str
    arguments: str
    expected: str
    comparison: Comparison = "equal"
    script: str = ""

    @property
    def call(self) -> str:
        return self.arguments if self.script else f"{self.function}({self.arguments})"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*(?= ?\()")
_NO_SUBJECT = re.compile(r"set|.*(?:Error|Exception)")
_GAP = r"[ \t`*]*+"
_GIVE = r"(?:return|give|be|equal|yield|produce|output|print|evaluate to|result in)"
_SHOULD = (
    rf"(?:should|must|ought to|(?:is )?(?:expected|supposed) to)\s+(?:(?:still|always|instead)\s+)?{_GIVE}"
)
_OPENING = r"(?:\s+(?:equal )?to)?:?(?:\s|```\w*\n|`|\*\*)*"
_WANTED = _words(
    rf"\b(?:{_SHOULD}|instead of(?: returning| giving| the expected)?|rather than(?: returning)?"
    rf"|(?:expect(?:ed|ing)?|correct(?= (?:answer|result|value|output)))"
    rf"(?: (?:answer|result|value|output|behaviou?r))?(?: is| was| would be| it to {_GIVE})?\**){_OPENING}"
)
_DEMANDED = _words(rf"{_GAP}(?:#{_GAP}|,?\s*(?:it |which )?){_SHOULD}{_OPENING}")
_TO_GIVE = _words(rf"{_GAP}to {_GIVE}{_OPENING}")
_SIGN = re.compile(rf"{_GAP}(?:#\s*)?(?:={{1,3}}>?|-{{1,2}}>|[➞→⇒]|is(?= (?:True|False|None)))\s*`?")
_TOLD = _words(rf"{_GAP}(?:(?:#\s*)?(?:will |would )?(?:{_GIVE}s?|is):?\s+`?|#\s*)")
_NEXT_LINE = re.compile(r"[ \t]*(?:#.*)?\n[ \t]*")
_CONTINUED = _words(
    r"[.\[(]\w|, ?-?\d|:\d|! ?=|(?<=[\"']) ?[\"'](?![\"'])|"
    r"[ \t]*(?:[-+*/%^<>&|]+[ \t]*[\w(\[\"']|(?:or|if|times)\b|!=)"
)
_WORKING = re.compile(r"[-+*/\d \t()]+=[ \t]*")
_OPERAND = re.compile(r"(?:[\w)\]][ \t]*(?:[+*/%<]|(?<= )-|[=!]=)|[ =(]-(?! )|\bnot)[ \t]*$")
_WRAPPED = re.compile(r"\bassert\s+(?:math\.)?(set|sorted|isclose|)\($")
_ASSERTED = re.compile(r"\bassert\s+(not\s+)?$")
_LINE_END = re.compile(r"""[ \t]*(?:#|"{3}|'{3}|\n|$)""")
_COMPLAINT = _words(
    r"\b(?:wrong\w*|incorrect\w*|bug\w*|current\w*|actual\w*|got|get(?:ting)?|but|now|unexpected\w*|broken"
    r"|observed|fail\w*|instead|however|should|expect\w*|error|not|\w+n't|why|problem|issue)\b"
)
_HEADING = _words(
    r"\b(?:(expected|desired|should|want)|actual\w*|current\w*|observed|got|get|but|instead|now)\b"
)
_RAISES = re.compile(
    rf"(?:{_GAP}(?:#\s*|[-=]>\s*)?(?:should |must |will )?raises?\s+(?:an? )?`?"
    r"|[ \t]*\n\s*Traceback .*\n(?:\s*\.\.\.\s*\n)?\s*)(\w+(?:Error|Exception))\b"
)
_INPUT = _words(r"\b(?:input\s*:|for(?=\s+\w+\s*=))\s*")
_PARAMETER = re.compile(r"[\s,]*(?:and\s+)?(?:\w+\s*[=:]\s*)?")
_OUTPUT = _words(r"\s*output\s*:\s*|[^\n]{0,60}?\b(?:output|result) (?:should|will) be\s*")
_ROUGHLY = _words(r".{0,40}\d\.\d+\W{0,3}(?:approx|roughly)")
_REPORTED = _words(r"\b(?:wrong\w*|incorrect\w*|bug\w*|currently|right now|but (?:it )?should|instead of)\b")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_REACH = 300


def find_examples(text: str, function: str | None = None, *, task: bool = False) -> list[Example]:
    """Return the calls with literal arguments for which the text expects a literal result.

    An issue also quotes what goes wrong, so there "f(2) returns 5" expects nothing. With `task`, the text
    specifies `function`, and says only what is right. A call that is given two results is left out.
    """
    calls = list(_calls(text, function))
    found: list[Example] = []
    complains = not task and _COMPLAINT.search(text) is not None
    for index, (name, arguments, start, end) in enumerate(calls):
        before = text[max(0, start - _REACH) : start]
        following = calls[index + 1][2] if index + 1 < len(calls) else len(text)
        if task and (wrapper := _WRAPPED.search(before)):
            found += _wrapped(name, arguments, wrapper[1], text, end)
        elif task and (raised := _RAISES.match(text, end)):
            found.append(Example(name, arguments, repr(raised[1]), "raises"))
        elif task and (asserted := _ASSERTED.search(before)) and _LINE_END.match(text, end):
            found.append(Example(name, arguments, str(not asserted[1]), "truth"))
        elif expected := _expected(text, before, end, following, task, complains):
            found.append(
                Example(name, arguments, expected, _comparison(text, before, end) if task else "equal")
            )
    if task and function:
        found += _tabled(text, function)
    results: dict[str, dict[str, Example]] = {}
    for example in found:
        results.setdefault(example.call, {}).setdefault(repr(parse_literal(example.expected)), example)
    return [example for given in results.values() if len(given) == 1 for example in given.values()]


def find_arguments(text: str, function: str) -> list[str]:
    """Return the argument list of each call of `function` with literals, whatever is said of it."""
    return list(dict.fromkeys(arguments for _, arguments, _, _ in _calls(text, function) if arguments))


def _comparison(text: str, before: str, end: int) -> Comparison:
    if before.rstrip().endswith(">>>") and _NEXT_LINE.match(text, end):
        return "doctest"
    return "close" if _ROUGHLY.match(text, end) else "equal"


def _calls(text: str, function: str | None) -> Iterator[tuple[str, str, int, int]]:
    done = 0
    for name in _NAME.finditer(text):
        wanted = function in (name[0], name[0].rpartition(".")[2]) or (
            function is None and not _NO_SUBJECT.fullmatch(name[0])
        )
        # Prose puts a space before a bracket too, so that is a call only of the function sought.
        opening = name.end() + (function is not None and text[name.end()] == " ")
        if wanted and name.start() >= done and (scanned := scan(text, opening)):
            with suppress(ValueError):
                arguments, done = str(parse_arguments(scanned[0][1:-1])), scanned[1]
                yield function or name[0], arguments, name.start(), done


def _expected(text: str, before: str, end: int, following: int, task: bool, complains: bool) -> str | None:
    line = before.rpartition("\n")[2]
    if _OPERAND.search(line.lstrip(" \t*-")) or (
        text.startswith((")", ".", "["), end) and _chained(text, end)
    ):
        return None
    sign = _SIGN.match(text, end)
    if re.search(r"\bassert\s+$", line):
        return _value(text, sign)
    if re.search(r"\bassertEquals?\(\s*$", before):
        return _value(text, re.compile(r"\s*,\s*").match(text, end))
    if demanded := _DEMANDED.match(text, end) or (
        re.search(r"\b(?:expect(?:ed|s)?|want|like)\W*$", line) and _TO_GIVE.match(text, end)
    ):
        return _value(text, demanded)
    prompted = line.strip() == ">>>"
    rest = text[end : end + _REACH].partition("\n")[0]
    # A task may be a bug report after all.
    if task and not prompted and _REPORTED.search(_QUOTED.sub("", line + rest.partition("#")[0])):
        task, complains = False, True
    if sign and prompted and re.compile(r".*\n\s*False\b").match(text, end):
        return _value(text, sign) if not task else None
    if not task and (wanted := _WANTED.search(text, end, min(following, _past_quote(text, end) + _REACH))):
        return None if _other_call(text, end, wanted) else _value(text, wanted)
    headings = list(_HEADING.finditer(before))
    if complains and not (headings and headings[-1][1] and not _COMPLAINT.search(rest)):
        return None
    if sign:
        return _value(text, sign)
    if prompted and (printed := _NEXT_LINE.match(text, end)):
        return _value(text, printed, whole_line=True)
    return _value(text, _TOLD.match(text, end)) if task or complains else None


def _past_quote(text: str, end: int) -> int:
    """Return where the value that is reported for a call ends, since it may be of any length."""
    opening = re.compile(r"""[(\[{]|(?<!\w)['"]|\d""").search(text, end, end + _REACH)
    scanned = opening and scan(text, opening.start())
    return scanned[1] if scanned else end


def _chained(text: str, end: int) -> bool:
    return re.compile(r"\.\w|\[|\)+\s*(?:[=,]|should|must|returns|\n)").match(text, end) is not None


def _other_call(text: str, start: int, wanted: re.Match[str]) -> bool:
    """Whether another call, and not an exception's, stands between a call and the result that is wanted."""
    names = re.findall(r"\b(\w++)\(", text[start : wanted.start()])
    return any(not _NO_SUBJECT.fullmatch(name) for name in names)


def _value(text: str, lead: re.Match[str] | None, *, whole_line: bool = False) -> str | None:
    """Return the literal after `lead`, unless it is only the start of a longer expression."""
    if lead is None:
        return None
    working = _WORKING.match(text, lead.end())
    scanned = scan(text, (working or lead).end())
    if scanned is None or _CONTINUED.match(text, scanned[1]):
        return None
    if whole_line and not _LINE_END.match(text, scanned[1]):
        return None
    # In "should return 3 items" the number counts the result, and is not the result.
    if scanned[0][-1].isdigit() and re.compile(r" (?!(?:as|is|was|has)\b)[a-z]+s\b").match(text, scanned[1]):
        return None
    try:
        if "Ellipsis" in repr(parse_literal(scanned[0])):
            return None
    except ValueError:
        return None
    return scanned[0] if "\n" not in scanned[0] else ast.unparse(parse_expression(scanned[0]))


def _wrapped(name: str, arguments: str, wrapper: str, text: str, end: int) -> list[Example]:
    if wrapper == "isclose":
        expected = _value(text, re.compile(r"\s*,\s*").match(text, end))
        return [Example(name, arguments, expected, "close")] if expected else []
    expected = _value(text, re.compile(rf"\)\s*==\s*(?:{wrapper or 'set'}\(\s*)?").match(text, end))
    comparison = "set" if wrapper == "set" else "sorted" if wrapper else "equal"
    return [Example(name, arguments, expected, comparison)] if expected else []


def _tabled(text: str, function: str) -> Iterator[Example]:
    """Read "Input: a = 1, b = 2 / Output: 3" and "For a = 1, b = 2 the output should be 3"."""
    end = 0
    for start in _INPUT.finditer(text):
        if start.end() <= end:
            continue
        values: list[str] = []
        end = start.end()
        while not (values and re.compile(r"\s*[Oo]utput").match(text, end)):
            label = _PARAMETER.match(text, end)
            if not label or not (scanned := scan(text, label.end())):
                break
            values.append(scanned[0])
            end = scanned[1]
        if values and (expected := _value(text, _OUTPUT.match(text, end))):
            with suppress(ValueError):
                yield Example(function, str(parse_arguments(", ".join(values))), expected)
