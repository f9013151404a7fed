"""The back ends, and the choice among them. There is no way to run a command without one."""

import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SandboxError, UsageError
from .protocol import Command, Limits, Sandbox


class Backend(NamedTuple):
    class_name: str
    platform: str | None = None


# Each is a class in the module of its name, which is imported only on a system that can run it.
BACKENDS = {
    "bubblewrap": Backend("Bubblewrap", "linux"),
    "landlock": Backend("Landlock", "linux"),
}

_PROBE = 'echo ok > inside; cat inside "$1"; echo changed > "$1"; chmod 777 "$1"'


def open_sandbox(name: str | None = None) -> Sandbox:
    """Return the named back end, or else the first that works here. Each is checked once in a process."""
    if name is not None and name not in BACKENDS:
        raise UsageError(f"there is no sandbox named {name!r}; choose from {', '.join(BACKENDS)}")
    reasons: list[str] = []
    for candidate in [name] if name else BACKENDS:
        try:
            return _checked(candidate)
        except SandboxError as error:
            reasons.append(f"{candidate}: {error}")
    if name:
        raise SandboxError(f"cannot use the sandbox {reasons[0]}")
    raise SandboxError(
        f"no sandbox works here, and code is never run without one ({'; '.join(reasons)}). "
        "Use Linux 6.2 or later with Landlock, or install bubblewrap and allow it user namespaces."
    )


@cache
def _checked(name: str) -> Sandbox:
    class_name, platform = BACKENDS[name]
    if platform not in (None, sys.platform):
        raise SandboxError(f"it needs {platform}")
    if platform == "linux" and not Path("/proc/thread-self/children").exists():
        raise SandboxError("it needs /proc, from a kernel with CONFIG_PROC_CHILDREN")
    sandbox: Sandbox = getattr(import_module(f".{name}", __package__), class_name)()
    self_check(sandbox)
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
