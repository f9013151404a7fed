"""The ways around a checker in TypeScript and JavaScript."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..syntax import parse_typescript
from .survey import Survey

_DIRECTIVE = re.compile(
    r"@ts-(?:ignore|expect-error|nocheck)|@(?:type|param|returns?)\s*\{\s*(?:any|\*|\?)\s*\}"
)
_ESCAPES = {
    "non_null_expression": "a non-null `!`",
    "type_assertion": "a type assertion",
    "ambient_declaration": "a `declare`",
    "function_signature": "an overload signature",
    "type_predicate": "a type predicate",
    "asserts": "a type predicate",
    "index_signature": "an index signature",
}
# These return `any`.
_UNTYPED_CALLS = {
    "eval",
    "JSON.parse",
    "require",
    "Reflect.get",
    "Reflect.set",
    "Reflect.apply",
    "Object",
    "Object.create",
}
_CONVERSIONS = re.compile(
    r"String|Number|Boolean|BigInt|parseInt|parseFloat|.*\.(to[A-Z]\w*|trim|join|split)"
)
_DEFINITIONS = {
    *("function_declaration", "generator_function_declaration", "method_definition", "class_declaration"),
    *("abstract_class_declaration", "interface_declaration", "enum_declaration", "type_alias_declaration"),
}
_FUNCTIONS = {"arrow_function", "function_expression"}
_TYPED = {
    "required_parameter",
    "optional_parameter",
    "variable_declarator",
    "public_field_definition",
    "property_signature",
}
_JUMPS = {"return_statement", "throw_statement", "break_statement", "continue_statement"}


def survey_typescript(path: str, text: str) -> Survey:
    """A part that does not parse is passed over; the checker reports it."""
    root = parse_typescript(path, text.encode())
    survey, lines = Survey(), [re.sub(r"\s", "", line) for line in text.split("\n")]
    survey.lines.update(filter(None, lines))
    loose = set(re.findall(r"\btype\s+(\w+)\s*=\s*any\b", text))
    pending = [(root, "")]
    while pending:
        node, scope = pending.pop()
        if name := _defined(node):
            scope = f"{scope}.{name}".lstrip(".")
            survey.definitions.add(scope)
        if node.type == "comment":
            for directive in _DIRECTIVE.findall(_text(node)):
                below = next(filter(None, lines[node.end_point.row + 1 :]), "")
                survey.escapes[scope, f"`{directive}`"].append(below)
        if node.type == "type_identifier" and _text(node) in loose:
            survey.escapes[scope, "`any`"].append("")
        for what in _escapes(node):
            survey.escapes[scope, what].append("")
        _count(node, scope, survey)
        pending += [(child, scope) for child in reversed(node.named_children)]
    return survey


def _defined(node: Node) -> str:
    holder = node.parent if node.type in _FUNCTIONS else node if node.type in _DEFINITIONS else None
    return _text(holder.child_by_field_name("name")) if holder else ""


def _escapes(node: Node) -> Iterator[str]:
    kinds = [child.type for child in node.children]
    if node.type in _ESCAPES:
        yield _ESCAPES[node.type]
    elif node.type == "predefined_type" and _text(node) == "any":
        yield "`any`"
    elif node.type == "as_expression" and kinds[-1] != "const":
        yield "a type assertion"
    elif node.type in _TYPED and "!" in kinds:
        yield "a definite-assignment `!`"
    elif (
        node.type == "call_expression"
        and (name := _text(node.child_by_field_name("function"))) in _UNTYPED_CALLS
    ):
        yield f"`{name}`, which gives `any`"
    elif node.type == "type_query" and _text(node.named_children[0]) in _UNTYPED_CALLS:
        yield "`any`"
    elif node.type == "if_statement" and _text(node.child_by_field_name("condition")) in (
        "(false)",
        "(true)",
    ):
        yield "a condition that makes the checker skip code"
    elif node.type == "statement_block":
        steps = [
            child.type
            for child in node.named_children
            if child.type not in ("comment", "function_declaration")
        ]
        if _JUMPS.intersection(steps[:-1]):
            yield "unreachable code"


def _count(node: Node, scope: str, survey: Survey) -> None:
    if node.type in _TYPED:
        name = _text(node.child_by_field_name("pattern") or node.child_by_field_name("name"))
        _declare(survey, scope, f"`{name}`", node.child_by_field_name("type"))
    elif _defined(node) and node.child_by_field_name("parameters"):
        _declare(survey, scope, "the result", node.child_by_field_name("return_type"))
    if node.type == "call_expression":
        name = _text(node.child_by_field_name("function"))
        if _CONVERSIONS.fullmatch(name):
            survey.conversions[scope] += "." in name
        elif name not in _UNTYPED_CALLS:
            survey.calls[scope][name.rpartition(".")[2]] += 1
    elif node.type.endswith(("_statement", "_declaration")) and not node.type.startswith(
        ("import", "empty", "export")
    ):
        survey.statements[scope] += 1


def _declare(survey: Survey, scope: str, slot: str, annotation: Node | None) -> None:
    if annotation or (scope, slot) not in survey.annotations:
        survey.annotations[scope, slot] = annotation and _text(annotation).lstrip(": ")


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
