"""Seeds type faults into working Python and TypeScript. The same seed gives the same faults."""

import ast
import itertools
import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ...tools.repo.files import looks_like_test
from ...tools.repo.snapshot import Snapshot
from ...tools.repo.source import parse_python
from ...tools.typecheck.checker import TYPESCRIPT
from ...tools.typecheck.syntax import parse_typescript

_PYTHON_TYPES = {b"int": b"str", b"str": b"int", b"bool": b"str", b"float": b"str", b"bytes": b"str"}
_TYPESCRIPT_TYPES = {b"number": b"string", b"string": b"number", b"boolean": b"string"}

# The kind of fault, the bytes that it replaces, and what it puts there.
_Site = tuple[str, int, int, bytes]


@dataclass(frozen=True)
class Fault:
    """Bytes `start` to `end` of the file become `text`. Undoing that is one right repair."""

    path: str
    kind: str
    start: int
    end: int
    text: bytes


def faults(snapshot: Snapshot, seed: int, paths: Collection[str] | None = None) -> Iterator[Fault]:
    """Yield faults outside the tests, each kind in turn. A checker need not notice every one."""
    chosen = sorted(paths or (path for path in snapshot.entries if not looks_like_test(path)))
    by_kind: dict[str, list[Fault]] = {}
    for path, data in snapshot.read_many(path for path in chosen if path.endswith((".py", *TYPESCRIPT))):
        for site in _python_sites(data) if path.endswith(".py") else _typescript_sites(path, data):
            by_kind.setdefault(site[0], []).append(Fault(path, *site))
    generator = random.Random(seed)
    shuffled = [generator.sample(by_kind[kind], len(by_kind[kind])) for kind in sorted(by_kind)]
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*shuffled)))


def with_faults(snapshot: Snapshot, seeded: Iterable[Fault]) -> dict[str, bytes]:
    """The files with these faults in them. Of two that overlap, the one that starts later is kept."""
    files: dict[str, bytes] = {}
    untouched: dict[str, int] = {}
    for fault in sorted(seeded, key=lambda fault: -fault.start):
        data = files.get(fault.path) or snapshot.read(fault.path) or b""
        if fault.end <= untouched.get(fault.path, len(data)):
            files[fault.path] = data[: fault.start] + fault.text + data[fault.end :]
            untouched[fault.path] = fault.start
    return files


def _python_sites(data: bytes) -> Iterator[_Site]:
    tree = parse_python(data) if not data.startswith(b"\xef\xbb\xbf") else None
    starts = [0, *itertools.accumulate(map(len, data.splitlines(keepends=True)))]

    def span(node: ast.expr) -> tuple[int, int]:
        end_line, end_column = node.end_lineno or 1, node.end_col_offset or 0
        return starts[node.lineno - 1] + node.col_offset, starts[end_line - 1] + end_column

    def text(node: ast.expr) -> bytes:
        return data[slice(*span(node))]

    functions = (
        [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.returns]
        if tree
        else []
    )
    # Positions inside an f-string are not reliable before Python 3.12.
    quoted = {
        part
        for top in functions
        for node in ast.walk(top)
        if isinstance(node, ast.JoinedStr)
        for part in ast.walk(node)
    }
    for node in dict.fromkeys(
        node for function in functions for node in ast.walk(function) if node not in quoted
    ):
        match node:
            case ast.Return(value=ast.Name() | ast.Call() | ast.Attribute() as value):
                yield "result", *span(value), b"[%s]" % text(value)
            case ast.AnnAssign(
                value=ast.Name() | ast.Call() | ast.Constant() | ast.List() | ast.Dict() as value
            ):
                yield "assignment", *span(value), b"(%s,)" % text(value)
            case ast.arg(annotation=ast.Name() as declared) if text(declared) in _PYTHON_TYPES:
                yield "signature", *span(declared), _PYTHON_TYPES[text(declared)]
                yield "optional", *span(declared), b'"%s | None"' % text(declared)
            case ast.Call(args=[ast.Name() as first, ast.Name() as second]):
                yield "swap", span(first)[0], span(second)[1], b"%s, %s" % (text(second), text(first))
            case ast.Call(args=[ast.Name() | ast.Attribute() as only]):
                yield "argument", *span(only), b"[%s]" % text(only)
            case ast.Attribute(ctx=ast.Load()) if len(node.attr) > 4:
                yield "attribute", span(node)[1] - 1, span(node)[1], b""
            case _:
                pass


def _typescript_sites(path: str, data: bytes) -> Iterator[_Site]:
    pending = [parse_typescript(path, data)]
    while pending:
        node = pending.pop()
        parts = node.named_children
        pending += parts
        texts = [part.text or b"" for part in parts]
        spans = [part.byte_range for part in parts]
        match node.type, [part.type for part in parts]:
            case "return_statement", [
                "identifier" | "call_expression" | "member_expression" | "new_expression"
            ]:
                yield "result", *spans[0], b"[%s]" % texts[0]
            case "variable_declarator", [_, "type_annotation", _]:
                yield "assignment", *spans[2], b"[%s]" % texts[2]
            case "type_annotation", ["predefined_type"] if texts[0] in _TYPESCRIPT_TYPES:
                yield "signature", *spans[0], _TYPESCRIPT_TYPES[texts[0]]
                yield "optional", *spans[0], b"%s | undefined" % texts[0]
            case "arguments", ["identifier", "identifier"]:
                yield "swap", spans[0][0], spans[1][1], b"%s, %s" % (texts[1], texts[0])
            case "arguments", ["identifier" | "member_expression"]:
                yield "argument", *spans[0], b"[%s]" % texts[0]
            case "member_expression", [_, "property_identifier"] if len(texts[1]) > 4:
                yield "attribute", spans[1][1] - 1, spans[1][1], b""
            case _:
                pass
