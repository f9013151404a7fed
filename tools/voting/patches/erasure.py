"""Code without what only a type checker reads. Two sources that erase to the same thing run alike."""

import ast
import re

from ...typecheck.syntax import parse_typescript

_TYPING = ("typing", "typing_extensions", "collections.abc", "__future__")
# Bases, decorators and callers that are known to read no annotation.
_INERT = re.compile(
    r"((typing|dataclasses|abc|functools|contextlib)\.)?(dataclass|NamedTuple|TypedDict|Protocol|Generic|ABC"
    r"|Exception|object|(cached_)?property|\w+\.setter|(static|class|abstract)method|(lru_)?cache|wraps|final"
    r"|override|(async)?contextmanager|map|filter|sorted|min|max|reduce|isinstance|issubclass|super|\w+\.sort)"
    r"([(\[].*)?"
)
_TYPE_ONLY = (
    *("type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation", "comment"),
    *("interface_declaration", "type_alias_declaration", "implements_clause", "function_signature"),
)


def without_types(tree: ast.Module) -> ast.Module:
    """Also gives each imported name a statement of its own, so that one more is an addition."""
    return _Eraser(tree).visit(tree)


def runtime_tokens(path: str, data: bytes) -> list[bytes] | None:
    """The tokens of a TypeScript file that are left once it is compiled. None for any other file."""
    root = parse_typescript(path, data) if path.endswith((".ts", ".tsx", ".mts", ".cts")) else None
    if root is None or root.has_error:
        return None
    tokens: list[bytes] = []
    pending = [root]
    while pending:
        node = pending.pop()
        kinds = [child.type for child in node.children]
        declares = node.type in ("export_statement", "import_statement") and kinds[1] in ("type", *_TYPE_ONLY)
        if node.type in _TYPE_ONLY or declares:
            continue
        # The compiler can hand the types of what is decorated to the decorator.
        decorated = "decorator" in kinds
        if not kinds or decorated or node.type in ("string", "template_string"):
            tokens.append(node.text or b"")
        else:
            optional = node.type == "optional_parameter"
            pending += [child for child in reversed(node.children) if not (optional and child.type == "?")]
    return tokens


def _are_inert(makers: list[ast.expr]) -> bool:
    return all(_INERT.fullmatch(ast.unparse(one)) for one in makers)


class _Eraser(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        # The module's `dataclass` is another library's, such as pydantic's.
        self._validating = any(
            isinstance(node, ast.ImportFrom) and ".dataclasses" in (node.module or "") for node in nodes
        )
        self._handed_over = {
            argument.id if isinstance(argument, ast.Name) else argument.attr
            for node in nodes
            if isinstance(node, ast.Call) and not _are_inert([node.func])
            for argument in (*node.args, *(keyword.value for keyword in node.keywords))
            if isinstance(argument, ast.Name | ast.Attribute)
        }

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.AST]:
        """Web frameworks and validators read annotations. No call shows that, so they are kept outside."""
        kept: list[ast.AST] = []
        if node.name in self._handed_over or not _are_inert(node.decorator_list):
            signature = [ast.dump(part) for part in (node.args, node.returns) if part]
            kept.append(ast.copy_location(ast.Expr(ast.Constant(str(signature))), node))
        node.returns = None
        return [*kept, self.generic_visit(node)]

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> list[ast.AST]:
        return self.visit_FunctionDef(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """An annotation in a class can make a field, and a base class or a decorator may validate by it."""
        makers = [*node.bases, *node.decorator_list]
        reads = self._validating or node.keywords or node.name in self._handed_over or not _are_inert(makers)
        fields: list[ast.stmt] = []
        for one in node.body:
            if isinstance(one, ast.AnnAssign) and (makers or node.keywords):
                matters = reads or re.search(r"ClassVar|InitVar|KW_ONLY", ast.unparse(one.annotation))
                kept: list[ast.expr] = [one.target, one.annotation] if matters else [one.target]
                fields.append(ast.copy_location(ast.Expr(ast.Tuple(kept)), one))
        self.generic_visit(node)
        node.body = [*fields, *node.body]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], node.value), node)

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.orelse if ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING") else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        names = [] if node.module in _TYPING else node.names
        return [ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node) for name in names]
