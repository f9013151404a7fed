"""What a task says about the function that it asks for."""

import ast
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from keyword import iskeyword

from ...core.errors import UsageError
from ...core.syntax import syntax_tree
from .examples import Example, find_arguments, find_examples
from .scripts import split_scripts

MAX_CHARACTERS = 200_000
MAX_EXAMPLES = 200
MAX_CLAIMED_INPUTS = 60

_RAISED = re.compile(r"\b(?:[Rr]aise[sd]?|[Tt]hrows?|Traceback)\b[^;]{0,80}?\b([A-Z]\w*Error)\b")


@dataclass(frozen=True)
class Task:
    """`seeds` are the argument lists that the text shows, with or without a result.

    `unread` are checks that are neither Python nor a call with its result.
    `claims` are tests that may be wrong, such as a model's, each with the number of times that it was made.
    """

    function: str
    text: str = ""
    examples: tuple[Example, ...] = ()
    seeds: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    claims: tuple[tuple[Example, int], ...] = ()

    @cached_property
    def errors(self) -> frozenset[str]:
        """The exceptions that the task asks for. A stub's `NotImplementedError` is none."""
        return frozenset(_RAISED.findall(self.text)) - {"NotImplementedError"}


def read_task(text: str, function: str) -> Task:
    """Read a task given as prose or as a Python stub."""
    if not function.isidentifier() or iskeyword(function):
        raise UsageError(f"--function takes the name of a top-level function, not {function!r}")
    _check_length(text, "the task")
    shown = _with_docstrings_unescaped(text)
    scripts, unread, rest = split_scripts(shown, function)
    plain = find_examples(rest, function, task=True)
    examples = [*plain, *scripts]
    if len(examples) > MAX_EXAMPLES:
        raise UsageError(f"the task has {len(examples)} examples; the limit is {MAX_EXAMPLES}")
    seeds = [example.arguments for example in plain] + find_arguments(shown, function)
    if not seeds and (stub := definition(text, function)):
        seeds = _misnamed(ast.get_docstring(stub) or "", text)
    return Task(function, text, tuple(examples), tuple(dict.fromkeys(seeds))[:MAX_EXAMPLES], tuple(unread))


def read_claims(tests: str, function: str) -> tuple[tuple[Example, int], ...]:
    """Count what each `assert` claims, on the inputs that are tested most. They may contradict each other."""
    _check_length(tests, "the file of claims")
    made = Counter[Example]()
    for text, count in Counter(re.split(r"(?m)^[ \t]*(?=assert\b)", tests)).items():
        made.update(dict.fromkeys(find_examples(text, function, task=True), count))
    tested = Counter(example.arguments for example in made.elements())
    kept = dict(tested.most_common(MAX_CLAIMED_INPUTS))
    return tuple((example, count) for example, count in made.items() if example.arguments in kept)


def _check_length(text: str, what: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"{what} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")


def definition(program: str, function: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """Return the last top-level `def` of that name, where the text is Python and has one."""
    with suppress(SyntaxError):
        for node in reversed(syntax_tree(program).body):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == function:
                return node
    return None


def _misnamed(docstring: str, text: str) -> list[str]:
    """Examples under another name may be of this function: good enough as inputs, but not as checks."""
    return [
        one.arguments for one in find_examples(docstring, task=True) if f"def {one.function}(" not in text
    ]


def _segment(lines: list[bytes], node: ast.stmt) -> str:
    """`ast.get_source_segment` would split the whole text again for each node."""
    *before, last = lines[node.lineno - 1 : node.end_lineno]
    return (b"".join(before) + last[: node.end_col_offset])[node.col_offset :].decode(errors="replace")


def _with_docstrings_unescaped(text: str) -> str:
    """A doctest spells a backslash twice in a docstring that is not raw."""
    shown, lines = text, text.encode(errors="replace").splitlines(keepends=True)
    with suppress(SyntaxError):
        for node in ast.walk(syntax_tree(text)) if "\\\\" in text else ():
            if isinstance(node, ast.FunctionDef | ast.Module) and (
                docstring := ast.get_docstring(node, False)
            ):
                written = _segment(lines, node.body[0])
                if "\\\\" in written:
                    shown = shown.replace(written, docstring + "\n")
    return shown
