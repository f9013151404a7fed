"""What each address does."""

import time
from collections.abc import Callable
from hashlib import sha256
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException as Refusal
from starlette.types import ASGIApp

from ...core.errors import UsageError, VouchError
from ...core.results.base import Record
from ...core.results.session import Decision, SessionResult
from ...graphs import background
from ...graphs.store import Session, count_sessions
from ...graphs.trace import read_exchange
from .export import export_html
from .guard import guarded
from .pages import STATIC, Search, list_page, render, session_values

_REDRAW_SECONDS = 3

router = APIRouter()


class Order(Record):
    """What a button asks for. `revision` is that of the page which the person saw."""

    action: Literal["accept", "reject", "pick", "guide", "apply", "undo", "resume", "cancel"]
    text: str = ""
    revision: str


def make_app(token: str) -> ASGIApp:
    """The whole page, below `/TOKEN/`."""
    app = FastAPI(openapi_url=None)
    app.state.base = f"/{token}"
    app.include_router(router, prefix=app.state.base)
    app.mount(f"/{token}/static", StaticFiles(directory=STATIC))
    for kind in (VouchError, Refusal, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return guarded(app, token)


def _found(prefix: str) -> Session:
    try:
        return Session.find(prefix)
    except UsageError as error:
        raise HTTPException(404, str(error)) from error


Found = Annotated[Session, Depends(_found)]
Asked = Annotated[Search, Query()]
Seen = Annotated[str, Header(alias="X-Revision")]


@router.get("/")
def sessions(request: Request, search: Asked, seen: Seen = "") -> Response:
    page = list_page(request.app.state.base, search, "sessions")
    return _unless_seen(seen, _digest(page), lambda: page)


@router.get("/review")
def pool(request: Request, search: Asked, seen: Seen = "") -> Response:
    page = list_page(request.app.state.base, search, "review")
    return _unless_seen(seen, _digest(page), lambda: page)


@router.get("/sessions/{prefix}")
def session_page(request: Request, session: Found, seen: Seen = "") -> Response:
    # Read first: what is drawn may then be newer than its revision, but never older.
    revision = _revision(session)

    def draw() -> bytes:
        values = session_values(session)
        result = values["result"]
        return render(
            "session",
            **values,
            base=request.app.state.base,
            nav="review" if result.status == "waiting" else "sessions",
            pool=count_sessions(waiting=True),
            subject=_subject(result),
            revision=revision,
            can_cancel=background.is_running(session),
        )

    return _unless_seen(seen, revision, draw)


@router.get("/sessions/{prefix}/call")
def model_call(session: Found, key: str) -> Response:
    return HTMLResponse(render("call", exchange=read_exchange(session, key)))


@router.get("/sessions/{prefix}/export")
def export(session: Found) -> Response:
    name = f'attachment; filename="vouchgraph-{session.id}.html"'
    return HTMLResponse(export_html(session), headers={"Content-Disposition": name})


@router.post("/sessions/{prefix}")
def act(session: Found, order: Order) -> Response:
    if order.action == "cancel":
        background.cancel(session)
    elif order.revision != _revision(session):
        raise HTTPException(409, "the session has changed since this page was drawn; look at it again")
    elif order.action in ("apply", "undo"):
        from ...graphs import applying

        (applying.apply if order.action == "apply" else applying.undo)(session)
    elif order.action == "resume":
        background.run(session)
    else:
        background.run(session, Decision(action=order.action, text=order.text))
    return Response(status_code=204)


def _revision(session: Session) -> str:
    # A checkpoint is written without an event, so a running session is also drawn anew now and then.
    tick = time.time() // _REDRAW_SECONDS if session.summary().status == "running" else 0
    return _digest(f"{session.revision()} {tick}".encode())


def _subject(result: SessionResult) -> str:
    """What a decision would be about; nothing while the session has no verdict."""
    return _digest(repr((result.winner, result.candidates)).encode()) if result.verdict else ""


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


def _unless_seen(seen: str, revision: str, draw: Callable[[], bytes]) -> Response:
    """An open page asks again and again, and gets nothing until there is news."""
    if seen == revision:
        return Response(status_code=204)
    return HTMLResponse(draw(), headers={"X-Revision": revision})


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        status, text = 400, "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())
    elif isinstance(error, Refusal):
        status, text = error.status_code, error.detail
    else:
        status, text = 400 if isinstance(error, UsageError) else 503, str(error)
    if request.method == "POST":
        return JSONResponse({"error": text.encode(errors="replace").decode()}, status)
    return HTMLResponse(render("error", base=request.app.state.base, nav=None, pool=0, text=text), status)
