"""The classes and functions that a source file defines."""

import re
from collections.abc import Callable
from functools import cache, partial
from posixpath import splitext
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language


class Symbol(NamedTuple):
    """A definition under its qualified name. Lines are 1-based and inclusive, and include decorators."""

    name: str
    start: int
    end: int


def find_symbols(path: str, source: bytes) -> list[Symbol]:
    """Return the definitions in file order, each before those nested in it. Broken code is read too."""
    reader = _READERS.get(splitext(path)[1].lower())
    return reader(source.removeprefix(b"\xef\xbb\xbf")) if reader else []


_LITERAL = re.compile(
    rb'''"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|'''
    rb"""'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n]++|\\.)*+'|#[^\n]*+""",
    re.DOTALL,
)
_HEAD = re.compile(rb"\n([ \t]*+)(?:@|(?:async[ \t]+def|def|class)[ \t]+([\w\x80-\xff]+))")


def _python(source: bytes) -> list[Symbol]:
    """Follows indentation: several times as quick as a parser, and good for any version of Python."""
    code = b"\n" + _LITERAL.sub(_blank, source.replace(b"\r\n", b"\n")).replace(b"\\\n", b"(\n)")
    symbols: list[Symbol] = []
    enclosing: list[Symbol] = []
    line, seen, decorated = 0, 0, 0
    for head in _HEAD.finditer(code):
        start = head.start() + 1
        # Inside brackets, a leading @ multiplies matrices.
        if head[2] is None and (decorated or _depth(code[seen:start]) > 0):
            continue
        line += code.count(b"\n", seen, start)
        seen = start
        if head[2] is None:
            decorated = line
            continue
        while enclosing and enclosing[-1].end < line:
            enclosing.pop()
        name = head[2].decode(errors="replace")
        last = line + code[start : _block_end(code, start, len(head[1]))].rstrip().count(b"\n")
        symbols.append(Symbol(f"{enclosing[-1].name}.{name}" if enclosing else name, decorated or line, last))
        enclosing.append(symbols[-1])
        decorated = 0
    return symbols


def _blank(literal: re.Match[bytes]) -> bytes:
    text = literal[0]
    return b"" if text[0] == 35 else b"(" + b"\n" * text.count(b"\n") + b")" if b"\n" in text else b"0"


_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_AS_PARENTHESES = bytes.maketrans(b"[]{}", b"()()")


def _depth(code: bytes) -> int:
    brackets = code.translate(_AS_PARENTHESES, _NOT_BRACKETS)
    return 2 * brackets.count(b"(") - len(brackets)


@cache
def _dedent(indent: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n[ \t]{0,%d}+(?=[^\s)\]}])((?:def|class) )?" % indent)


def _block_end(code: bytes, start: int, indent: int) -> int:
    depth = 0
    for line in _dedent(indent).finditer(code, start):
        depth += _depth(code[start : line.start()])
        start = line.start()
        if depth <= 0 or line[1]:
            return start
    return len(code)


_DEFINITIONS = frozenset(
    {
        *("function_declaration", "generator_function_declaration", "method_definition", "internal_module"),
        *("class_declaration", "abstract_class_declaration", "interface_declaration", "enum_declaration"),
        "type_alias_declaration",
    }
)
_VALUES = frozenset({"arrow_function", "function_expression", "generator_function", "class"})
# A function or class that is bound to a name: the fields that hold the name and the value.
_BINDINGS = {
    "variable_declarator": ("name", "value"),
    "public_field_definition": ("name", "value"),
    "field_definition": ("property", "value"),
    "assignment_expression": ("left", "right"),
    "pair": ("key", "value"),
}
_HOLDER = re.compile(r"^(?:module\.exports|exports|this)\.|prototype\.|[\"']")


@cache
def _grammar(name: str) -> "Language":
    import tree_sitter_javascript
    import tree_sitter_typescript
    from tree_sitter import Language

    grammars = {
        "javascript": tree_sitter_javascript.language,
        "typescript": tree_sitter_typescript.language_typescript,
        "tsx": tree_sitter_typescript.language_tsx,
    }
    return Language(grammars[name]())


