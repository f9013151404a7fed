"""Inputs for a patch: calls whose outcomes are compared between candidates and the unpatched code."""

import ast
from collections.abc import Collection, Mapping, Sequence

from ....core.results.base import Record
from ....core.results.vote import Outcome
from ....sandbox.runner import run_programs
from ...repo.project import Project
from ...repo.snapshot import Changes
from ...repo.source import parse_python
from ...repo.workspace import workspace

_LOAD_SECONDS = 120


class Probe(Record):
    """`keep`: the outcome should stay as on the unpatched code. `expected`: its documented value."""

    call: str
    keep: bool = False
    expected: str | None = None


class ProbeSet(Record):
    """Calls, and the module to evaluate them in. `grown` inputs may lie outside a function's domain."""

    source: str
    probes: list[Probe]
    grown: bool = False


class Probed(Record):
    """An outcome per probe, over all sets in order, and whether the probe ran a watched line."""

    outcomes: list[Outcome] = []
    reached: list[bool] = []
    load_error: str | None = None


def written_probes(source: str) -> ProbeSet:
    """Each top-level `probe_*` function is one input."""
    body = (parse_python(source) or ast.Module([], [])).body
    names = [
        node.name for node in body if isinstance(node, ast.FunctionDef) and node.name.startswith("probe_")
    ]
    probes = [Probe(call=f"{name}()", keep=name.startswith("probe_keep_")) for name in dict.fromkeys(names)]
    return ProbeSet(source=source, probes=probes)


def run_probes(
    project: Project, sets: Sequence[ProbeSet], changes: Changes, watch: Mapping[str, Collection[int]]
) -> Probed:
    outcomes: list[Outcome] = []
    reached: list[bool] = []
    load_error = None
    for one in sets:
        with workspace(project, changes) as space:
            (run,) = run_programs(
                project.sandbox,
                space.command([space.python], _LOAD_SECONDS),
                [one.source],
                [probe.call for probe in one.probes],
                seconds=0.5 if one.grown else 15,
                watch={str(space.path / path): lines for path, lines in watch.items()},
            )
        outcomes += run.outcomes
        reached += run.reached
        load_error = load_error or run.load_error
    return Probed(outcomes=outcomes, reached=reached, load_error=load_error)


def run_twice(
    project: Project, sets: Sequence[ProbeSet], changes: Changes, watch: Mapping[str, Collection[int]]
) -> Probed:
    """An outcome that differs between two runs of the same code is `unstable`."""
    first, second = run_probes(project, sets, changes, watch), run_probes(project, sets, changes, {})
    outcomes = [
        a if a == b else Outcome("unstable") for a, b in zip(first.outcomes, second.outcomes, strict=True)
    ]
    return first.model_copy(update={"outcomes": outcomes})
