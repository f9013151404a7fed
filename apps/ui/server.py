"""Serving the page on loopback."""

import secrets
import socket
from collections.abc import Callable

import uvicorn

from ...core.errors import UsageError
from ...graphs.store import count_sessions
from .pages import warm_up
from .routes import make_app


def serve(port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once it can be opened. Port 0 is any free one."""
    count_sessions()  # A store that cannot be opened is an error now, and not on the first page.
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = error.strerror.partition(" (")[0] if error.strerror else error
        raise UsageError(f"cannot listen on port {port} ({cause}); choose another with --port") from error
    warm_up()
    token = secrets.token_hex(16)
    # The access log would hold the token.
    config = uvicorn.Config(
        make_app(token),
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=3,
    )
    with listener:
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
        uvicorn.Server(config).run([listener])
