"""Tests that nobody vouches for, such as a model's.

Many are wrong. They order the candidates and show where these differ, and are never evidence for one.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from pydantic import ConfigDict

from ....core.results.base import Record
from ....core.results.vote import Outcome
from ...repo.files import looks_like_test
from ...repo.project import Project
from ...repo.snapshot import Changes, Snapshot
from ...repo.source import parse_python
from ...repo.testing import runner_folder
from ...repo.workspace import workspace
from .claims import Claim, instrument, new_tests, tests_in
from .recording import record
from .stages import Stage
from .suite import quick_seconds

PASSES = Outcome("ok", "passes")
_NOT_RUN = Outcome("crashed", message="it did not run")
_ACCIDENTAL = re.compile(r"0x[0-9a-f]{6,}|[0-9a-f-]{32,36}|id='\d+'|/tmp/[\w./-]+|_vouchgraph\d+")


class Offer(Record):
    """The files that a source of tests changes, or the `flaw` in it."""

    name: str
    files: Changes
    flaw: str = ""


class Batch(Record):
    """Test modules that run in one process, and the other files that they need."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    modules: dict[str, str]
    support: dict[str, bytes | None]


class Unvouched(Record):
    """`unpatched` has an outcome for each claim. `rewritten` are the project's tests that a source alters."""

    batches: list[Batch] = []
    claims: list[Claim] = []
    unpatched: list[Outcome] = []
    rewritten: list[str] = []
    notes: list[str] = []


def gather(project: Project, offers: Sequence[Offer]) -> Unvouched:
    """Collect the new tests, and run them twice on the unpatched code."""
    found = _collect(project.snapshot, offers)
    batches: list[Batch] = []
    first: dict[int, Outcome] = {}
    for batch in found.batches:
        parts = [(batch, _run(project, batch, {}))]
        if not parts[0][1] and len(batch.modules) > 1:  # One of them keeps the runner from starting.
            alone = [Batch(modules=dict([item]), support=batch.support) for item in batch.modules.items()]
            parts = [(one, _run(project, one, {})) for one in alone]
        for part, outcomes in parts:
            batches.append(part)
            first |= outcomes
    found = found.model_copy(update={"batches": batches})
    pairs = zip(_complete(found.claims, first), run_claims(project, found, {}), strict=True)
    unpatched = [a if a.status == b.status else Outcome("unstable") for a, b in pairs]
    idle = [claim.test for claim in found.claims if not claim.text and unpatched[claim.whole] == _NOT_RUN]
    notes = [*found.notes, *(f"{test} did not run on the unpatched code" for test in idle)]
    return found.model_copy(update={"unpatched": unpatched, "notes": notes})


def run_claims(project: Project, unvouched: Unvouched, code: Changes) -> list[Outcome]:
    """Return an outcome for each claim. That of a failure holds its message, which tells what happened."""
    seen = {number: one for batch in unvouched.batches for number, one in _run(project, batch, code).items()}
    return _complete(unvouched.claims, seen)


def _complete(claims: Sequence[Claim], seen: Mapping[int, Outcome]) -> list[Outcome]:
    """An assertion that was not reached fails as its test did, or else lies in a branch not taken."""
    return [seen.get(number) or seen.get(claim.whole, _NOT_RUN) for number, claim in enumerate(claims)]


def _collect(snapshot: Snapshot, offers: Sequence[Offer]) -> Unvouched:
    found = Unvouched()
    known: set[tuple[str, str]] = set()
    folder = runner_folder(snapshot)
    for index, offer in enumerate(offers):
        batch, usable = Batch(modules={}, support={}), False
        for path, data in offer.files.items():
            if not looks_like_test(path) or not path.startswith(folder):
                continue
            new = parse_python(data or b"") if path.endswith(".py") else None
            if not new or not any(tests_in(new)):
                batch.support.update({path: data} if new or not path.endswith(".py") else {})
                continue
            old = parse_python(snapshot.read(path) or b"") or ast.Module([], [])
            with suppress(RecursionError):  # Python parses deeper expressions than `ast` can write back.
                tests = new_tests(old, new)
                # A test that two sources bring counts once.
                keys = {name: (name, ast.dump(node)) for name, node in tests.items()}
                if fresh := {name: node for name, node in tests.items() if keys[name] not in known}:
                    batch.modules[_beside(path, index)] = instrument(new, fresh, found.claims)
                known.update(keys.values())
                found.rewritten.extend(name for name, _ in tests_in(old) if name in tests)
                usable |= bool(tests)
        if not usable:
            found.notes.append(
                f"{offer.name} was left out: {offer.flaw or 'it adds no test that can be read'}"
            )
        if shared := next((other for other in found.batches if other.support == batch.support), None):
            shared.modules.update(batch.modules)
        elif batch.modules:
            found.batches.append(batch)
    return found


def _beside(path: str, number: int) -> str:
    """Several sources edit one file, so each gets a copy next to it, where relative imports still work."""
    pure = PurePosixPath(path)
    return str(pure.with_stem(re.sub(r"\W", "_", pure.stem) + f"_vouchgraph{number}"))


def _run(project: Project, batch: Batch, code: Changes) -> dict[int, Outcome]:
    modules = {path: source.encode() for path, source in batch.modules.items()}
    env = {"VOUCHGRAPH_CLAIM_SECONDS": str(quick_seconds(project))}
    with workspace(project, {**code, **batch.support, **modules}) as space:
        run = record(space, Stage(list(modules)).argv(space), project.settings.test_timeout, env=env)
    return {
        int(number[1]): PASSES if status == "passed" else _failure(run.why.get(name, ""))
        for name, status in run.statuses.items()
        if (number := re.fullmatch(r"claim (\d{1,9})", name))
    }


def _failure(why: str) -> Outcome:
    kind, _, message = why.partition(":")
    message = " ".join(_ACCIDENTAL.sub("...", message).split())
    return Outcome("timeout" if kind == "TooSlow" else kind, message, message=message)
