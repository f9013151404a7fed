"""Evidence that a type repair leaves working behaviour alone."""

from collections.abc import Iterator, Mapping, Sequence

from ....core.results.base import Check
from ....core.results.vote import Outcome
from ...repo.project import Project
from ...repo.snapshot import Changes
from .erasure import runtime_tokens
from .evidence import listing
from .probes import ProbeSet, run_probes, run_twice
from .signature_probes import signature_probes
from .statements import Statement, altered
from .trial import NO_OUTCOME, Kit

_STATEMENTS = 40


def sameness_check(project: Project, kit: Kit, changes: Changes) -> Check:
    """Each probe that returned must return the same. That counts only if probes run all that is altered."""
    gone: dict[str, list[Statement]] = {}
    added: dict[str, list[Statement]] = {}
    unprobed: list[str] = []
    for path, data in changes.items():
        old = project.snapshot.read(path) or b""
        if path.endswith(".py"):
            gone[path], added[path] = altered(old, data or b"")
        elif (tokens := runtime_tokens(path, old)) is None or tokens != runtime_tokens(path, data or b""):
            unprobed.append(path)

    lines = {path: [one.lines.start for one in gone[path]] for path in gone}
    sets = [*kit.sets, *signature_probes(project, lines, doubting=True)]
    before = [*kit.unpatched, *run_twice(project, sets[len(kit.sets) :], {}, {}).outcomes]
    after = run_probes(project, sets, changes, {}).outcomes
    calls = [probe.call for one in sets for probe in one.probes]
    for call, was, now in zip(calls, before, after, strict=True):
        if was.ok and was != now:
            return _short(f"the repair changes behaviour: {call} gave {was}, and now gives {now}")

    for path, statement, ran in _witnesses(project, sets, {}, gone):
        seen = [before[index] for index in ran if before[index].status not in NO_OUTCOME]
        worked = [outcome for outcome in seen if outcome.ok]
        if not seen or (worked and all(map(_is_blank, worked))):
            unprobed.append(f"{path}:{statement.lines.start}")
    for path, statement, ran in () if unprobed else _witnesses(project, sets, changes, added):
        if not any(after[index].ok or statement.raises for index in ran):
            unprobed.append(f"{path}:{statement.lines.start}")
    if unprobed:
        places = listing(list(dict.fromkeys(unprobed)))
        return _short(f"the repair changes what runs at {places}, and no probe shows the effect of that")
    same = len({call for call, was in zip(calls, before, strict=True) if was.ok})
    detail = f"each changed statement is run by a probe, and the {same} that returned give the same"
    if mended := [index for index, now in enumerate(after) if now.ok and before[index].raised]:
        detail += f"; {calls[mended[0]]} failed, and now gives {after[mended[0]]}"
    only_types = not any([*gone.values(), *added.values()])
    return Check(
        name="behaviour", status="passed", detail="only types and imports changed" if only_types else detail
    )


def _witnesses(
    project: Project, sets: Sequence[ProbeSet], changes: Changes, statements: Mapping[str, list[Statement]]
) -> Iterator[tuple[str, Statement, list[int]]]:
    """Each statement, with the probes that run it. None runs a module's top level after it has loaded."""
    pairs = [(path, one) for path in statements for one in dict.fromkeys(statements[path])]
    for number, (path, statement) in enumerate(pairs):
        watched = statement.in_function and number < _STATEMENTS
        reached = run_probes(project, sets, changes, {path: statement.lines}).reached if watched else []
        yield path, statement, [index for index, ran in enumerate(reached) if ran]


def _is_blank(outcome: Outcome) -> bool:
    """Such a call did its work, if any, where no probe looks: in a file, say."""
    return outcome == Outcome("ok", "None")


def _short(detail: str) -> Check:
    return Check(name="behaviour", status="short", detail=detail)
