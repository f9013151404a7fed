"""What a command starts with on any back end: its paths, its environment and its limits."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from glob import glob
from pathlib import Path

from ..core.errors import SandboxError, UsageError
from .protocol import Command, Limits

PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")

# bwrap takes 9,000 arguments, its own among them, and Linux takes no argument of this size.
_MOST_ARGUMENTS = 8000
_ARGUMENT_BYTES = 128 * 1024

# Neither /usr nor /etc as a whole: projects live in /usr/src, and root may read /etc/shadow.
_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /nix/store
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include /usr/local/share
    /home/linuxbrew/.linuxbrew/Cellar /home/linuxbrew/.linuxbrew/lib /home/linuxbrew/.linuxbrew/opt
    /etc/alternatives /etc/ld.so.cache /etc/localtime /etc/os-release /etc/mime.types /etc/fonts
    /etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/services /etc/protocols
    /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/ca-trust/extracted /etc/crypto-policies
    /etc/*/mime.types /etc/httpd/conf/mime.types /etc/timezone /etc/debian_version /etc/lsb-release
    /etc/python3* /etc/java* /sys/devices/system/cpu
"""


@cache
def system_paths(patterns: str = _SYSTEM) -> tuple[str, ...]:
    return tuple(
        path for pattern in patterns.split() for path in sorted(glob(pattern)) if os.path.exists(path)
    )


def writable_paths(command: Command) -> list[str]:
    """The workspace, then the other paths that the command may write. All of them must exist."""
    paths = [os.path.abspath(path) for path in (command.workspace, *command.writable)]
    for path in paths:
        if not os.path.exists(path):
            raise SandboxError(f"the sandbox cannot write {path}: it does not exist")
    return paths


def readable_paths(command: Command) -> list[str]:
    """The paths beyond the system's that the command may read, less those that do not exist."""
    return [os.path.abspath(path) for path in command.readable if os.path.exists(path)]


def environment(command: Command, temporary: Path) -> dict[str, str]:
    """The command's whole environment. Refuses a command that no system could start."""
    # Numeric libraries reserve memory for a thread on each core, which would use up the limit.
    threads = str(min(4, os.cpu_count() or 1))
    variables = {
        "PATH": PATH,
        "LANG": "C.UTF-8",
        "HOME": str(temporary),
        "TMPDIR": str(temporary),
        "OMP_NUM_THREADS": threads,
        # git gives up on a settings file that it sees and cannot read, and that file may hold a token.
        "GIT_CONFIG_NOSYSTEM": "1",
        **command.env,
    }
    _check(command.argv, variables)
    return variables


def _check(argv: Sequence[str], variables: Mapping[str, str]) -> None:
    if not argv or not argv[0]:
        raise UsageError("the command is empty")
    if len(argv) > _MOST_ARGUMENTS:
        raise UsageError(f"a command may have at most {_MOST_ARGUMENTS} arguments")
    if bad := [name for name in variables if not name or "=" in name]:
        raise UsageError(f"{bad[0]!r} cannot name an environment variable")
    try:
        words = [os.fsencode(text) for text in (*argv, *map("=".join, variables.items()))]
    except UnicodeEncodeError as error:
        raise UsageError(f"a command or its environment is not valid text ({error.reason})") from error
    if any(b"\0" in word for word in words):
        raise UsageError("a command or its environment holds a NUL character")
    if max(map(len, words)) >= _ARGUMENT_BYTES:
        raise UsageError(f"an argument or a variable must be shorter than {_ARGUMENT_BYTES // 1024} kB")


def limited(limits: Limits, other_tasks: int) -> str:
    """A shell script that sets the kernel's limits, prints one byte and becomes the command in "$@".

    A limit that cannot be set is already lower. The one on processes is -u in bash and -p in dash. The one
    on memory is on data, because node and others reserve far more address space than they use. If the
    byte cannot be printed, vouchgraph died before the command was tied to it.
    """
    tasks = limits.processes + other_tasks
    return (
        f"{{ ulimit -c 0; ulimit -f {limits.file_mb * 2048}; ulimit -d {limits.memory_mb * 1024}; "
        f'ulimit -u {tasks} || ulimit -p {tasks}; }} 2>/dev/null; printf . && exec "$@"'
    )
