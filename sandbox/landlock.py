"""The back end that needs only the kernel: Landlock for files, and seccomp for what that leaves open."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ..core.errors import SandboxError
from . import seccomp
from .process import Launch, in_memory, run_process, terminate
from .protocol import Command, Completed
from .system import DEVICES, environment, limited, readable_paths, system_paths, writable_paths
from .usage import excess
from .warden import files
from .warden.main import Order

_START = "import sys; sys.path.append(sys.argv[1]); from warden.main import main; main(int(sys.argv[2]))"


class Landlock:
    name = identity = "landlock"
    remote = False

    def __init__(self) -> None:
        try:
            version = files.version()
        except OSError as error:
            raise SandboxError(f"Landlock is off in this kernel or container ({error.strerror})") from error
        if version < files.OLDEST_VERSION:
            raise SandboxError("before Linux 6.2, Landlock cannot stop a file from being truncated")
        self._scoped = version >= files.SCOPED_VERSION
        self._program = seccomp.for_landlock(scoped=self._scoped)

    def run(self, command: Command) -> Completed:
        writable = writable_paths(command)
        temporary = tempfile.mkdtemp(prefix="vouchgraph-")
        try:
            # The kernel counts all of the user's processes against the limit, not only the command's.
            script = limited(command.limits, _running_tasks())
            order = Order(
                argv=["/bin/sh", "-c", script, "sandbox", *command.argv],
                env=environment(command, Path(temporary)),
                workspace=writable[0],
                temporary=temporary,
                readable=[*system_paths(), "/proc", *readable_paths(command)],
                writable=[os.path.realpath(path) for path in (*writable, temporary)],
                devices=[device for device in DEVICES if os.path.exists(device)],
                program=self._program,
                scoped=self._scoped,
            )
            with in_memory(order.to_bytes()) as fd:
                argv = [sys.executable, "-IS", "-Xutf8", "-c", _START, os.path.dirname(__file__), str(fd)]
                return run_process(Launch(argv, terminate, excess, [fd]), command)
        finally:
            # The warden removes it, unless the warden never started.
            with suppress(OSError):
                os.rmdir(temporary)


def _running_tasks() -> int:
    """How many processes and threads the whole machine has."""
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
