"""Who may use the page: only a browser on this machine that was given the printed address.

The secret is the first part of every path, and not a cookie: a browser sends a cookie to every port of
its host, and so to another user's server too.
"""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since an SSH tunnel may have another at its near end.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    """Refuse every request that is not the user's own, before `app` sees it."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        # Each run has new addresses, so its style and scripts cannot go stale.
        keep = "max-age=86400" if scope["path"].startswith(f"/{token}/static/") else "no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": keep})
            await send(message)

        refusal = _refusal(scope, token)
        await (PlainTextResponse(refusal, 403) if refusal else app)(scope, receive, send_with_headers)

    return guard


def _refusal(scope: Scope, token: str) -> str | None:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return "This page answers only as 127.0.0.1 or localhost."
    if origin != f"http://{host}" and (origin is not None or scope["method"] not in ("GET", "HEAD")):
        return "This page takes requests only from itself."
    given = scope["path"].removeprefix("/").partition("/")[0]
    if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
        return "Open the address that `vouchgraph ui` printed. It is a new one at each start."
    return None
