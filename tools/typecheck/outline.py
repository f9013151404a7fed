"""What a Python module shows to others: its top-level statements, less the bodies that stay private."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from ..repo.source import parse_python

# What a checker learns from a function's body: `declared` only the attributes that annotated methods set,
# `attributes` those that any method sets, and `results` also what a function returns.
Inference = Literal["declared", "attributes", "results"]

# Stands for every name of a module.
EVERYTHING = "*"
# Bound by a statement that can make the rest of its module unreachable.
FLOW = "!"

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_TYPE_COMMENT = re.compile(r"#\s*(?:type:(?!\s*ignore)|mypy:|pyright:).*|^#\s*type:\s*ignore", re.MULTILINE)


class Statement(NamedTuple):
    """The type of each name in `binds` depends on `text` and on the types of the `words` in it."""

    binds: frozenset[str]
    text: str
    words: frozenset[str]


def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


@lru_cache(maxsize=1024)
def outline(text: str, inference: Inference) -> tuple[Statement, ...]:
    """Errs towards saying too much: a module that does not parse is one statement that binds everything."""
    tree = parse_python(text)
    try:
        if tree is not None:
            comments = "\n".join(_TYPE_COMMENT.findall(text))
            inference = "attributes" if comments and inference == "declared" else inference
            statements = [part for node in tree.body for part in _parts(node, inference)]
            return (*statements, Statement(frozenset([EVERYTHING]), comments, words(comments)))
    except RecursionError:
        pass
    return (Statement(frozenset([EVERYTHING]), text, words(text)),)


def _parts(node: ast.stmt, inference: Inference) -> list[Statement]:
    """Names that are imported together do not depend on each other."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [_statement(node, inference)]
    source = f"{'.' * node.level}{node.module or ''}" if isinstance(node, ast.ImportFrom) else ""
    return [
        Statement(frozenset(_bound(alias)), f"{source} {alias.name} {alias.asname}", words(alias.name))
        for alias in node.names
    ]


def _statement(node: ast.stmt, inference: Inference) -> Statement:
    binds = set(_bound(node))
    text = ast.unparse(_Sealer(inference).visit(node))
    for listed in re.findall(r"(?m)^ +global (.+)", text):
        binds |= words(listed)
    if "__getattr__" in binds:
        binds.add(EVERYTHING)
    if "__all__" in binds:
        # Entries that are added or dropped change what is exported; `reach` compares them.
        binds.update([] if re.fullmatch(r"__all__ \+?= [\[(][\w', ]*[\])]", text) else [EVERYTHING])
    return Statement(frozenset(binds), text, words(text))


def _bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
            return
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Name(ctx=ast.Store() | ast.Del()):
            yield node.id
        # `items.append(1)` and `table[key] = 1` complete the type of an empty container.
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))):
            yield name
        case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
            yield name
        case ast.Assert() | ast.Raise() | ast.Expr(value=ast.Call(func=ast.Name())):
            yield FLOW
        case _:
            pass
    for child in ast.iter_child_nodes(node):
        yield from _bound(child)


class _Sealer(ast.NodeTransformer):
    """Replaces each function body with the little that other modules can learn from it."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_FunctionDef(self, node: _Function) -> ast.AST:
        inside = list(_statements(node.body))
        parameters = [arg for arg in ast.iter_child_nodes(node.args) if isinstance(arg, ast.arg)]
        own = [arg.arg for arg in parameters[:1]]
        attributes = {
            inner.attr
            for step in inside
            for target in _targets(step)
            for inner in ast.walk(target)
            if isinstance(inner, ast.Attribute)
            and isinstance(inner.ctx, ast.Store)
            and isinstance(inner.value, ast.Name)
            and inner.value.id in own
        }
        annotated = node.returns or any(arg.annotation for arg in parameters)
        annotated = annotated or any(isinstance(inner, ast.AnnAssign) for inner in inside)
        if (
            any(isinstance(inner, ast.Global) for inner in inside)
            or (attributes and (annotated or self.inference != "declared"))
            or (self.inference == "results" and not node.returns and node.name != "__init__")
            # An empty body makes a protocol's method abstract.
            or all(isinstance(step, ast.Pass | ast.Raise) or _is_constant(step) for step in node.body)
        ):
            _forget_declared_values(node, inside)
            return self.generic_visit(node)
        # `yield` changes what a call of an async function gives; in others the annotation already says it.
        generator = isinstance(node, ast.AsyncFunctionDef) and any(
            isinstance(inner, ast.Yield) for inner in ast.walk(node)
        )
        node.body = [ast.Expr(ast.Constant(f"{sorted(attributes)} {generator}"))]
        return node


def _forget_declared_values(function: _Function, inside: Sequence[ast.AST]) -> None:
    """After `self.x: T = value`, the value matters only where the same function reads `self.x` again."""
    declarations = [
        (step, step.target.attr)
        for step in inside
        if isinstance(step, ast.AnnAssign) and isinstance(step.target, ast.Attribute) and step.value
    ]
    parts = list(ast.walk(function)) if declarations else []
    mentions = Counter(part.attr for part in parts if isinstance(part, ast.Attribute))
    for step, name in declarations:
        if mentions[name] == 1 and not re.search(r"Final|:=|yield", ast.unparse(step)):
            step.value = ast.Constant(...)


def _statements(block: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every statement in the block, at any depth. Most of a syntax tree is expressions, which are skipped."""
    for step in block:
        yield step
        for name in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(step, name, ()))


def _targets(step: ast.AST) -> Sequence[ast.AST]:
    match step:
        case ast.Assign():
            return step.targets
        case ast.AnnAssign() | ast.AugAssign() | ast.For() | ast.AsyncFor():
            return [step.target]
        case ast.With() | ast.AsyncWith():
            return step.items
        case _:
            return []


def _is_constant(step: ast.stmt) -> bool:
    return isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant)
