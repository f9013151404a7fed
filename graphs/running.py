"""Starting a session, and taking one up again from its checkpoint."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from langgraph.types import Command

from ..agents.models import EMBEDDED_NOTE, Model, Pool, open_model
from ..agents.state import Context, Request, State
from ..core.errors import UsageError, VouchError, explained
from ..core.results.session import Decision, SessionResult
from ..tools.repo import blobs
from ..tools.repo.environment import find_interpreter
from .checkpoints import checkpoints
from .copies import on_this_machine
from .outcome import result_of
from .pool import pool_of
from .store import UNFINISHED, Session, now
from .telemetry import traced
from .wiring import build_graph

# Takes a node's name and a line of progress.
Listener = Callable[[str, str], None]

_models: set[Model] = set()

# A node that ends after its graph was stopped has nowhere to report to, which LangGraph logs as a crash.
logging.getLogger("concurrent.futures").addFilter(
    lambda record: not (record.exc_info and "futures after shutdown" in str(record.exc_info[1]))
)


def create(request: Request) -> Session:
    """Store a session without running it; `resume` does that, in this process or another."""
    session = Session.new()
    _store(session, _context(session, request, None))
    return session


def start(request: Request, listen: Listener | None = None, session: Session | None = None) -> SessionResult:
    session = session or Session.new()
    with session.owned():
        return run_owned(session, request, listen)


def run_owned(
    session: Session, request: Request, listen: Listener | None = None, pool: Pool | None = None
) -> SessionResult:
    """Start a session that this process owns, or go on with it. With a `pool`, it shares its caps."""
    context = _context(session, request, listen, pool=pool)
    if not session.exists():
        _store(session, context)
    return _drive(session, context, None)


def _store(session: Session, context: Context) -> None:
    request = context.request
    result = SessionResult(
        session=session.id,
        job=request.job,
        status="running",
        verdict=None,
        reason="",
        usage=context.model.usage(),
    )
    title = request.function or request.text.strip().partition("\n")[0].lstrip("# ")[:120]
    if request.snapshot:
        blobs.share(request.snapshot)
    session.create(request.job, title, request.root, request.model_dump_json(), result)
    if request.snapshot:
        # Until the session named it, a teammate's `prune` was free to take it.
        blobs.share(request.snapshot)
        # A lease that cannot be ended runs out by itself.
        with suppress(VouchError):
            blobs.release(request.snapshot)


def resume(
    session: Session,
    decision: Decision | None = None,
    listen: Listener | None = None,
    *,
    repo: Path | None = None,
    **overrides: object,
) -> SessionResult:
    """Go on after an interruption, or with a person's decision. No finished model call is made again.

    `repo` is the project's folder here. `overrides` are settings for this run, such as a higher cap.
    """
    with session.owned():
        result = session.result()
        decision = decision and decision.model_copy(update={"time": now()})
        # While we own it, nothing else is running it.
        if decision and decision.action == "reject" and result.status in UNFINISHED:
            result = result.model_copy(
                update={"status": "rejected", "decisions": [*result.decisions, decision]}
            )
            session.save(result)
            return result
        if decision:
            _check(decision, result)
        elif result.status not in UNFINISHED:
            return result
        request = Request.model_validate_json(session.request())
        if python := overrides.get("python"):
            overrides["python"] = str(find_interpreter(Path(), str(python)).executable)
        request = request.model_copy(update={"settings": request.settings.changed(**overrides)})
        works = not decision or decision.action == "guide"
        notes: list[str] = []
        with on_this_machine(session, request, repo, notes.append) if works else nullcontext(request) as here:
            return _drive(
                session, _context(session, here, listen, calls=works, pool=pool_of(session)), decision, notes
            )


def stop_models() -> None:
    """End the model calls of every session in this process, for a signal handler."""
    for model in list(_models):
        model.close()


def _check(decision: Decision, result: SessionResult) -> None:
    if result.status != "waiting":
        raise UsageError(f"session {result.session} is {result.status}, and not waiting for review")
    if result.applied and decision.action != "accept":
        raise UsageError(f"this patch is applied; first run: vouchgraph undo {result.session}")
    if decision.action == "accept" and not (result.patch or result.code or result.answer):
        raise UsageError(f"session {result.session} has nothing to accept; pick a candidate, or guide it")
    if decision.action == "pick" and decision.text not in result.candidates:
        raise UsageError(f"there is no candidate {decision.text}; there are: {', '.join(result.candidates)}")
    if decision.action == "guide" and not decision.text.strip():
        raise UsageError("the guidance is empty")


def _context(
    session: Session,
    request: Request,
    listen: Listener | None,
    *,
    calls: bool = True,
    pool: Pool | None = None,
) -> Context:
    def progress(node: str, text: str) -> None:
        if listen:
            listen(node, text)

    def say(node: str, text: str) -> None:
        session.note(node, text)
        progress(node, text)

    model = open_model(
        request.settings, session, lambda text: progress("model", text), needed=calls, pool=pool
    )
    return Context(request, model, say)


def _drive(
    session: Session, context: Context, decision: Decision | None, notes: Sequence[str] = ()
) -> SessionResult:
    before = session.result()
    notes = [*notes, *([] if context.request.settings.model else [EMBEDDED_NOTE])]
    _models.add(context.model)
    with traced(session) as callbacks:
        try:
            with explained():
                session.save(before.model_copy(update={"status": "running"}))
                context.say("session", " ".join([f"{session.id} on {context.model.name}.", *notes]))
                result = _invoke(session, context, decision, callbacks)
            result = result.model_copy(update={"notes": [*result.notes, *notes], "applied": before.applied})
            session.save(result)
        except BaseException as error:
            _record(error, session, before.model_copy(update={"usage": context.model.usage()}))
            raise
        finally:
            _models.discard(context.model)
            context.model.close()
    return result


def _invoke(session: Session, context: Context, decision: Decision | None, callbacks: Any) -> SessionResult:
    config: Any = {
        "configurable": {"thread_id": session.id},
        "max_concurrency": context.model.concurrency + 1,
        "callbacks": callbacks,
    }
    with checkpoints(session.id) as saver:
        graph: Any = build_graph().compile(saver)  # pyright: ignore[reportUnknownMemberType]
        entry = None if graph.get_state(config).values else {"request": context.request.model_dump()}
        answer: Command[Any] | None = Command(resume=decision.model_dump()) if decision else None
        values = graph.invoke(answer or entry, config, context=context, durability="sync")
    return result_of(session.id, State.model_validate(values), context, waiting="__interrupt__" in values)


def _record(error: BaseException, session: Session, result: SessionResult) -> None:
    cause = str(error) if isinstance(error, VouchError) else type(error).__name__
    # The store may be what failed. A session that has no owner reads as interrupted all the same.
    with suppress(VouchError):
        session.save(result.model_copy(update={"status": "interrupted", "verdict": None, "reason": cause}))
    if isinstance(error, VouchError):
        error.args = (f"{error}\nTo go on: vouchgraph resume {session.id}",)
        error.fields["session"] = session.id