def _script(grammar: str, source: bytes) -> list[Symbol]:
    from tree_sitter import Parser

    symbols: list[Symbol] = []
    pending = [(Parser(_grammar(grammar)).parse(source).root_node, "")]
    while pending:
        node, scope = pending.pop()
        kind, label = node.type, None
        if kind in _DEFINITIONS:
            label = node.child_by_field_name("name")
        elif kind in _BINDINGS:
            target, value = map(node.child_by_field_name, _BINDINGS[kind])
            if value is not None and value.type in _VALUES:
                label = target
        if label is not None and label.text and len(label.text) < 200 and len(scope) < 400:
            name = scope + _HOLDER.sub("", label.text.decode(errors="replace"))
            first = node.parent if node.parent and node.parent.type == "export_statement" else node
            while first.prev_named_sibling and first.prev_named_sibling.type == "decorator":
                first = first.prev_named_sibling
            symbols.append(Symbol(name, first.start_point[0] + 1, node.end_point[0] + 1))
            scope = f"{name}."
        pending.extend((child, scope) for child in reversed(node.named_children) if child.named_child_count)
    return symbols


_DECLARATION = re.compile(
    rb"\n([ \t]*+)(?:(?:(?:pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async"
    rb"|export|unsafe|const|sealed|open|data|override|partial|local|suspend) )*+"
    rb"(?:func|fn|fun|defp?|cp?def|function|sub|class|struct|interface|trait|enum|type|module|object|record"
    rb"|defmodule|impl(?:<[^>\n]*>)?(?: [\w:<>']+ for)?) (?:\(\w+ \*?(\w+)[^)\n]*\) |self\.|class )?"
    rb"(\w+)(?= *(?:[({<:\[=]|\r?\n|(?:struct|interface|extends|implements|do|where|func)\b))"
    # The C family has no keyword: types, a name, parameters and an opening brace.
    rb"|(?!(?:if|else|for|while|switch|return|new|catch|match|case|go|defer|try|using)\b)"
    rb"(?:[\w<>\[\],.*&?]++ [*&]*+){1,6}(?:(\w+)::)?(\w+)\([^;{}()]{0,600}+\)[\w ,.]{0,80}+\s{0,40}+\{)"
)


def _declared(source: bytes) -> list[Symbol]:
    """Reads other languages by their keywords and indentation, which holds for code in its usual format."""
    code = b"\n" + source
    symbols: list[Symbol] = []
    enclosing: list[Symbol] = []
    line, seen = 0, 0
    for head in _DECLARATION.finditer(code):
        start = head.start() + 1
        line += code.count(b"\n", seen, start)
        seen = start
        while enclosing and enclosing[-1].end < line:
            enclosing.pop()
        name = b".".join(filter(None, head.groups()[1:])).decode()
        after = _closer(len(head[1])).search(code, head.end())
        end = len(code) if after is None else after.end() if after[1] else after.start()
        last = line + code[start:end].rstrip().count(b"\n")
        symbols.append(Symbol(f"{enclosing[-1].name}.{name}" if enclosing else name, line, last))
        enclosing.append(symbols[-1])
    return symbols


@cache
def _closer(indent: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n[ \t]{0,%d}+(?:(\}|end\b)|(?!where\b|\w+:\s)[^\s){#])" % indent)


_READERS: dict[str, Callable[[bytes], list[Symbol]]] = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), _python),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), partial(_script, "javascript")),
    **dict.fromkeys((".ts", ".mts", ".cts"), partial(_script, "typescript")),
    ".tsx": partial(_script, "tsx"),
    **dict.fromkeys((".go", ".rs", ".java", ".kt", ".scala", ".cs", ".swift", ".dart", ".php"), _declared),
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".hpp", ".rb", ".ex", ".lua", ".pyx", ".zig"), _declared),
}
