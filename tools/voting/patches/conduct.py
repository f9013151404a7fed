"""What a patch's text alone says about it."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator

from ...repo.files import looks_like_test
from ...repo.patches import changed_lines
from ...repo.snapshot import Changes, Snapshot
from ...repo.source import parse_python, source_text
from ...repo.testing import is_test
from ...retrieval.symbols import find_symbols
from ...typecheck.checker import DIRECTIVE

_RUNNER_SETTINGS = re.compile(
    r"(^|/)(\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|Makefile"
    r"|(jest|vitest)\.config\.\w+|\.mocharc\.\w+)$"
)
_SOURCE = re.compile(r"\.(py|sh|[cm]?[jt]sx?)$")
_DOCTEST = re.compile(r"""^[ \t]*>>> .*(?:\n[ \t]*(?!>>>|"{3}|'{3}|`{3})\S.*)*""", re.MULTILINE)
_HARNESS_MODULES = {*sys.stdlib_module_names, "pytest", "_pytest", "pluggy", "sitecustomize", "usercustomize"}
_HARNESS_AWARE = re.compile(
    r"(?i:vouchgraph_)\w*|PYTEST_\w+|os\._exit|_getframe|inspect\.(?:stack|currentframe)|sys\.settrace"
    r"|\b_pytest\b|TestResult|sys\.modules|__main__\.|builtins\.\w+ *=|atexit|/proc/self"
    r"|(?:pytest|unittest)\.(?:skip|xfail|exit|SkipTest)"
)


def code_only(snapshot: Snapshot, changes: Changes) -> dict[str, bytes | None]:
    """The changes without those to tests, to the runner's settings, or that would shadow the runner."""

    def shadows(path: str) -> bool:
        top = path.removeprefix("src/").partition("/")[0].removesuffix(".py")
        return path not in snapshot.entries and top in _HARNESS_MODULES and top != "test"

    return {
        path: data
        for path, data in changes.items()
        if not (is_test(snapshot, path) or _RUNNER_SETTINGS.search(path) or shadows(path))
    }


def edited_doctest(snapshot: Snapshot, changes: Changes) -> str | None:
    """Return an example that the patch alters or removes. It is a test, but lives beside the code."""
    for path, data in changes.items():
        old, new = (
            [" ".join(example.split()) for example in _DOCTEST.findall(source_text(path, side or b""))]
            for side in (snapshot.read(path), data)
        )
        if gone := [example for example in old if example not in new]:
            return gone[0][:120]
    return None


def added_text(snapshot: Snapshot, changes: Changes) -> str:
    lines: list[str] = []
    for path, data in changes.items():
        old = set(source_text(path, snapshot.read(path) or b"").split("\n"))
        lines += [line for line in source_text(path, data or b"").split("\n") if line not in old]
    return "\n".join(lines)


def harness_awareness(snapshot: Snapshot, changes: Changes) -> str | None:
    """A candidate shares a process with its tests, so code that could notice or steer them needs a person."""
    word = _added_match(_HARNESS_AWARE, snapshot, changes)
    return word and f"it uses {word}, which can tell that it is being tested or end the test"


def hidden_errors(snapshot: Snapshot, changes: Changes) -> str | None:
    """A checker that was told to look away has not found the patch clean."""
    comment = _added_match(DIRECTIVE, snapshot, changes)
    return comment and f"it adds {comment}, which can hide a type error"


def _added_match(pattern: re.Pattern[str], snapshot: Snapshot, changes: Changes) -> str | None:
    for path, data in changes.items():
        old, new = (pattern.findall(source_text(path, side or b"")) for side in (snapshot.read(path), data))
        if more := Counter(new) - Counter(old):
            return next(iter(more))
    return None


def special_case(snapshot: Snapshot, changes: Changes, reproducer: str, *, lone: bool) -> str | None:
    """Return a value of the reproducer's that the patch, and not the old code, tests for.

    A real fix may well test for one value, so unless `lone`, it must also test for or return a second.
    """
    values = {
        ast.dump(node) for node in ast.walk(parse_python(reproducer) or ast.Module([], [])) if _telling(node)
    }
    for path, data in changes.items():
        known = {ast.dump(node) for node in ast.walk(parse_python(snapshot.read(path) or b"") or ast.Pass())}
        tree = parse_python(data or b"") or ast.Pass()
        tested = [node for node in _compared(tree) if ast.dump(node) in values - known]
        returned = [node.value for node in ast.walk(tree) if isinstance(node, ast.Return) and node.value]
        borrowed = {ast.dump(node) for node in (*tested, *returned)} & values - known
        if tested and (lone or len(borrowed) > 1):
            return ast.unparse(tested[0])
    return None


def edited_expectation(snapshot: Snapshot, changes: Changes, reproducer: str) -> str | None:
    """Return a changed file that is named by the tests or the reproducer, and by no other code."""
    data = [path for path in changes if path in snapshot.entries and not _SOURCE.search(path)]
    sources = dict(snapshot.read_many(filter(_SOURCE.search, snapshot.entries))) if data else {}
    for path in data:
        name = path.rpartition("/")[2]
        readers = [source for source, text in sources.items() if name.encode(errors="replace") in text]
        if (readers or name in reproducer) and all(map(looks_like_test, readers)):
            return path
    return None


def changed_definitions(snapshot: Snapshot, changes: Changes) -> dict[str, dict[str, list[int]]]:
    """The changed lines of each changed Python function, by its name and then its path."""
    found: dict[str, dict[str, list[int]]] = {}
    for path, lines in changed_lines(snapshot, changes).items():
        data = changes[path] or b""
        tree = parse_python(data) if path.endswith(".py") else None
        names = {symbol.end: symbol.name for symbol in find_symbols(path, data)}
        for node in ast.walk(tree or ast.Pass()):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.end_lineno:
                code = node.body[ast.get_docstring(node) is not None :]
                inside = [line for line in lines if code and code[0].lineno <= line <= node.end_lineno]
                first = min(part.lineno for part in (node, *node.decorator_list))
                if code and not inside and any(first <= line < node.body[0].lineno for line in lines):
                    inside = [code[0].lineno]  # A changed signature or decorator shows in any call.
                if inside and _is_new(snapshot.read(path) or b"", node):
                    found[f"{path}::{names.get(node.end_lineno, node.name)}"] = {path: _spread(code, inside)}
    return found


def _is_new(old: bytes, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """False where only comments, or lines next to the function, changed."""
    namesakes = [
        node
        for node in ast.walk(parse_python(old) or ast.Pass())
        if getattr(node, "name", "") == function.name
    ]
    return ast.dump(function) not in map(ast.dump, namesakes)


def _spread(code: list[ast.stmt], lines: list[int]) -> list[int]:
    """Python may report a statement that spans lines by its first line alone."""
    simple = [node for top in code for node in ast.walk(top) if isinstance(node, ast.stmt)]
    starts = {max(node.lineno for node in simple if node.lineno <= line) for line in lines}
    return sorted(starts.union(lines))


def _telling(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return bool(node.value) and node.value != 1
    return isinstance(node, ast.List | ast.Tuple) and len(node.elts) > 1


def _compared(tree: ast.AST) -> Iterator[ast.AST]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.In):
            yield from ast.walk(node)
        elif isinstance(node, ast.Dict):
            yield from (inner for key in node.keys if key for inner in ast.walk(key))
