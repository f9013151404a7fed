"""The back end that gives a command its own namespaces, through the `bwrap` program."""

import os
import shutil
import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from ..core.errors import SandboxError
from . import seccomp
from .devices import device_copies
from .process import Launch, in_memory, run_process
from .protocol import Command, Completed
from .system import environment, limited, readable_paths, system_paths, writable_paths
from .usage import excess
from .warden import tree

_MEMORY_FOLDERS = ("/tmp", "/dev/shm")
_ISOLATION = "--unshare-all --unshare-user --cap-drop ALL --die-with-parent --new-session --as-pid-1"


class Bubblewrap:
    name = identity = "bubblewrap"
    remote = False

    def __init__(self) -> None:
        program = shutil.which("bwrap")
        if program is None:
            raise SandboxError("bwrap is not on PATH; install the system package bubblewrap")
        self._program = os.path.abspath(program)
        self._filter = seccomp.for_namespaces()

    def run(self, command: Command) -> Completed:
        writable = writable_paths(command)
        layout = mounts([*system_paths(), *readable_paths(command)], writable)
        return self.run_in(command, writable[0], layout, device_copies())

    def run_in(
        self, command: Command, folder: str, layout: Sequence[str], devices: Mapping[str, str]
    ) -> Completed:
        """Run in `folder` of the file system that `layout`, bwrap's own options, describes."""
        argv = [self._program, *_ISOLATION.split(), "--proc", "/proc", "--dev", "/dev"]
        for device, copy in devices.items():
            argv += ["--dev-bind", copy, device]
        for private in _MEMORY_FOLDERS:
            argv += ["--tmpfs", private]
        argv += layout
        # Root could otherwise write the kernel's settings in /proc/sys, even with no capability.
        for fixed in ("/proc", "/dev", "/"):
            argv += ["--remount-ro", fixed]
        for name, value in environment(command, Path("/tmp")).items():
            argv += ["--setenv", name, value]
        # Process 1 is a shell: it reaps orphans, and when it exits the kernel ends all that is left.
        # Its own remarks, such as "Killed", are not the command's output.
        init = f"exec 3>&2 2>/dev/null; (exec 2>&3 3>&-; {limited(command.limits, 1)}); exit $?"
        with in_memory(self._filter) as fd:
            argv += ["--seccomp", str(fd), "--chdir", folder, "--"]
            argv += ["/bin/sh", "-c", init, "sandbox", *command.argv]
            watch = partial(excess, memory_folders=_MEMORY_FOLDERS)
            return run_process(Launch(argv, _stop, watch, [fd]), command)


def _stop(launcher: int) -> None:
    """Kill process 1, so that bwrap exits only after the namespace is empty."""
    inside = tree.children(launcher)
    with suppress(ProcessLookupError):
        if inside:
            os.kill(inside[0], signal.SIGKILL)
            os.kill(launcher, signal.SIGCONT)
        else:
            os.killpg(launcher, signal.SIGKILL)


def mounts(readable: Iterable[str], writable: Iterable[str]) -> list[str]:
    """Mount each path where it really is, and repeat the symbolic links that lead there."""
    links: dict[str, str] = {}
    options: dict[str, str] = {}
    for option, paths in (("--ro-bind", readable), ("--bind", writable)):
        for path in paths:
            real, followed = _system_route(path) if path in system_paths() else _route(path)
            options[real] = option
            links.update(followed)
    mounted: dict[str, str] = {}
    for path, option in sorted(options.items()):
        above = {mounted[parent] for parent in _parents(path) if parent in mounted}
        if not above & {"--bind", option}:
            mounted[path] = option
    arguments = [word for path, option in mounted.items() for word in (option, path, path)]
    for link, target in links.items():
        if mounted.keys().isdisjoint(_parents(link)):
            arguments += ["--symlink", target, link]
    return arguments


def _parents(path: str) -> Iterator[str]:
    while path != "/":
        path = os.path.dirname(path)
        yield path


def _route(path: str) -> tuple[str, dict[str, str]]:
    """The real path of something that exists, and each link that is followed on the way."""
    links: dict[str, str] = {}
    real = "/"
    for part in filter(None, path.split("/")):
        step = os.path.normpath(os.path.join(real, part))
        if os.path.islink(step):
            links[step] = os.readlink(step)
            step, further = _route(os.path.join(real, links[step]))
            links |= further
        real = step
    return real, links


_system_route = cache(_route)
