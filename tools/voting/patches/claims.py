"""Turns the tests that someone added to a file into claims: one for each assertion. Nothing runs here."""

import ast
import re
from collections.abc import Iterator

from ....core.results.base import Record
from ....core.syntax import syntax_tree

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_ASSERTING = re.compile(r"_*(assert|raises|warns|check)", re.IGNORECASE)
_SHOWN = 160
_SCRIPT = """
import unittest
class Script(unittest.TestCase):
    def test_script(self):
        __name__ = "__main__"
"""


class Claim(Record):
    """An assertion in `test`, or with no `text` that the test gets to its end.

    `whole` is the number of the latter claim, which stands for the test.
    """

    test: str
    text: str = ""
    whole: int

    def __str__(self) -> str:
        return f"{self.test}: {self.text}" if self.text else self.test


def new_tests(old: ast.Module, new: ast.Module) -> dict[str, _Function]:
    """The tests that were added or altered, or that read a table of cases which was."""
    before = {name: ast.dump(node) for name, node in tests_in(old)}
    known = {ast.dump(node) for node in old.body if isinstance(node, ast.Assign)}
    tables = {
        ast.unparse(target)
        for node in new.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Tuple | ast.Dict)
        if ast.dump(node) not in known
        for target in node.targets
    }
    return {
        name: node
        for name, node in tests_in(new)
        if before.get(name) != ast.dump(node)
        or (tables and any(isinstance(one, ast.Name) and one.id in tables for one in ast.walk(node)))
    }


def tests_in(tree: ast.Module) -> Iterator[tuple[str, _Function]]:
    for top in tree.body:
        prefix, nodes = (f"{top.name}.", top.body) if isinstance(top, ast.ClassDef) else ("", [top])
        yield from (
            (prefix + node.name, node) for node in nodes if _is_test(node) and isinstance(node, _Function)
        )


def as_tests(source: str) -> str:
    """Return a test file as it is, and a script as the body of a test that any runner collects."""
    script = syntax_tree(source)
    if any(tests_in(script)):
        return source
    imports: list[ast.stmt] = [node for node in script.body if isinstance(node, ast.Import | ast.ImportFrom)]
    module = syntax_tree(_SCRIPT)
    dict(tests_in(module))["Script.test_script"].body += [node for node in script.body if node not in imports]
    return ast.unparse(ast.Module([*imports, *module.body], []))


def instrument(tree: ast.Module, tests: dict[str, _Function], claims: list[Claim]) -> str:
    """Return the module with no tests but `tests`, which report on the claims that are appended to `claims`.

    A statement at the top that fails, such as the import of one candidate's helper, is passed over.
    """
    for name, function in tests.items():
        whole = len(claims)
        claims.append(Claim(test=name, whole=whole))
        function.body = [_within(f"{whole}, True", _marked(function.body, claims))]
    for holder in (tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))):
        kept = [node for node in holder.body if not _is_test(node) or node in tests.values()]
        holder.body = kept or [ast.Pass()]
    future = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    ours = ast.Import([ast.alias("vouchgraph_claims")])
    body = [*future, ours, *(_within("", [node]) for node in tree.body if node not in future)]
    return ast.unparse(ast.Module(body, [])) + "\n"


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, _Function) and node.name.startswith("test")


def _marked(body: list[ast.stmt], claims: list[Claim]) -> list[ast.stmt]:
    marked: list[ast.stmt] = []
    for node in body:
        if _asserts(node):
            text = " ".join(ast.unparse(node).split())
            shown = text if len(text) <= _SHOWN else f"{text[: _SHOWN - 4]} ..."
            claims.append(claims[-1].model_copy(update={"text": shown}))
            node = _within(str(len(claims) - 1), [node])
        elif isinstance(node, ast.For | ast.While | ast.If | ast.With):
            node.body = _marked(node.body, claims)
        marked.append(node)
    return marked


def _asserts(node: ast.stmt) -> bool:
    if isinstance(node, ast.With):
        calls = [item.context_expr for item in node.items]
    else:
        calls = [node.value] if isinstance(node, ast.Expr) else []
    names = [ast.unparse(call.func).rpartition(".")[2] for call in calls if isinstance(call, ast.Call)]
    return isinstance(node, ast.Assert) or any(map(_ASSERTING.match, names))


def _within(arguments: str, body: list[ast.stmt]) -> ast.stmt:
    (block,) = syntax_tree(f"with vouchgraph_claims.Claim({arguments}): pass").body
    assert isinstance(block, ast.With)
    block.body = body
    return block
