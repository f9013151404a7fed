"""Each way to stop has a name, and the exit status that goes with it."""

import errno
import shlex
import sys
from collections.abc import Generator
from contextlib import contextmanager


class VouchError(Exception):
    """An expected failure. Its message is for the user, and names the cause."""

    exit_code = 3

    def __init__(self, message: str, **fields: str) -> None:
        """`fields` join the message in `--json` output."""
        super().__init__(message)
        self.fields = fields


class UsageError(VouchError):
    """Bad usage or input."""

    exit_code = 2


class ProviderError(VouchError):
    """The model's provider refused, or did not answer within the retries."""


class SandboxError(VouchError):
    """No sandbox can be had, or one could not start a command."""


class CheckerError(VouchError):
    """A type checker crashed or could not read its settings: neither clean nor a type error."""


class CapReachedError(VouchError):
    """The next model call could pass `--max-tokens-total` or `--max-cost`, so it was not made."""

    exit_code = 1


class BatchCapError(VouchError):
    """The same for a batch's caps. Unlike a session's own, it leaves the session to be resumed."""

    exit_code = 1


@contextmanager
def explained() -> Generator[None]:
    """A disk can fill up under any write, and that is no fault of the program."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise disk_full(error.filename) from error


def missing_extra(feature: str, extra: str) -> UsageError:
    """Only this interpreter's pip knows vouchgraph; another would look for that name on the index."""
    command = shlex.join([sys.executable, "-m", "pip", "install", f"vouchgraph[{extra}]"])
    return UsageError(f"{feature} needs the extra `{extra}`: {command}")


def disk_full(where: object) -> VouchError:
    return VouchError(
        f"the disk is full{f' at {where}' if where else ''}; `vouchgraph sessions prune` makes room"
    )
