"""Runs a back end's launcher: feeds it, collects its output, holds it to its limits and ends it."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ..core.errors import SandboxError
from .protocol import Command, Completed, Limits

KILLED = 137
_CHUNK = 2**16
_WATCH_SECONDS = 0.1


@dataclass(frozen=True)
class Launch:
    """How a back end starts a command.

    `argv` prints one byte once the command is confined. It keeps both streams open until it exits, which
    it does only when all its processes are gone; `stop`, given its process id, makes that happen now.
    `excess`, given the same, names a limit that those processes have passed together.
    """

    argv: Sequence[str]
    stop: Callable[[int], None]
    excess: Callable[[int, Limits], str | None]
    pass_fds: Sequence[int] = ()


# Every running command watches this pipe. Nobody reads it, so one byte reaches them all.
_ALARM, _RAISE_ALARM = os.pipe()
_stopping = False


def stop_all() -> None:
    """End every running command and refuse new ones: each `run` raises KeyboardInterrupt in its thread.

    For a program on its way out. It does not block, so a signal handler may call it.
    """
    global _stopping
    _stopping = True
    os.write(_RAISE_ALARM, b"!")


def stopping() -> bool:
    return _stopping


def terminate(launcher: int) -> None:
    os.kill(launcher, signal.SIGTERM)


@contextmanager
def in_memory(data: bytes) -> Generator[int]:
    """A descriptor from which a launcher can read `data`."""
    with open(os.memfd_create("sandbox"), "r+b") as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


def run_process(launch: Launch, command: Command) -> Completed:
    started = time.monotonic()
    try:
        process = subprocess.Popen(
            launch.argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd="/",
            env={},
            pass_fds=launch.pass_fds,
            start_new_session=True,
        )
    except OSError as error:
        raise SandboxError(f"cannot start {launch.argv[0]}: {error.strerror}") from error
    with process:
        try:
            stdout, stderr, stopped = _exchange(process, launch, command, started)
        finally:
            if process.poll() is None:
                launch.stop(process.pid)
                process.wait()
    cap = command.limits.output_bytes
    errors = stderr[:cap].decode(errors="replace")
    if not stdout and not stopped:
        raise SandboxError(errors.strip() or f"{launch.argv[0]} ended with status {process.returncode}")
    if stopped not in (None, "time", "output"):
        errors += f"\nsandbox: stopped at its limit of {stopped}\n"
    code = process.returncode
    return Completed(
        exit_code=KILLED if stopped else code if code >= 0 else 128 - code,
        stdout=stdout[1 : cap + 1].decode(errors="replace"),
        stderr=errors,
        seconds=time.monotonic() - started,
        timed_out=stopped == "time",
        truncated=stopped == "output",
    )


def _exchange(
    process: "subprocess.Popen[bytes]", launch: Launch, command: Command, started: float
) -> tuple[bytearray, bytearray, str | None]:
    """Move bytes until the launcher ends or passes a limit. Return both streams, and that limit."""
    assert process.stdin and process.stdout and process.stderr  # noqa: PT018
    limits = command.limits
    stdout, stderr, unsent = bytearray(), bytearray(), memoryview(command.stdin)
    streams = {process.stdout.fileno(): stdout, process.stderr.fileno(): stderr}
    deadline, next_watch = started + limits.seconds, started + _WATCH_SECONDS
    with selectors.PollSelector() as selector:
        for fd in (*streams, _ALARM):
            selector.register(fd, selectors.EVENT_READ)
        os.set_blocking(process.stdin.fileno(), False)
        selector.register(process.stdin, selectors.EVENT_WRITE)
        while True:
            for key, _ in selector.select(min(deadline, next_watch) - time.monotonic()):
                if key.fd == _ALARM:
                    raise KeyboardInterrupt
                if key.fd in streams:
                    chunk = os.read(key.fd, _CHUNK)
                    streams[key.fd] += chunk
                    if not chunk:
                        selector.unregister(key.fd)
                elif not (unsent := _send(key.fd, unsent)):
                    selector.unregister(key.fd)
                    process.stdin.close()
            if max(len(stdout) - 1, len(stderr)) > limits.output_bytes:
                return stdout, stderr, "output"
            if streams.keys().isdisjoint(selector.get_map()):
                process.wait()
                return stdout, stderr, None
            now = time.monotonic()
            if now >= deadline:
                return stdout, stderr, "time"
            if now >= next_watch:
                if limit := launch.excess(process.pid, limits):
                    return stdout, stderr, limit
                next_watch = time.monotonic() + _WATCH_SECONDS


def _send(fd: int, data: memoryview) -> memoryview:
    """Write what fits and return the rest. A command need not read its input."""
    try:
        return data[os.write(fd, data[:_CHUNK]) :]
    except BrokenPipeError:
        return data[:0]
