"""Evidence that a type repair leaves working behaviour alone."""

import ast
import difflib
from collections.abc import Iterator, Mapping, Sequence

from ....core.results.base import Check
from ...repo.project import Project
from ...repo.snapshot import Changes
from ...repo.source import parse_python
from ..grow import grow
from ..signatures import guess_arguments
from .ballot import listing
from .conduct import code_only
from .erasure import runtime_tokens, without_types
from .probes import Probe, ProbeSet, run_probes
from .quoted import module_name
from .trial import NO_OUTCOME, Kit

_FILES, _FUNCTIONS, _INPUTS, _STATEMENTS = 8, 10, 16, 40

# A statement as it runs, without the statements inside it; its lines; and whether a function holds it.
_Step = tuple[str, range, bool]


def typed_probes(project: Project, errors: Mapping[str, Sequence[int]]) -> list[ProbeSet]:
    """Calls to the top-level functions of files with errors, with arguments made from their signatures."""
    sets: list[ProbeSet] = []
    for path in [path for path in errors if path.endswith(".py")][:_FILES]:
        body = (parse_python(project.snapshot.read(path) or b"") or ast.Module([], [])).body
        functions = [node for node in body if isinstance(node, ast.FunctionDef)]
        functions.sort(
            key=lambda node: not any(node.lineno <= n <= (node.end_lineno or 0) for n in errors[path])
        )
        probes = [
            Probe(call=f"module.{node.name}({arguments})")
            for node in functions[:_FUNCTIONS]
            for seeds in guess_arguments(node)[:1]
            for arguments in dict.fromkeys([*seeds, *grow(seeds, _INPUTS, loose=True)])
        ]
        source = f"import importlib\n\nmodule = importlib.import_module({module_name(project, path)!r})\n"
        sets += [ProbeSet(source=source, probes=probes, grown=True)] if probes else []
    return sets


def sameness_check(project: Project, kit: Kit, changes: Changes) -> Check:
    """A repair is refused if a probe's value changes. That counts only if probes run all that it touches."""
    touched: list[tuple[str, _Step]] = []
    unprobed: list[str] = []
    for path, data in code_only(project.snapshot, changes).items():
        old = project.snapshot.read(path) or b""
        if path.endswith(".py"):
            touched += [(path, step) for step in _touched(old, data or b"")]
        elif (tokens := runtime_tokens(path, old)) is None or tokens != runtime_tokens(path, data or b""):
            unprobed.append(path)
    steady = [outcome.status not in NO_OUTCOME for outcome in kit.unpatched]
    for number, (path, (_, lines, in_function)) in enumerate(touched):
        watched = in_function and number < _STATEMENTS
        reached = run_probes(project, kit.sets, {}, {path: lines}).reached if watched else []
        if not any(ran and stable for ran, stable in zip(reached, steady, strict=False)):
            unprobed.append(f"{path}:{lines.start}")
    if unprobed:
        detail = f"the repair changes what runs at {listing(unprobed)}, and no probe covers that"
        return Check(name="behaviour", status="short", detail=detail)
    same = sum(outcome.ok for outcome in kit.unpatched)
    detail = f"{same} probes return what they did, and each changed statement is run by one"
    return Check(
        name="behaviour", status="passed", detail=detail if touched else "only types and imports changed"
    )


def _touched(old: bytes, new: bytes) -> Iterator[_Step]:
    """The old statements that are altered or removed, and those before which something is put."""
    before, after = (
        list(_steps(without_types(parse_python(data) or ast.Module([], [])), 0, False)) for data in (old, new)
    )
    matcher = difflib.SequenceMatcher(None, [s[0] for s in before], [s[0] for s in after], autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "insert" and not all(
            text.startswith(("0 Import", "0 TypeAlias")) for text, _, _ in after[first:last]
        ):
            follows = start < len(before) and before[start][2] == after[first][2]
            yield before[start if follows else start - 1] if before else after[first]
        elif kind in ("replace", "delete"):
            yield from before[start:end]


def _steps(node: ast.AST, depth: int, in_function: bool) -> Iterator[_Step]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt | ast.excepthandler | ast.match_case):
            own = [
                part
                for part in ast.iter_child_nodes(child)
                if not isinstance(part, ast.stmt | ast.excepthandler | ast.match_case)
            ]
            plain = [value for _, value in ast.iter_fields(child) if isinstance(value, str | int)]
            place = child.pattern if isinstance(child, ast.match_case) else child
            last = max([place.lineno, *(getattr(part, "end_lineno", 0) for part in own)])
            branch = (
                "else"
                if child in getattr(node, "orelse", [])
                else "finally"
                if child in getattr(node, "finalbody", [])
                else ""
            )
            function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            text = f"{depth} {type(child).__name__} {branch} {plain} {[ast.dump(part) for part in own]}"
            if function:  # A changed signature shows in any call.
                last = child.end_lineno or last
            yield text, range(place.lineno, last + 1), in_function or function
            yield from _steps(child, depth + 1, in_function or function)
