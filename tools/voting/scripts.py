"""A task's doctests and `assert` lines that are more than a call and a literal. They run as they stand."""

import ast
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...core.syntax import syntax_tree
from .examples import Comparison, Example, find_arguments, find_examples
from .literals import parse_literal

_MAX_LINES = 40
_MAX_SETUP = 50
_CODE = re.compile(
    r">>>\s|assert\b|with (?:pytest\.|self\.assertR)|self\.assert|import \w|from \S+ import |\w+ ?= |[\w.]+\("
)
_CHECK = re.compile(r">>>\s|assert\b|with |self\.assert")
_LISTED = re.compile(r"^( *)(?:[-*] )?`?(assert\b[^`]*)`?$")
_END_OF_OUTPUT = re.compile(r"""\s*(?:$|>>>|"{3}|'{3}|```)""")
_ABOUT_ORDER = re.compile(r"\b(?:sort|order)", re.IGNORECASE)


@dataclass(frozen=True)
class _Statement:
    """`output` is what a doctest shows after it, and None outside a doctest. `tree` is None for prose."""

    lines: range
    source: str
    tree: ast.Module | None
    output: str | None

    @cached_property
    def names(self) -> set[str]:
        return set(re.findall(r"(?<![\w.])[^\W\d]\w*", self.source))

    @cached_property
    def bound(self) -> set[str]:
        return _bound(self)


def split_scripts(text: str, function: str) -> tuple[list[Example], list[str], str]:
    """Return the checks to run as code, those that cannot be read at all, and the text without either."""
    lines = [_LISTED.sub(r"\1\2", line) for line in text.split("\n")]
    scripts: list[Example] = []
    unread: list[str] = []
    setup: list[_Statement] = []
    ordered = _ABOUT_ORDER.search(text) is not None
    for statement in list(_statements(lines)):
        if not _is_check(statement, function):
            setup += [statement] * (statement.tree is not None)
            continue
        needed = _needed(statement, setup[-_MAX_SETUP:], function)
        if not any(function in one.names for one in [*needed, statement]):
            continue
        written = "\n".join(lines[index] for index in statement.lines)
        plain = find_examples(written, function, task=True)
        if "doctest: +SKIP" in statement.source:
            pass
        elif plain and not _says_more(statement, function, ordered):
            continue
        elif statement.tree is None:
            unread.append(statement.source.partition("\n")[0])
        else:
            scripts.append(_script(statement, needed, function))
        lines[statement.lines.start : statement.lines.stop] = [""] * len(statement.lines)
    return scripts, unread, "\n".join(lines)


def _statements(lines: list[str]) -> Iterator[_Statement]:
    end = 0
    for start, line in enumerate(lines):
        if start < end or not _CODE.match(line.lstrip()):
            continue
        end, output = start + 1, None
        if line.lstrip().startswith(">>>"):
            while end < len(lines) and re.match(r"\s*\.\.\.(?: |$)", lines[end]):
                end += 1
            source, shown = "\n".join(one.lstrip()[4:] for one in lines[start:end]).strip(), end
            while end < len(lines) and not _END_OF_OUTPUT.match(lines[end]):
                end += 1
            output = _unquoted(textwrap.dedent("\n".join(lines[shown:end])))
            source = _unquoted(source)
        else:
            end = _end(lines, start)
            source = _joined(lines[start:end])
        yield _Statement(range(start, end), source, _tree(source), output)


def _end(lines: list[str], start: int) -> int:
    """Return where the statement ends, or the next line if it is no Python."""
    for stop in range(start + 1, min(len(lines), start + _MAX_LINES) + 1):
        if _tree(source := _joined(lines[start:stop])):
            return stop
        unclosed = sum(map(source.count, "([{")) > sum(map(source.count, ")]}"))
        if not (unclosed or source.endswith((":", "\\"))):
            break
    return start + 1


def _joined(lines: list[str]) -> str:
    return _unquoted(textwrap.dedent("\n".join(lines)))


