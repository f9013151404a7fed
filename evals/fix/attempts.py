"""One system on one issue. Each sees the issue's text and a checkout, and goes on where it was stopped."""

import shutil
from collections.abc import Callable
from pathlib import Path

from ...agents.models import Reply, open_model
from ...agents.state import State
from ...core.home import home
from ...core.results.base import Record, Verdict
from ...core.results.session import SessionResult
from ...core.settings import Settings
from ...graphs import requests, running
from ...graphs.store import Session
from ...tools.repo.patches import make_patch
from ...tools.repo.project import open_project
from ...tools.repo.snapshot import Snapshot, digest
from ..swebench import Instance, checkout, environment
from ..vote.cache import cached
from .draw import scored
from .peer import run_peer


class Ours(Record):
    """`right` says, after each node, whether the patch in the lead resolves the issue.

    `tokens` are by the node that spent them, and `first_tokens` those of the first candidate.
    """

    session: str
    verdict: Verdict | None
    reason: str
    files_found: bool
    right: dict[str, bool]
    any_right: bool
    candidates: int
    first_tokens: int
    tokens: dict[str, int]

    @property
    def resolved(self) -> bool:
        return self.right["typecheck"]


class Peer(Record):
    resolved: bool
    calls: int
    tokens: int


def ours(instance: Instance, repos: Path, settings: Settings, progress: Callable[[str], None]) -> Ours:
    def listen(node: str, text: str) -> None:
        if node != "model":
            progress(f"{instance.instance_id} {node}: {text}")

    session = Session(digest(f"eval fix {instance.instance_id} {settings.model}".encode())[:10])
    if session.exists():
        result = running.resume(session, listen=listen)
    else:
        root = _fresh_checkout(instance, repos, "vouchgraph")
        settings = settings.changed(python=str(environment(instance)))
        result = running.start(requests.fix(instance.problem_statement, root, settings), listen, session)

    def resolves(patch: str | None) -> bool:
        return scored(instance, patch, repos).resolved

    written = _as_written(session, result)
    spent = {call.key: _tokens(Reply.model_validate_json(call.reply)) for call in session.calls()}
    starts = {"generate": "c", "judge": "kit", "typecheck": "types/"}
    return Ours(
        session=session.id,
        verdict=result.verdict,
        reason=result.reason,
        files_found=set(instance.files) <= {file.path for file in result.files},
        right={
            "generate": resolves(written.get("c1")),
            "judge": resolves(written.get(result.winner or "")),
            "typecheck": resolves(result.patch),
        },
        any_right=any(map(resolves, result.candidates.values())),
        candidates=len(result.candidates),
        first_tokens=_spent_on("c1/", spent),
        tokens={node: _spent_on(start, spent) for node, start in starts.items()},
    )


def peer(instance: Instance, repos: Path, settings: Settings) -> Peer:
    name = f"eval fix, peer, {instance.instance_id} {settings.model}"
    model = open_model(settings, Session(name), lambda _: None)

    def attempt(_: list[str]) -> list[str]:
        root = _fresh_checkout(instance, repos, "peer")
        project = open_project(root, settings.changed(python=str(environment(instance))))
        return [run_peer(instance.problem_statement, project, model)]

    (patch,) = cached("patch", [name], attempt)
    usage = model.usage()
    return Peer(
        resolved=scored(instance, patch, repos).resolved, calls=usage.calls, tokens=usage.total_tokens
    )


def _fresh_checkout(instance: Instance, repos: Path, system: str) -> Path:
    """The folder's name reaches the model, so it does not give the issue's number away."""
    folder = home("evals", "fix", system) / digest(instance.instance_id.encode())[:8]
    shutil.rmtree(folder, ignore_errors=True)
    return checkout(instance, repos, folder)


def _as_written(session: Session, result: SessionResult) -> dict[str, str]:
    """Each candidate's patch before any repair."""
    state = State.model_validate(session.state())
    snapshot = Snapshot.load(state.request.snapshot)
    firsts = {one.candidate: one.changes for one in reversed(state.rounds)}
    return result.candidates | {name: make_patch(snapshot, changes, "") for name, changes in firsts.items()}


def _tokens(reply: Reply) -> int:
    return reply.input_tokens + reply.output_tokens


def _spent_on(start: str, spent: dict[str, int]) -> int:
    return sum(tokens for key, tokens in spent.items() if key.startswith(start))
