"""Python literals in text. Nothing here evaluates code."""

import ast
import re
from dataclasses import dataclass
from typing import Any, cast

from ...core.syntax import syntax_tree

MAX_LENGTH = 20_000

_STRING = r"""[rbu]{0,2}(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_NUMBER = r"[-+]?(?:0[xob][0-9a-f_]+|(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?j?)(?!\w)"
_ATOM = re.compile(rf"{_STRING}|{_NUMBER}|(?:true|false|none)\b|set\(\)", re.IGNORECASE)
_INNER = re.compile(rf"(?:\s|[,:+-]|\.\.\.|[a-z_]\w*\s*=(?!=))+|{_ATOM.pattern}|[][(){{}}]", re.IGNORECASE)
_PROMPT = re.compile(r"\n[^\S\n]*\.\.\.")


@dataclass(frozen=True)
class Arguments:
    """One call's arguments: values by position, the last of which have `names`."""

    values: tuple[Any, ...]
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        labels = [""] * (len(self.values) - len(self.names)) + [f"{name}=" for name in self.names]
        return ", ".join(label + source(value) for label, value in zip(labels, self.values, strict=True))


def source(value: Any) -> str:
    """Return the literal for a value: its repr, with sets in a fixed order and infinity as a number."""
    kind = cast(Any, type(value))
    if kind is dict:
        return "{" + ", ".join(f"{source(key)}: {source(item)}" for key, item in value.items()) + "}"
    if kind is set and value:
        return "{" + ", ".join(sorted(map(source, value))) + "}"
    if kind is list:
        return "[" + ", ".join(map(source, value)) + "]"
    if kind is tuple:
        return "(" + ", ".join(map(source, value)) + "," * (len(value) == 1) + ")"
    text = repr(value)
    if kind is complex and not value.real and text.startswith(("-", "(-")):
        # Python prints -2j as (-0-2j) and 0-2j as -2j, and reads each back as the other.
        text = f"(0{value.imag!r}j)" if text[0] == "-" else f"{value.imag!r}j"
    return text.replace("inf", "1e999") if kind in (float, complex) else text


def parse_expression(text: str) -> ast.expr:
    """Raises `ValueError` unless the text is one expression."""
    try:
        match syntax_tree(text.strip()).body:
            case [ast.Expr(value=node)]:
                return node
            case _:
                raise ValueError("not one expression")
    except SyntaxError as error:
        raise ValueError(error.msg) from error


def parse_literal(text: str | ast.expr) -> Any:
    """Raises `ValueError` unless the text is a literal."""
    try:
        return ast.literal_eval(parse_expression(text) if isinstance(text, str) else text)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError("not a Python literal") from error


def parse_arguments(text: str) -> Arguments:
    """Raises `ValueError` unless the text is an argument list of literals."""
    match parse_expression(f"f({text}\n)"):
        case ast.Call(func=ast.Name(), args=values, keywords=keywords) if all(word.arg for word in keywords):
            nodes = [*values, *(word.value for word in keywords)]
            return Arguments(tuple(map(parse_literal, nodes)), tuple(word.arg or "" for word in keywords))
        case _:
            raise ValueError("not an argument list")


def scan(text: str, start: int) -> tuple[str, int] | None:
    """Return the atom or bracketed run of atoms at `start`, and its end. `true` is read as `True`."""
    parts: list[str] = []
    depth, end = 0, start
    while match := (_INNER if depth or text.startswith(("(", "[", "{"), end) else _ATOM).match(text, end):
        token, end = match[0], match.end()
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        # Text from a web page has no-break spaces, which Python takes only inside a string.
        token = token if token.endswith(("'", '"')) else token.replace("\xa0", " ")
        parts.append(token.capitalize() if token.lower() in ("true", "false", "none") else token)
        if not depth:
            return _PROMPT.sub("\n", "".join(parts)), end
        if end - start > MAX_LENGTH or depth > 50:
            break
    return None
