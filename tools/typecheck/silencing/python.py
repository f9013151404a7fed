"""The ways around a checker in Python."""

import ast
import builtins
import io
import re
import tokenize
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast

from ...repo.source import parse_python
from .survey import Survey

# Given the module that a `from` names, the source of each of the project's files that it may be.
Lookup = Callable[[str], list[str]]

_ESCAPES = {
    *("Any", "cast", "no_type_check", "no_type_check_decorator", "TYPE_CHECKING", "MYPY", "Incomplete"),
    *("TypeGuard", "TypeIs", "__getattr__", "__getattribute__", "__setattr__", "__dict__", "__import__"),
    *("import_module", "attrgetter", "methodcaller"),
}
_DYNAMIC = {"getattr", "setattr", "eval", "exec", "globals", "locals", "vars"}
_DIRECTIVE = re.compile(
    r"#\s*((?:type|pyright|ty|pyrefly)\s*:\s*ignore(?:\[[^\]]*\])?|(?:mypy|pyright)\s*:.*)"
)
_TYPE_COMMENT = re.compile(r"#\s*type:\s*(?!ignore)(.+)")
_BARE_GENERIC = re.compile(
    r"(?<![\w'])(list|dict|set|frozenset|tuple|deque|defaultdict|(?:Mutable)?(?:Sequence|Mapping|Set)|Collection"
    r"|(?:Async)?(?:Iterable|Iterator|Generator)|Callable|Awaitable|Coroutine)(?![\w\[])"
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def survey_python(text: str, lookup: Lookup) -> Survey | None:
    """Return None where the text does not parse."""
    tree = parse_python(text)
    if tree is None:
        return None
    reader = _Reader(_aliases(tree, lookup, depth=3))
    reader.read(tree)
    reader.read_comments(text)
    return reader.survey


def _aliases(tree: ast.Module, lookup: Lookup, depth: int) -> dict[str, str]:
    """Each name that stands for an escape, here or in the project's module that it comes from."""
    names = {name: name for name in _ESCAPES}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom | ast.Import):
            stems = [alias.name for alias in node.names]
            stems += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
            theirs = {name: name for name in _ESCAPES | _DYNAMIC}
            for source in (source for stem in stems for source in lookup(stem)) if depth else ():
                if re.search(r"\b(Any|cast|no_type_check)\b", source) and (module := parse_python(source)):
                    theirs |= _aliases(module, lookup, 0 if len(source) > 5000 else depth - 1)
            names |= {f".{name}": meaning for name, meaning in theirs.items() if name != meaning}
            for alias in node.names:
                if alias.name == "*":
                    names |= {name: meaning for name, meaning in theirs.items() if name != meaning}
                elif alias.name in theirs:
                    names[alias.asname or alias.name] = theirs[alias.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            meaning = _meaning(node.value, names)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if meaning and isinstance(target, ast.Name):
                    names[target.id] = meaning
    return names


def _meaning(node: ast.AST, names: dict[str, str]) -> str | None:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return names.get(node.id)
    if isinstance(node, ast.Attribute):
        # `column.cast(...)` is some library's method.
        if node.attr == "cast":
            return "cast" if names.get(f"module {ast.unparse(node.value)}") else None
        return node.attr if node.attr in _ESCAPES else names.get(f".{node.attr}")
    return None


class _Reader:
    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        self.survey = Survey()
        self.scopes: dict[int, str] = {}
        self.harmless: set[ast.AST] = set()

    def read(self, tree: ast.Module) -> None:
        for node in ast.walk(tree):
            for alias in node.names if isinstance(node, ast.Import) else []:
                if alias.name in ("typing", "typing_extensions"):
                    self.names[f"module {alias.asname or alias.name}"] = "typing"
        self._read_promises(tree)
        pending: list[tuple[ast.AST, str]] = [(tree, "")]
        while pending:
            node, scope = pending.pop()
            if isinstance(node, _Function | ast.ClassDef):
                scope = f"{scope}.{node.name}".lstrip(".")
                self.survey.definitions.add(scope)
                self.scopes |= dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), scope)
            for what in self._escapes(node):
                self.survey.escapes[scope, what].append("")
            self._count(node, scope)
            children = [*ast.iter_child_nodes(node), *self._declare(node, scope)]
            pending += [(child, scope) for child in reversed(children)]

    def _read_promises(self, tree: ast.Module) -> None:
        """Names that only the checker has: an import under `TYPE_CHECKING`, or a bare declaration."""
        nodes = list(ast.walk(tree))
        types = {part for node in nodes for _, kind in _slots(node) if kind for part in ast.walk(kind)}
        loaded = {node.id for node in nodes if isinstance(node, ast.Name) and node not in types}
        bare = {node.target for node in nodes if isinstance(node, ast.AnnAssign) and not node.value}
        assigned = {
            node.id
            for node in nodes
            if isinstance(node, ast.Name) and node not in bare
            if isinstance(node.ctx, ast.Store)
        }
        fields = {part for node in nodes if isinstance(node, ast.ClassDef) for part in node.body}
        for node in nodes:
            if isinstance(node, ast.If) and _meaning(node.test, self.names) == "TYPE_CHECKING":
                imports = [one for one in node.body if isinstance(one, ast.Import | ast.ImportFrom)]
                if len(imports) == len(node.body) and not node.orelse:
                    self.harmless.add(node.test)
                names = {(a.asname or a.name).partition(".")[0] for one in imports for a in one.names}
                for name in sorted(names & loaded):
                    self.survey.escapes["", f"an import of `{name}` that only the checker sees"].append("")
            elif isinstance(node, ast.AnnAssign) and node.target in bare and node not in fields:
                name = ast.unparse(node.target)
                if name.isidentifier() and name not in assigned:
                    self.survey.escapes["", f"a declaration of `{name}` with no value"].append("")

    def read_comments(self, text: str) -> None:
        code: dict[int, str] = {}
        with suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(io.StringIO(text).readline):
                line = token.start[0]
                if token.type != tokenize.COMMENT:
                    code[line] = code.get(line, "") + token.string.strip()
                    continue
                scope = self.scopes.get(line, "")
                for directive in _DIRECTIVE.findall(token.string):
                    spelled = re.sub(r"([:,])", r"\1 ", re.sub(r"\s", "", directive))
                    self.survey.escapes[scope, f"`# {spelled}`"].append(code.get(line, ""))
                if declared := _TYPE_COMMENT.match(token.string):
                    self.survey.statements[scope] += 1
                    for word in re.findall(r"\w+", declared[1]):
                        if self.names.get(word) == "Any":
                            self.survey.escapes[scope, "`Any`"].append("")
        self.survey.lines.update(filter(None, code.values()))

    def _escapes(self, node: ast.AST) -> Iterator[str]:
        if node not in self.harmless and (meaning := _meaning(node, self.names)):
            yield f"`{meaning}`"
        for _, annotation in _slots(node):
            for name in _BARE_GENERIC.findall(_spelling(annotation)) if annotation else ():
                yield f"`{name}` without its arguments"
        match node:
            case ast.Call(func=ast.Name(id=name)) if name in _DYNAMIC and name not in self.names:
                yield f"`{name}`"
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                if node.name in _ESCAPES:
                    yield f"`{node.name}`"
                if not any(annotation for _, annotation in _slots(node)):
                    yield "a function without annotations"
            case ast.Call(func=ast.Lambda()):
                yield "a lambda that hides a type"
            case ast.Subscript(slice=ast.Tuple(elts=[ast.Constant(value=first), _])) if first is ...:
                yield "`Callable[..., ]`"
            case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test) | ast.Assert(test=test):
                if _is_settled(test) and not (
                    isinstance(node, ast.While) and ast.unparse(test) in ("True", "1")
                ):
                    yield "a condition that makes the checker skip code"
            case _:
                pass
        for block in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
            steps = cast("list[ast.AST]", block) if isinstance(block, list) else []
            if any(
                isinstance(step, ast.Return | ast.Raise | ast.Continue | ast.Break) for step in steps[:-1]
            ):
                yield "unreachable code"
        if isinstance(node, ast.Raise) and "NotImplemented" in ast.unparse(node):
            yield "`raise NotImplementedError`"

    def _count(self, node: ast.AST, scope: str) -> None:
        match node:
            case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant() | ast.Name()):
                pass
            case ast.stmt():
                self.survey.statements[scope] += 1
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                    self.survey.calls[scope][ast.unparse(node.value.func)] += 1
            # Dropping a conversion such as `str(...)` or `.decode()` is an ordinary repair.
            case ast.Call(func=ast.Name(id=name)) if not hasattr(builtins, name) and name not in self.names:
                self.survey.calls[scope][name] += 1
            case ast.Call(func=ast.Attribute(attr=name)) if hasattr("", name) or name == "decode":
                self.survey.conversions[scope] += 1
            case ast.Call(func=ast.Attribute(attr=name)) if name != "cast":
                self.survey.calls[scope][name] += 1
            case _:
                pass

    def _declare(self, node: ast.AST, scope: str) -> Iterator[ast.AST]:
        """Record what `node` declares, and yield the types that it spells as strings."""
        for slot, annotation in _slots(node):
            if annotation or (scope, slot) not in self.survey.annotations:
                self.survey.annotations[scope, slot] = annotation and _spelling(annotation)
            pending = [annotation] if annotation else []
            while pending:
                part = pending.pop()
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    quoted = parse_python(part.value.strip())
                    yield from (
                        (line.value for line in quoted.body if isinstance(line, ast.Expr)) if quoted else ()
                    )
                elif not (isinstance(part, ast.Subscript) and ast.unparse(part.value).endswith("Literal")):
                    pending += [child for child in ast.iter_child_nodes(part) if isinstance(child, ast.expr)]


