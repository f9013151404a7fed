"""`oneshot` for a small model, which cannot be trusted with an edit format: it completes one function."""

import ast
import re
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Target:
    """A function's text, and its `head`: the lines before the first statement."""

    path: str
    name: str
    text: str
    head: str
    documented: bool


def find_targets(snapshot: Snapshot, changes: Changes, focus: Focus) -> list[Target]:
    """The outermost functions around the focus lines that are short enough, the likeliest first."""
    found: list[Target] = []
    for path in sorted((path for path in focus if path.endswith(".py")), key=looks_like_test):
        source = source_text(path, snapshot.read(path, changes) or b"")
        lines = [f"{line}\n" for line in source.split("\n")]
        functions = _functions(parse_python(source) or ast.Module([], []))
        for line in focus[path] or [node.lineno for node in functions]:
            for node in functions:
                first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
                if first <= line <= (node.end_lineno or 0):
                    documented = ast.get_docstring(node) is not None
                    body = node.body[0].end_lineno if documented else node.body[0].lineno - 1
                    text, head = lines[node.lineno - 1 : node.end_lineno], lines[node.lineno - 1 : body]
                    found.append(Target(path, node.name, "".join(text), "".join(head), documented))
    return [target for target in dict.fromkeys(found) if target.head and len(target.text) <= _LONGEST]


def rewrite(
    context: Context, key: str, task: str, target: Target, changes: Changes, *, afresh: bool = False
) -> Changes:
    """Have the function written again. `afresh` hides its body, which a small model tends to copy."""
    snapshot = context.project.snapshot
    rest = source_text(target.path, snapshot.read(target.path, changes) or b"").replace(target.text, "")
    prompt = render(
        "rewrite",
        task=shortened(task, 2000),
        target=target,
        rest=shortened(rest.strip(), 1200),
        afresh=afresh,
    )
    indent = re.findall(r"^[ \t]*", target.head)[0]
    # Given no docstring, a small model spends most of its tokens on one.
    inner = re.findall(r"^([ \t]*)\S", target.text.removeprefix(target.head), re.MULTILINE)[:1]
    filler = "" if target.documented else f'{"".join(inner)}"""As described above."""\n'
    # A prompt that ends inside a token's worth of white space derails a small model.
    prefill = f"```python\n{target.head}{filler}".rstrip("\n")
    ends = [f"\n{indent}{start}" for start in ("def ", "class ", "#", "@", "print", "assert", "if __name__")]
    reply = context.model.ask(
        key,
        [HumanMessage(prompt)],
        max_tokens=min(1024, 120 + (len(target.text) - len(target.head)) * 2 // 3),
        prefill=prefill,
        stop=["```", *ends],
    )
    if reply.lost:
        raise LostSampleError(reply.lost)
    code = reply.text.removeprefix("```python\n").replace(filler, "", 1)
    functions = _functions(parse_python(f"if 1:\n{code}" if indent else code) or ast.Module([], []))
    if not functions or not functions[0].end_lineno:
        raise LostSampleError("the reply is not valid Python")
    new = "\n".join(code.split("\n")[: functions[0].end_lineno - bool(indent)]) + "\n"
    if ast.dump(functions[0]) == _dump(target.text, indent):
        raise LostSampleError("it repeats the old code")
    try:
        return apply_edits(snapshot, changes, [Edit(target.path, target.text, new)])
    except EditError as error:
        raise LostSampleError(str(error).partition("\n")[0]) from error


def _dump(text: str, indent: str) -> str:
    functions = _functions(parse_python(f"if 1:\n{text}" if indent else text) or ast.Module([], []))
    return ast.dump(functions[0]) if functions else ""


def _functions(node: ast.AST) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return [node]
    return [
        found
        for child in ast.iter_child_nodes(node)
        if isinstance(child, ast.stmt)
        for found in _functions(child)
    ]