def _unquoted(text: str) -> str:
    """The last line of a docstring may hold its closing quotes."""
    return text.rstrip()[:-3] if text.count('"""') == 1 and text.rstrip().endswith('"""') else text


def _tree(source: str) -> ast.Module | None:
    with suppress(SyntaxError):
        tree = syntax_tree(source)
        return tree if tree.body else None
    return None


def _is_check(statement: _Statement, function: str) -> bool:
    if statement.output or _CHECK.match(statement.source):
        return True
    # A doctest that shows no output expects None, unless the call is there to change a variable.
    match statement.tree.body if statement.tree and statement.output is not None else None:
        case [ast.Expr(value=ast.Call(func=ast.Name(id=name)))]:
            return name == function and bool(find_arguments(statement.source, function))
        case [ast.Expr(value=ast.Compare())]:
            return True
        case _:
            return False


def _needed(statement: _Statement, setup: list[_Statement], function: str) -> list[_Statement]:
    """Return the earlier statements that bind or touch what this one uses."""
    bound = set[str]().union(*(earlier.bound for earlier in setup)) - {function}
    wanted, needed = statement.names & bound, list[_Statement]()
    for earlier in reversed(setup):
        if (earlier.bound or earlier.names) & wanted:
            wanted = (wanted - earlier.bound) | (earlier.names - earlier.bound) & bound
            needed.insert(0, earlier)
    return needed


def _bound(statement: _Statement) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(statement.tree) if statement.tree else ():
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias():
                names.add((node.asname or node.name).partition(".")[0])
            case _:
                pass
    return names


def _says_more(statement: _Statement, function: str, ordered: bool) -> bool:
    """Whether the statement asks for something that comparing one call with one literal would miss."""
    nodes = list(ast.walk(statement.tree)) if statement.tree else []
    calls = sum(isinstance(node, ast.Name) and node.id == function for node in nodes)
    shows_order = ordered and isinstance(_literal(statement.output or ""), dict)
    return calls > 1 or shows_order or any(isinstance(node, ast.BoolOp | ast.Is) for node in nodes)


def _literal(text: str) -> object:
    with suppress(ValueError):
        return parse_literal(text)
    return ...


def _script(statement: _Statement, needed: list[_Statement], function: str) -> Example:
    assert statement.tree is not None
    output, last = statement.output or "", statement.tree.body[-1]
    output = output or "True" * (isinstance(last, ast.Expr) and isinstance(last.value, ast.Compare))
    setup = [one.source for one in needed]
    setup[:0] = _implied("\n".join([*setup, statement.source]))
    value, prints = _literal(output), "print" in statement.names
    comparison: Comparison = "doctest"
    expected, action = "None", f"exec({statement.source!r}, scope)"
    if raised := re.match(r"Traceback.*\n(?:\s.*\n|\.\.\.\n)*(?:\w+\.)*(\w+)", output):
        comparison, expected = "raises", repr(raised[1])
    elif isinstance(last, ast.Expr) and not prints and (not output or value is not ...):
        expected, action = output or "None", f"eval({ast.unparse(last)!r}, scope)"
        if isinstance(value, dict):
            comparison, expected = "equal", repr(list(parse_literal(output).items()))
            action = f"list({action}.items())"
    elif output:
        comparison, expected = "printed", repr(output.replace("<BLANKLINE>", ""))
        action = f"exec(compile({statement.source + chr(10)!r}, '<doctest>', 'single'), scope)"
    script = f"(lambda scope: exec({chr(10).join(setup)!r}, scope) or {action})(dict(globals()))"
    return Example(function, statement.source.partition("\n")[0], expected, comparison, script)


def _implied(source: str) -> list[str]:
    """Return the statements that a quoted test takes for granted."""
    owners = sorted(set(re.findall(r"(?<![\w.])(\w+)\.\w", source)))
    imports = [f"import {name}" for name in owners if name in sys.stdlib_module_names or name == "pytest"]
    return imports + ["self = __import__('unittest').TestCase()"] * ("self" in owners)
