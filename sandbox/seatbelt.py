"""The back end for macOS. nono writes and applies the Seatbelt profile; `keeper` ends the processes."""

import json
import os
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from .process import Launch, run_process, terminate
from .protocol import Command, Completed, Limits
from .system import DEVICES, environment, limited, readable_paths, system_paths, writable_paths
from .warden import REMOVE_TREE

_KEEPER = Path(__file__).with_name("keeper.py")
# Of /System only these: the user's files are below /System/Volumes. Of Homebrew, neither etc nor var.
_SYSTEM = """
    /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple /Library/Frameworks
    /Library/Developer/CommandLineTools /Applications/Xcode.app /private/var/select /private/var/db/dyld
    /private/var/db/timezone /var/select /var/db/xcode_select_link /etc/ssl/cert.pem /dev/fd
    /opt/homebrew/bin /opt/homebrew/Cellar /opt/homebrew/Frameworks /opt/homebrew/lib /opt/homebrew/opt
    /opt/homebrew/share /usr/local/Cellar /usr/local/Frameworks /usr/local/opt
"""
# nono's own profile leaves the system's services and shared memory open. The last rule that matches holds.
_RULES = (
    "(deny mach-lookup)",
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    "(deny ipc-posix-shm*)",
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    "(allow signal (target same-sandbox))",
    "(allow process-info* (target same-sandbox))",
    "(allow file-read-metadata)",
)


class Seatbelt:
    name = identity = "seatbelt"
    remote = False

    def run(self, command: Command) -> Completed:
        writable = writable_paths(command)
        with ExitStack() as stack:
            temporary = os.path.realpath(tempfile.mkdtemp(prefix="vouchgraph-"))
            stack.callback(_remove_if_empty, temporary)
            shell = ["/bin/sh", "-c", limited(command.limits, len(psutil.pids())), "sandbox"]
            order = {
                "argv": [*shell, *command.argv],
                "env": environment(command, Path(temporary)),
                "workspace": writable[0],
                "temporary": temporary,
                "readable": [*system_paths(), *system_paths(_SYSTEM), *readable_paths(command)],
                "writable": [*writable, temporary, *filter(os.path.exists, DEVICES)],
                "rules": _RULES,
                "cleanup": REMOVE_TREE,
            }
            file = stack.enter_context(tempfile.TemporaryFile())
            file.write(json.dumps(order).encode())
            file.seek(0)
            lifeline, ours = os.pipe()
            for end in (lifeline, ours):
                stack.callback(os.close, end)
            fds = [file.fileno(), lifeline]
            argv = [sys.executable, "-I", "-Xutf8", str(_KEEPER), *map(str, fds)]
            return run_process(Launch(argv, terminate, _excess, fds), command)


def _remove_if_empty(folder: str) -> None:
    """The keeper removes it, unless the keeper never started."""
    with suppress(OSError):
        os.rmdir(folder)


def _excess(keeper: int, limits: Limits) -> str | None:
    threads = memory = 0
    with suppress(psutil.Error):
        for process in psutil.Process(keeper).children(recursive=True):
            with suppress(psutil.Error):
                threads += process.num_threads()
                memory += process.memory_info().rss
    if threads > limits.processes:
        return f"{limits.processes} processes and threads"
    return f"{limits.memory_mb} MB of memory" if memory > limits.memory_mb * 2**20 else None
