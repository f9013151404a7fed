"""Parsing TypeScript and JavaScript."""

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser


def parse_typescript(path: str, data: bytes) -> Node:
    """The grammar with JSX reads JavaScript too, but takes `<T>value` for an element."""
    grammar = (
        tree_sitter_typescript.language_typescript
        if path.endswith("ts")
        else tree_sitter_typescript.language_tsx
    )
    return Parser(Language(grammar())).parse(data).root_node
