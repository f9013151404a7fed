"""Code without what only a type checker reads. Two sources that erase to the same thing run alike."""

import ast
import re

from ...typecheck.silencing.typescript import parse_typescript

_TYPING = ("typing", "typing_extensions", "collections.abc", "__future__")
_INERT = {
    f"{module}{name}"
    for module in ("", "typing.", "dataclasses.", "abc.")
    for name in ("dataclass", "NamedTuple", "TypedDict", "Protocol", "Generic", "ABC", "Exception", "object")
}
_TYPE_ONLY = (
    *("type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation", "comment"),
    *("interface_declaration", "type_alias_declaration", "implements_clause", "function_signature"),
)


def without_types(tree: ast.Module) -> ast.Module:
    """Also gives each imported name a statement of its own, so that one more is an addition."""
    sources = [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return _Eraser(validating=any(name.endswith(".dataclasses") for name in sources)).visit(tree)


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


class _Eraser(ast.NodeTransformer):
    """`validating`: the module's `dataclass` is another library's, such as pydantic's."""

    def __init__(self, *, validating: bool) -> None:
        self._validating = validating

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        # A decorator may read the annotations, as web frameworks and validators do.
        if any(
            ast.unparse(one) not in ("property", "staticmethod", "classmethod") for one in node.decorator_list
        ):
            signature = [ast.dump(part) for part in (node.args, node.returns) if part]
            node.body = [ast.copy_location(ast.Expr(ast.Constant(str(signature))), node.body[0]), *node.body]
        node.returns = None
        return self.generic_visit(node)

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """An annotation in a class can make a field, and a base class or a decorator may validate by it."""
        makers = {re.split(r"[(\[]", ast.unparse(one))[0] for one in (*node.bases, *node.decorator_list)}
        reads = self._validating or bool(node.keywords) or not makers <= _INERT
        fields: list[ast.stmt] = []
        for one in node.body:
            if isinstance(one, ast.AnnAssign) and (makers or node.keywords):
                matters = reads or re.search(r"ClassVar|InitVar|KW_ONLY", ast.unparse(one.annotation))
                kept = [one.target, one.annotation] if matters else [one.target]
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
