"""Starting a session, and taking one up again from its checkpoint."""

import sqlite3
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from typing import Any

from filelock import FileLock
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from ..agents.models import Model, open_model
from ..agents.state import Context, Request, State
from ..core.errors import UsageError, VouchError
from ..core.home import home
from ..core.results.session import Decision, SessionResult
from .outcome import result_of
from .store import Session, now
from .wiring import build_graph

# Takes a node's name and a line of progress.
Listener = Callable[[str, str], None]

EMBEDDED_NOTE = (
    "No model is configured, so the small embedded one runs on this machine. For real work choose a "
    "stronger one: --model google_genai:NAME, bedrock_converse:NAME or openai:NAME."
)

_models: set[Model] = set()


def create(request: Request) -> Session:
    """Store a session without running it; `resume` does that, in this process or another."""
    session = Session.new()
    _store(session, _context(session, request, None))
    return session


def start(request: Request, listen: Listener | None = None) -> SessionResult:
    session = Session.new()
    context = _context(session, request, listen)
    with session.owned():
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
    session.create(request.job, title, request.root, request.model_dump_json(), result)


def resume(
    session: Session, decision: Decision | None = None, listen: Listener | None = None, **overrides: object
) -> SessionResult:
    """Go on after an interruption, or with a person's decision. No finished model call is made again.

    `overrides` are settings for this run, such as a higher cap.
    """
    with session.owned():
        result = session.result()
        decision = decision and decision.model_copy(update={"time": now()})
        # While we own it, nothing else is running it.
        if decision and decision.action == "reject" and result.status in ("running", "interrupted"):
            result = result.model_copy(
                update={"status": "rejected", "decisions": [*result.decisions, decision]}
            )
            session.save(result)
            return result
        if decision:
            _check(decision, result)
        elif result.status not in ("running", "interrupted"):
            return result
        request = Request.model_validate_json(session.request())
        settings = request.settings.changed(**overrides)
        request = request.model_copy(update={"settings": settings})
        context = _context(session, request, listen, calls=not decision or decision.action == "guide")
        return _drive(session, context, decision)


def stop_models() -> None:
    """End the model calls of every session in this process, for a signal handler."""
    for model in list(_models):
        model.close()


def _check(decision: Decision, result: SessionResult) -> None:
    if result.status != "waiting":
        raise UsageError(f"session {result.session} is {result.status}, and not waiting for review")
    if result.applied and decision.action != "accept":
        raise UsageError(f"this patch is applied; first run: vouchgraph undo {result.session}")
    if decision.action == "accept" and not (result.patch or result.code):
        raise UsageError(f"session {result.session} has nothing to accept; pick a candidate, or guide it")
    if decision.action == "pick" and decision.text not in result.candidates:
        raise UsageError(f"there is no candidate {decision.text}; there are: {', '.join(result.candidates)}")
    if decision.action == "guide" and not decision.text.strip():
        raise UsageError("the guidance is empty")


def _context(session: Session, request: Request, listen: Listener | None, *, calls: bool = True) -> Context:
    def progress(node: str, text: str) -> None:
        if listen:
            listen(node, text)

    def say(node: str, text: str) -> None:
        session.note(node, text.encode(errors="replace").decode())
        progress(node, text)

    model = open_model(request.settings, session, lambda text: progress("model", text), needed=calls)
    return Context(request, model, say)


def _drive(session: Session, context: Context, decision: Decision | None) -> SessionResult:
    config: Any = {
        "configurable": {"thread_id": session.id},
        "max_concurrency": context.model.concurrency + 1,
    }
    before = session.result()
    notes = [] if context.request.settings.model else [EMBEDDED_NOTE]
    _models.add(context.model)
    try:
        session.save(before.model_copy(update={"status": "running"}))
        context.say("session", " ".join([f"{session.id} on {context.model.name}.", *notes]))
        with _checkpoints() as saver:
            graph: Any = build_graph().compile(saver)  # pyright: ignore[reportUnknownMemberType]
            entry = None if graph.get_state(config).values else {"request": context.request.model_dump()}
            answer: Command[Any] | None = Command(resume=decision.model_dump()) if decision else None
            values = graph.invoke(answer or entry, config, context=context, durability="sync")
        result = result_of(
            session.id, State.model_validate(values), context, waiting="__interrupt__" in values
        )
    except BaseException as error:
        cause = str(error) if isinstance(error, VouchError) else type(error).__name__
        update = {"status": "interrupted", "verdict": None, "reason": cause, "usage": context.model.usage()}
        session.save(before.model_copy(update=update))
        if isinstance(error, VouchError):
            error.args = (f"{error}\nTo go on: vouchgraph resume {session.id}",)
            error.fields["session"] = session.id
        raise
    finally:
        _models.discard(context.model)
        context.model.close()
    result = result.model_copy(update={"notes": [*result.notes, *notes], "applied": before.applied})
    session.save(result)
    return result


@contextmanager
def _checkpoints() -> Generator[SqliteSaver]:
    path = home("stores") / "checkpoints.db"
    with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as db:
        saver = SqliteSaver(db)
        with FileLock(f"{path}.lock"):
            saver.setup()
        yield saver