def _slots(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    if isinstance(node, _Function):
        yield "the result", node.returns
        yield from (
            (f"`{arg.arg}`", arg.annotation)
            for arg in ast.iter_child_nodes(node.args)
            if isinstance(arg, ast.arg)
        )
    elif isinstance(node, ast.AnnAssign):
        yield f"`{ast.unparse(node.target)}`", node.annotation
    elif isinstance(node, ast.Assign):
        yield from ((f"`{ast.unparse(target)}`", None) for target in node.targets)


def _spelling(annotation: ast.expr) -> str:
    """One spelling for `List[int]`, `"list[int]"` and `typing.List[int]`."""
    text = re.sub(r"\b(typing|t|builtins)\.", "", ast.unparse(annotation).strip("'"))
    return re.sub(r"\b(List|Dict|Set|FrozenSet|Tuple|Type)\b", lambda name: name[0].lower(), text)


def _is_settled(test: ast.expr) -> bool:
    """Whether a checker decides the condition without running the code."""
    match test:
        case ast.UnaryOp(operand=operand):
            return _is_settled(operand)
        case ast.BoolOp(values=values):
            return any(map(_is_settled, values))
        case _:
            return isinstance(test, ast.Constant) or ast.unparse(test).startswith(
                ("sys.version_info", "sys.platform")
            )
