"""How much a program says."""

import ast
from functools import lru_cache

from ...core.syntax import syntax_tree

_TRIALS = (ast.Expr, ast.Assert, ast.If, ast.Import, ast.ImportFrom)


@lru_cache(maxsize=32768)
def size(program: str) -> int:
    """The number of syntax nodes in a program that parses, without its imports and its trial calls."""
    statements = (node for node in syntax_tree(program).body if not isinstance(node, _TRIALS))
    return 1 + sum(1 for statement in statements for _ in ast.walk(statement))
