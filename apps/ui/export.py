"""A session as one file, which opens anywhere and fetches nothing."""

from base64 import b64encode
from functools import partial
from hashlib import sha256

from markupsafe import Markup

from ...graphs.store import Session
from ...graphs.trace import read_exchange
from .pages import STATIC, render, session_values


def export_html(session: Session) -> str:
    """The session's page with its prompts and replies, and without the controls that need a server."""
    style, script = ((STATIC / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    )
    return render(
        "session",
        **session_values(session),
        base=None,
        style=Markup(style),
        script=Markup(script),
        policy=policy,
        exchange_of=partial(read_exchange, session),
    ).decode()
