"""A command as the remote machine is to run it: which paths travel, and which programs are its own."""

import base64
import os
import re
import stat
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.errors import SandboxError
from ..interpreter import is_part_of_python
from ..protocol import Command
from ..system import PATH, environment, readable_paths, system_paths, writable_paths
from .transfer import is_below, travels

_WINDOWS = os.name == "nt"
_PROGRAM = re.compile(r"(?:(?P<python>(?:python|pypy)[\d.]*t?)|(?P<node>node))(?:\.exe)?", re.IGNORECASE)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")


def inside(path: str) -> str:
    """The name of a path in the sandbox. It is the same but on Windows, where `C:\\a` is `/C/a`."""
    return f"/{path[0]}{path[2:]}".replace("\\", "/") if _WINDOWS and _DRIVE.match(path) else path


def outside(name: str) -> str:
    if not _WINDOWS:
        return name
    if re.search(r"[\\:]", name):
        raise ValueError(f"Windows has no file named {name!r}")
    return f"{name[1]}:{name[2:]}".replace("/", "\\")


@dataclass(frozen=True)
class Job:
    """`mounts` maps each path that the command is given to the real one, which `roots` lists."""

    command: Command
    writable: list[str]
    mounts: dict[str, str]

    @classmethod
    def of(cls, command: Command) -> "Job":
        environment(command, Path())
        written = {inside(path): _real(path) for path in writable_paths(command)}
        if not command.workspace.is_dir():
            raise SandboxError(f"the sandbox cannot work in {command.workspace}: it is not a folder")
        writable = list(written.values())
        read = {inside(path): _real(path) for path in readable_paths(command) if _travels(path)}
        given = {name: real for name, real in read.items() if not is_below(real, writable)} | written
        roots = set(given.values())
        # A link that lies in an uploaded folder is there already.
        aliases = {name: real for name, real in given.items() if not is_below(name, roots)}
        return cls(command, writable, {root: root for root in roots} | aliases)

    @property
    def roots(self) -> set[str]:
        return set(self.mounts.values())

    def sends(self, name: str, info: os.stat_result) -> bool:
        is_secret = self.command.is_secret
        if is_secret and stat.S_ISREG(info.st_mode) and not is_below(name, self.writable):
            # Only the file's own name counts: the folders above a root may be called anything.
            return name in self.mounts or not is_secret(name.rpartition("/")[2])
        return travels(info)

    def note(self, programs: Mapping[str, str]) -> dict[str, Any]:
        """What the agent reads. `programs` has the template's `python` and `node`."""
        command = self.command
        env = {name: _inside_each(value) for name, value in command.env.items()}
        if "PATH" in env:
            env["PATH"] = f"{programs['python'].rpartition('/')[0]}:{env['PATH']}:{PATH}"
        return {
            "argv": [
                programs[kind] if (kind := _program(word)) and not self._holds(word) else inside(word)
                for word in command.argv
            ],
            "env": env,
            "stdin": base64.b64encode(command.stdin).decode(),
            "limits": asdict(command.limits),
            "writable": self.writable,
            "mounts": self.mounts,
        }

    def local(self, output: str) -> str:
        """Spell the paths in a command's output so that this machine finds them, in JSON too."""
        for root in sorted(self.roots, key=len) if _WINDOWS else []:
            output = output.replace(root, outside(root).replace("\\", "/"))
        return output

    def _holds(self, path: str) -> bool:
        return is_below(inside(path), self.mounts)


def _real(path: str) -> str:
    return inside(os.path.realpath(path))


def _program(word: str) -> str | None:
    named = _PROGRAM.fullmatch(os.path.basename(word))
    return named.lastgroup if named and os.path.isabs(word) and os.path.isfile(word) else None


def _travels(path: str) -> bool:
    """The system, Python and Node are the template's: this machine's would not run there."""
    return not (_program(path) or is_part_of_python(Path(path)) or is_below(path, system_paths()))


def _inside_each(value: str) -> str:
    return ":".join(map(inside, value.split(";"))) if _WINDOWS and _DRIVE.match(value) else value
