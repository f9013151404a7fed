"""`oneshot` for a small model, which cannot be trusted with an edit format: it completes one function."""

import ast
import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from langchain_core.messages import HumanMessage

from ..prompts import render
from ..tools.repo.edits import Edit, apply_edits
from ..tools.repo.files import looks_like_test
from ..tools.repo.paths import EditError
from ..tools.repo.snapshot import Changes, Snapshot
from ..tools.repo.source import parse_python, source_text
from .briefing import Focus, shortened
from .conversation import LostSampleError
from .state import Context

_LONGEST = 2400

_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Target:
    """A function's text, in whole lines. A small model would drop the `imports` that the body starts with."""

    path: str
    name: str
    signature: str
    docstring: str
    imports: str
    body: str

    @property
    def text(self) -> str:
        return self.signature + self.docstring + self.imports + self.body

    @property
    def indent(self) -> str:
        return re.findall(r"^[ \t]*", self.signature)[0]


def find_targets(snapshot: Snapshot, changes: Changes, focus: Focus) -> list[Target]:
    """The outermost functions around the focus lines that are short enough, the likeliest first."""
    found: list[Target] = []
    for path in sorted((path for path in focus if path.endswith(".py")), key=looks_like_test):
        source = source_text(path, snapshot.read(path, changes) or b"")
        lines, functions = source.split("\n"), _functions(parse_python(source) or ast.Module([], []))
        for line in focus[path] or [node.lineno for node in functions]:
            for node in functions:
                first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
                if first <= line <= (node.end_lineno or 0):
                    found.append(_target(path, lines, node))
    return [target for target in dict.fromkeys(found) if target.signature and len(target.text) <= _LONGEST]


def rewrite(
    context: Context, key: str, task: str, target: Target, changes: Changes, *, afresh: bool = False
) -> Changes:
    """Have the body written again. `afresh` hides the old one, which a small model tends to copy."""
    # Given no docstring, a small model spends most of its tokens on one.
    inner = re.findall(r"^([ \t]*)\S", target.imports + target.body, re.MULTILINE)[:1]
    docstring = target.docstring or f'{"".join(inner)}"""As described above."""\n'
    start = target.signature + docstring + target.imports
    new = _completed(context, key, task, target, changes, None if afresh else target.text, start)
    return _replaced(context, changes, target, replace(new, docstring=target.docstring))


def retype(context: Context, key: str, task: str, target: Target, changes: Changes) -> Changes:
    """Have the signature written again too, since a type error may lie there."""
    start = "".join(target.signature.partition("(")[:2])
    new = _completed(context, key, task, target, changes, replace(target, docstring="").text, start)
    kept = replace(new, docstring=target.docstring, imports=new.imports or target.imports)
    return _replaced(context, changes, target, kept)


def _completed(
    context: Context, key: str, task: str, target: Target, changes: Changes, shown: str | None, start: str
) -> Target:
    """What the model writes when it is `shown` the old function, and its answer begins with `start`."""
    source = source_text(target.path, context.project.snapshot.read(target.path, changes) or b"")
    rest = shortened(source.replace(target.text, "").strip(), 1200)
    prompt = render("rewrite", task=shortened(task, 2000), target=target, rest=rest, shown=shown)
    ends = ("def ", "class ", "#", "@", "print", "assert", "if __name__")
    reply = context.model.ask(
        key,
        [HumanMessage(prompt)],
        max_tokens=min(1024, 120 + max(len(target.body), len(shown or "") - len(start)) * 2 // 3),
        # A prompt that ends inside a token's worth of white space derails a small model.
        prefill=f"```python\n{start}".rstrip("\n"),
        stop=["```", *(f"\n{target.indent}{end}" for end in ends)],
    )
    if reply.lost:
        raise LostSampleError(reply.lost)
    code = reply.text.removeprefix("```python\n")
    new = _target(target.path, ["", *code.split("\n")], _parsed(code, target.indent))
    if not new.signature:
        raise LostSampleError("the reply has its body on the line of its signature")
    return new


def _replaced(context: Context, changes: Changes, old: Target, new: Target) -> Changes:
    if ast.dump(_parsed(new.text, old.indent)) == ast.dump(_parsed(old.text, old.indent)):
        raise LostSampleError("it repeats the old code")
    try:
        return apply_edits(context.project.snapshot, changes, [Edit(old.path, old.text, new.text)])
    except EditError as error:
        raise LostSampleError(str(error).partition("\n")[0]) from error


def _target(path: str, lines: list[str], node: _Function) -> Target:
    documented = ast.get_docstring(node) is not None
    imports = [*takewhile(lambda one: isinstance(one, ast.Import | ast.ImportFrom), node.body[documented:])]
    signature_end = node.body[0].lineno - 1
    docstring_end = node.body[0].end_lineno if documented else signature_end
    imports_end = imports[-1].end_lineno if imports else docstring_end
    ends = [node.lineno - 1, signature_end, docstring_end, imports_end, node.end_lineno]
    parts = ("".join(f"{line}\n" for line in lines[first:last]) for first, last in pairwise(ends))
    return Target(path, node.name, *parts)


def _parsed(code: str, indent: str) -> _Function:
    """The first function in `code`, which starts on line 2."""
    functions = _functions(parse_python(f"{'if 1:' if indent else ''}\n{code}") or ast.Module([], []))
    if not functions:
        raise LostSampleError("the reply is not valid Python")
    return functions[0]


def _functions(node: ast.AST) -> list[_Function]:
    if isinstance(node, _Function):
        return [node]
    return [
        found
        for child in ast.iter_child_nodes(node)
        if isinstance(child, ast.stmt)
        for found in _functions(child)
    ]
