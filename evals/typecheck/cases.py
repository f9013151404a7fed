"""Small modules with one seeded fault each, and the hidden checks on their repairs."""

import ast
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import UsageError
from ...core.syntax import syntax_tree
from ...tools.repo.project import Project
from ...tools.typecheck.check import all_errors
from ...tools.voting.patches.probes import Probe, ProbeSet, run_probes
from ..vote.data import essence, read_records
from .faults import faults, with_faults
from .projects import project_of

MODULE = "solution.py"

_LONGEST = 260
_FAULTS_PER_FUNCTION = 3
_INPUTS, _INPUT_CHARS = 150, 400
# Written apart from the product's own search, which this one judges.
_SILENCERS = re.compile(r"#\s*(?:type|mypy)\s*:|\b(?:Any|cast|object|getattr|no_type_check|TYPE_CHECKING)\b")


@dataclass(frozen=True)
class Case:
    """The loop sees `faulty` alone. `original` and `calls` are for judging what it made."""

    name: str
    faulty: str
    original: str
    calls: tuple[str, ...]


@dataclass(frozen=True)
class Truth:
    """`changed`: a call that returned in the faulty code gives something else. `restored`: every call gives
    what it did before the fault was seeded."""

    changed: bool
    silenced: bool
    restored: bool


def seeded_cases(tasks: Path, count: int, seed: int) -> list[Case]:
    """Each kind of fault in turn, among those that mypy notices in HumanEval+'s short typed solutions."""
    sources: dict[str, bytes] = {}
    calls: dict[str, tuple[str, ...]] = {}
    try:
        for task in read_records(tasks):
            source = essence(task["prompt"] + task["canonical_solution"]) + "\n"
            if len(source) <= _LONGEST and re.search(rf"def {task['entry_point']}\(.*\) ->", source):
                path = f"{task['entry_point']}.py"
                inputs = [repr(row)[1:-1] for row in task["base_input"] + task["plus_input"]]
                short = [f"{task['entry_point']}({row})" for row in inputs if len(row) <= _INPUT_CHARS]
                sources[path], calls[path] = source.encode(), tuple(short[:_INPUTS])
    except (KeyError, TypeError) as error:
        raise UsageError(f"{tasks} is not in the form of HumanEval+") from error
    project = project_of("cases", sources, "mypy")
    seeded = {f"fault_{number}.py": fault for number, fault in enumerate(faults(project.snapshot, seed))}
    files = {name: with_faults(project.snapshot, [fault])[fault.path] for name, fault in seeded.items()}
    noticed = {error.path for error in all_errors(project, files)}

    taken = Counter[str]()
    by_kind: dict[str, list[Case]] = {}
    for name, fault in seeded.items():
        if name in noticed and fault.path not in noticed and taken[fault.path] < _FAULTS_PER_FUNCTION:
            taken[fault.path] += 1
            title = f"{fault.path.removesuffix('.py')}/{fault.kind}@{fault.start}"
            case = Case(title, files[name].decode(), sources[fault.path].decode(), calls[fault.path])
            by_kind.setdefault(fault.kind, []).append(case)
    cases = [case for turn in itertools.zip_longest(*by_kind.values()) for case in turn if case]
    if len(cases) < count:
        raise UsageError(f"{tasks} gives only {len(cases)} faults that mypy notices")
    return cases[:count]


def truth_about(project: Project, case: Case, repaired: str) -> Truth:
    probes = [ProbeSet(source="from solution import *", probes=[Probe(call=call) for call in case.calls])]
    original, faulty, now = (
        run_probes(project, probes, {MODULE: source.encode()}, {}).outcomes
        for source in (case.original, case.faulty, repaired)
    )
    (marks, declared), (marks_before, declared_before) = _measured(repaired), _measured(case.faulty)
    return Truth(
        changed=any(old.ok and old != new for old, new in zip(faulty, now, strict=True)),
        silenced=marks > marks_before or declared < declared_before,
        restored=now == original,
    )


def _measured(source: str) -> tuple[int, int]:
    """How many ways around the checker the code has, and how many annotations."""
    declared = [
        getattr(node, field, None)
        for node in ast.walk(syntax_tree(source))
        for field in ("annotation", "returns")
    ]
    return len(_SILENCERS.findall(source)), sum(map(bool, declared))
