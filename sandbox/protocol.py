"""The one contract that every back end keeps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Limits:
    """`output_bytes` holds for each of the two streams; a command that prints more is stopped."""

    seconds: float = 60
    memory_mb: int = 4096
    processes: int = 512
    output_bytes: int = 16 * 2**20
    file_mb: int = 1024


@dataclass(frozen=True)
class Command:
    """A program to run in `workspace`. Paths are the same inside the sandbox as outside.

    It reads the system and `readable`, and writes `workspace`, `writable` and a private temporary
    folder (`TMPDIR` and `HOME`). Its environment is a minimal one plus `env`. A remote back end
    leaves behind each file of `readable` whose name `is_secret`.
    """

    argv: Sequence[str]
    workspace: Path
    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict[str, str])
    stdin: bytes = b""
    limits: Limits = Limits()
    is_secret: Callable[[str], bool] | None = None


@dataclass(frozen=True)
class Completed:
    """How a command ended. After `timed_out` or `truncated`, `exit_code` is never 0.

    Death by signal N is 128 + N, so a command that was stopped at any limit has 137.
    """

    exit_code: int
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool = False
    truncated: bool = False


class Sandbox(Protocol):
    """Runs untrusted code with no network. Safe to call from several threads."""

    @property
    def name(self) -> str: ...

    @property
    def remote(self) -> bool:
        """Whether files leave this machine. Python and Node in `argv` then stand for the remote ones."""
        ...

    @property
    def identity(self) -> str:
        """For the keys of caches: it differs where the same command could end differently."""
        ...

    def run(self, command: Command) -> Completed:
        """Run the command and leave no process behind.

        A command that fails, or is not found (127), is a `Completed`. `SandboxError` means that the
        sandbox itself could not start, and `UsageError` that the command is one that no system takes.
        """
        ...
