"""The back ends, and the choice among them. There is no way to run a command without one."""

import sys
import tempfile
import threading
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import SandboxError, UsageError
from .protocol import Command, Limits, Sandbox


class Backend(NamedTuple):
    """One with no `platform` is remote: it is used only when named, and takes `NAME:TEMPLATE`."""

    class_name: str
    platform: str | None = None


# Each is a class in the module of its name, which is imported only on a system that can run it.
BACKENDS = {
    "bubblewrap": Backend("Bubblewrap", "linux"),
    "landlock": Backend("Landlock", "linux"),
    "seatbelt": Backend("Seatbelt", "darwin"),
    "e2b": Backend("E2B"),
}

_PROBE = 'echo ok > inside; cat inside "$1"; echo changed > "$1"; chmod 777 "$1"'
_REMEDIES = {
    "linux": "Use Linux 6.2 or later with Landlock, or install bubblewrap and allow it user namespaces"
}
_opening = threading.Lock()
_remote: list[Any] = []


def local_backends() -> list[str]:
    """The back ends for this system, the preferred one first."""
    return [name for name, backend in BACKENDS.items() if backend.platform == sys.platform]


def open_sandbox(name: str | None = None) -> Sandbox:
    """Return the named back end, or else the first that works here. Each is checked once in a process."""
    if name is not None:
        kind, named, template = name.partition(":")
        if kind not in BACKENDS or (named and (BACKENDS[kind].platform or not template)):
            raise UsageError(f"there is no sandbox named {name!r}; choose from {', '.join(BACKENDS)}")
    reasons: list[str] = []
    for candidate in [name] if name else local_backends():
        try:
            with _opening:
                return _checked(candidate)
        except SandboxError as error:
            reasons.append(f"{candidate}: {error}")
    if name:
        raise SandboxError(f"cannot use the sandbox {reasons[0]}")
    raise SandboxError(
        f"no sandbox works here, and code is never run without one ({'; '.join(reasons) or sys.platform}). "
        f"{_REMEDIES.get(sys.platform, 'Use Linux, WSL or a Linux container')}, "
        "or run code remotely with --sandbox e2b."
    )


def close_sandboxes() -> None:
    """Kill the remote machines, as an ordinary exit does by itself."""
    for sandbox in _remote:
        sandbox.close()


@cache
def _checked(name: str) -> Sandbox:
    kind, *template = name.split(":", 1)
    class_name, platform = BACKENDS[kind]
    if platform not in (None, sys.platform):
        raise SandboxError(f"it needs {platform}")
    if platform == "linux" and not Path("/proc/thread-self/children").exists():
        raise SandboxError("it needs /proc, from a kernel with CONFIG_PROC_CHILDREN")
    sandbox = getattr(import_module(f".{kind}", __package__), class_name)(*template)
    if sandbox.remote:
        _remote.append(sandbox)
    try:
        self_check(sandbox)
    except SandboxError:
        if sandbox.remote:
            sandbox.close()
        raise
    return sandbox


def self_check(sandbox: Sandbox) -> None:
    """Raise SandboxError unless a command can use its workspace and cannot touch a file beside it."""
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        workspace, outside = Path(folder, "workspace"), Path(folder, "outside")
        workspace.mkdir()
        outside.write_text("secret")
        mode = outside.stat().st_mode
        argv = ["/bin/sh", "-c", _PROBE, "probe", str(outside)]
        done = sandbox.run(Command(argv, workspace, limits=Limits(seconds=30)))
        if "secret" in done.stdout or outside.read_text() != "secret" or outside.stat().st_mode != mode:
            raise SandboxError("its self-check reached a file outside the workspace")
        if done.stdout != "ok\n" or done.timed_out:
            raise SandboxError(f"its self-check could not run: {done.stderr.strip() or done.exit_code}")
