"""Evidence that a type repair leaves working behaviour alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....core.results.base import Check
from ....core.results.typecheck import TypeIssue
from ....core.results.vote import Outcome
from ...repo.project import Project
from ...repo.snapshot import Changes
from ...typecheck.check import NO_SUCH_MEMBER
from .conditions import SPRUNG, traps
from .cycles import in_new_cycles
from .erasure import runtime_tokens
from .evidence import listing
from .operations import lost_operations
from .probes import ProbeSet, run_probes, run_twice
from .signature_probes import IMPORTING, import_probe, signature_probes
from .statements import Edit, Statement, altered
from .trial import NO_OUTCOME, Kit

_RUNS, _IN_CYCLES = 100, 20


@dataclass
class _Probes:
    """Probes, and their outcomes before and after. Once `runs` are spent, none reaches anything."""

    project: Project
    sets: list[ProbeSet]
    before: list[Outcome]
    after: list[Outcome]
    runs: int = _RUNS

    @property
    def calls(self) -> list[str]:
        return [probe.call for one in self.sets for probe in one.probes]

    def running(self, changes: Changes, path: str, lines: Sequence[int]) -> list[int]:
        self.runs -= 1
        reached = (
            run_probes(self.project, self.sets, changes, {path: lines}).reached if self.runs >= 0 else []
        )
        return [index for index, ran in enumerate(reached) if ran]

    def spring(self, changes: Changes) -> bool:
        self.runs -= 1
        outcomes = run_probes(self.project, self.sets, changes, {}).outcomes if self.runs >= 0 else []
        return any(outcome.status == SPRUNG for outcome in outcomes)


def sameness_check(project: Project, kit: Kit, changes: Changes, errors: Sequence[TypeIssue]) -> Check:
    """Each probe that returned must return the same. That counts only if probes run all that is altered.

    `errors` are those that the repair removed.
    """
    old = {path: project.snapshot.read(path) or b"" for path in changes}
    edits = {path: altered(old[path], data or b"") for path, data in changes.items() if path.endswith(".py")}
    # A declaration can make a checker believe in a member that is still not there.
    missing = [error for error in errors if error.code in NO_SUCH_MEMBER]
    cyclic = in_new_cycles(project.snapshot, changes) if edits else []
    if len(cyclic) > _IN_CYCLES:
        return _short(f"the repair adds an import to a cycle of {len(cyclic)} modules")

    lines = {path: [one.lines.start for one in edit.gone] for path, edit in edits.items()}
    for error in missing:
        lines.setdefault(error.path, []).append(error.line)
    more = signature_probes(project, lines, doubting=True)
    more += [import_probe(project, path) for path in cyclic if path not in lines]
    probes = _Probes(
        project,
        sets=[*kit.sets, *more],
        before=[*kit.unpatched, *run_twice(project, more, {}, {}).outcomes],
        after=run_probes(project, [*kit.sets, *more], changes, {}).outcomes,
    )
    doubt = next(_differences(probes), None) or next(_gaps(probes, old, changes, edits, missing), None)
    return (
        _short(doubt) if doubt else Check(name="behaviour", status="passed", detail=_summary(probes, edits))
    )


def _differences(probes: _Probes) -> Iterator[str]:
    rows = list(zip(probes.calls, probes.before, probes.after, strict=True))
    for call, was, now in rows:
        if was.ok and was != now:
            yield f"the repair changes behaviour: {call} gave {was}, and now gives {now}"
    for call, _, now in rows:
        if call.startswith(IMPORTING) and not now.ok:
            yield f"the repaired code could not be run: {call} {now}"


def _gaps(
    probes: _Probes,
    old: Mapping[str, bytes],
    changes: Changes,
    edits: Mapping[str, Edit],
    missing: Sequence[TypeIssue],
) -> Iterator[str]:
    """What the probes leave unseen, the cheapest to find first."""

    def unseen(place: str) -> str:
        return f"the repair changes what runs at {place}, and no probe shows the effect of that"

    def running(side: Changes, path: str, statement: Statement) -> list[int]:
        """No probe runs a module's top level once it has loaded."""
        return probes.running(side, path, statement.lines) if statement.in_function else []

    for path in sorted(changes.keys() - edits.keys()):
        tokens = runtime_tokens(path, old[path])
        if tokens is None or tokens != runtime_tokens(path, changes[path] or b""):
            yield unseen(path)
    for path, edit in edits.items():
        if edit.dropped:
            yield f"the repaired statement in {path} no longer uses {listing(edit.dropped)}"
        for statement in edit.gone:
            seen = [probes.before[index] for index in running({}, path, statement)]
            worked = [outcome for outcome in seen if outcome.ok]
            if all(one.status in NO_OUTCOME for one in seen) or (worked and all(map(_is_blank, worked))):
                yield unseen(f"{path}:{statement.lines.start}")
        for statement in edit.added:
            if not any(probes.after[n].ok or statement.guards for n in running(changes, path, statement)):
                yield unseen(f"{path}:{statement.lines.start}")
        for line, trapped in traps(old[path], changes[path] or b""):
            if not probes.spring({**changes, path: trapped}):
                yield f"no probe takes the new condition at {path}:{line} both ways"
    for error in missing:
        ran = probes.running({}, error.path, [error.line]) if error.path.endswith(".py") else []
        if not any(probes.after[index].ok for index in ran):
            yield f"no probe shows that the member used at {error.path}:{error.line} now exists"
    if any(was.raised and now.ok for was, now in zip(probes.before, probes.after, strict=True)):
        for path in edits:
            if lost := lost_operations(old[path], changes[path] or b""):
                yield f"the repair rewrites code in {path} that used to fail, and leaves out {listing(lost)}"


def _summary(probes: _Probes, edits: Mapping[str, Edit]) -> str:
    if not any(edit.gone or edit.added for edit in edits.values()):
        return "only types and imports changed"
    rows = zip(probes.calls, probes.before, probes.after, strict=True)
    calls = {call: (was, now) for call, was, now in rows if not call.startswith(IMPORTING)}
    same = sum(was.ok for was, _ in calls.values())
    mended = [
        f"; {call} failed, and now gives {now}" for call, (was, now) in calls.items() if was.raised and now.ok
    ]
    return f"each changed statement is run by a probe, and the {same} that returned give the same" + "".join(
        mended[:1]
    )


def _is_blank(outcome: Outcome) -> bool:
    """Such a call did its work, if any, where no probe looks: in a file, say."""
    return outcome == Outcome("ok", "None")


def _short(detail: str) -> Check:
    return Check(name="behaviour", status="short", detail=detail)
