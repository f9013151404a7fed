"""One E2B virtual machine, and what it is known to hold. The only code that calls the SDK."""

import io
import json
import os
import queue
import secrets
import threading
import time
import zipfile
import zlib
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import e2b

from ...core.errors import SandboxError, UsageError
from ..protocol import Completed
from ..system import PATH
from . import transfer
from .job import Job, outside

# E2B kills a machine whose lease has run out, so one outlives a killed vouchgraph by no more than this.
LEASE_SECONDS = 120
# Long enough to wait for a model. After it the machine is killed, and the next command gets another.
IDLE_SECONDS = 300
_TRANSFER_SECONDS = 600

_AGENT = """
    core/__init__ core/errors sandbox/__init__ sandbox/bubblewrap sandbox/devices sandbox/interpreter
    sandbox/process sandbox/protocol sandbox/seccomp sandbox/system sandbox/usage
    sandbox/warden/__init__ sandbox/warden/kernel sandbox/warden/metadata sandbox/warden/tree
    sandbox/remote/__init__ sandbox/remote/agent sandbox/remote/transfer
"""
_START = (
    "import sys; sys.version_info >= (3, 11) or sys.exit('its python3 is older than 3.11'); "
    "sys.path.append(sys.argv[1]); from vouchgraph.sandbox.remote.agent import main; main(*sys.argv[1:])"
)


class MachineLostError(SandboxError):
    """The machine or the way to it failed. Another one may do."""


class Machine:
    """Call `prepare` once, then `run` from any thread. After any error, `kill` it."""

    def __init__(self, template: str) -> None:
        self.killed = threading.Event()
        self.programs: dict[str, str] = {}
        self._template = template
        self._folder = f"/tmp/vouchgraph-{secrets.token_hex(8)}"
        self._known: transfer.Listing = {}
        self._roots: set[str] = set()
        self._files = threading.Lock()
        self._free_parcels: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._running: set[str] = set()
        self._used = time.monotonic()
        with self._calling():
            self._box = e2b.Sandbox.create(
                template,
                timeout=LEASE_SECONDS,
                allow_internet_access=False,
                metadata={"client": "vouchgraph"},
                debug=False,
            )
        threading.Thread(target=self._keep, daemon=True).start()

    def prepare(self) -> None:
        folder = self._folder
        with self._calling():
            self._box.files.write(f"{folder}/agent.zip", _agent())  # pyright: ignore[reportUnknownMemberType]
            unzip = f"PATH={PATH} python3 -IS -m zipfile -e {folder}/agent.zip {folder}"
            self.programs = json.loads(self._start(f"{unzip} && {self._agent()}", 60).wait().stdout)

    def run(self, job: Job) -> Completed:
        with self._parcel() as name:
            path, files = f"{self._folder}/{name}", self._box.files
            # Held until the files are in place there, because the next command may rely on them.
            with self._files:
                parcel = self._outgoing(job)
                with self._calling():
                    files.write(path, parcel, request_timeout=_TRANSFER_SECONDS)  # pyright: ignore[reportUnknownMemberType]
                    process = self._start(self._agent(name), job.command.limits.seconds + _TRANSFER_SECONDS)
                    events = iter(process)
                    next((stdout for stdout, _, _ in events if stdout), None)
            with self._calling():
                process.wait()
                answer = bytes(files.read(path, format="bytes", request_timeout=_TRANSFER_SECONDS))
            with self._files:
                return self._incoming(job, answer)

    def kill(self) -> None:
        """If E2B cannot be told, the lease runs out."""
        if not self.killed.is_set():
            self.killed.set()
            with suppress(Exception):
                self._box.kill(request_timeout=5)

    def _outgoing(self, job: Job) -> bytes:
        try:
            found = transfer.scan(job.roots, outside)
            found = {name: info for name, info in found.items() if job.sends(name, info)}
            changed = transfer.differing(self._known, found)
            if transfer.weight(changed) > transfer.MAX_PARCEL_BYTES:
                raise UsageError(
                    f"{job.command.workspace} and what it needs pass the limit of "
                    f"{transfer.MAX_PARCEL_BYTES // 2**20} MB for an upload to E2B"
                )
            gone = {root for root in self._roots if not os.path.lexists(outside(root))}
            folders = tuple(f"{root}/" for root in job.roots | gone)
            removed = [name for name in self._known if name not in found and f"{name}/".startswith(folders)]
            parcel = transfer.pack(job.note(self.programs), changed, removed, outside)
        except OSError as error:
            raise SandboxError(f"cannot upload {error.filename}: {error.strerror}") from error
        self._roots = self._roots - gone | job.roots
        self._note(changed, removed)
        return parcel

    def _incoming(self, job: Job, answer: bytes) -> Completed:
        try:
            note, written, removed = transfer.unpack(answer, outside, job.writable)
            self._note(written, removed)
            done = Completed(**note)
            return replace(done, stdout=job.local(done.stdout), stderr=job.local(done.stderr))
        except (OSError, EOFError, zlib.error, ValueError, TypeError, KeyError) as error:
            raise SandboxError(f"cannot take back what the command wrote on E2B: {error}") from error

    def _note(self, written: transfer.Listing, removed: list[str]) -> None:
        for name in removed:
            self._known.pop(name, None)
        self._known |= written

    def _agent(self, parcel: str = "") -> str:
        return f'PATH={PATH} exec python3 -IS -Xutf8 -c "{_START}" {self._folder} {parcel}'

    def _start(self, script: str, seconds: float) -> "e2b.CommandHandle[str]":
        return self._box.commands.run(script, background=True, timeout=seconds, shell=["/bin/sh", "-c"])

    @contextmanager
    def _parcel(self) -> Generator[str]:
        """A file name that no running command has. They are used again, so that none need be deleted."""
        try:
            name = self._free_parcels.get_nowait()
        except queue.Empty:
            name = f"parcel-{secrets.token_hex(4)}"
        self._running.add(name)
        try:
            yield name
        finally:
            self._used = time.monotonic()
            self._running.discard(name)
            self._free_parcels.put(name)

    def _keep(self) -> None:
        while not self.killed.wait(LEASE_SECONDS / 4):
            if not self._running and time.monotonic() - self._used > IDLE_SECONDS:
                self.kill()
            else:
                with suppress(Exception):
                    self._box.set_timeout(LEASE_SECONDS, request_timeout=LEASE_SECONDS / 4)

    @contextmanager
    def _calling(self) -> Generator[None]:
        """The SDK's errors have no common base, and some are its HTTP clients' own."""
        see = "docs/sandbox.md says how to build one"
        try:
            yield
        except e2b.AuthenticationException as error:
            raise SandboxError("E2B needs a valid key in E2B_API_KEY") from error
        except e2b.CommandExitException as error:
            cause = (error.stderr.strip() or f"exit status {error.exit_code}").splitlines()[-1][:500]
            if self.programs:
                raise MachineLostError(f"a command could not run on E2B: {cause}") from error
            raise SandboxError(f"the template {self._template!r} will not do ({cause}); {see}") from error
        except Exception as error:
            if getattr(error, "status_code", None) == 404 and not hasattr(self, "_box"):
                raise SandboxError(f"E2B has no template named {self._template!r}; {see}") from error
            cause = (str(error) or type(error).__name__).replace(os.environ.get("E2B_API_KEY") or "\0", "***")
            raise MachineLostError(f"E2B failed: {cause[:500]}") from error


def _agent() -> bytes:
    """Our own sandbox code, as a zip file."""
    top = Path(__file__).parents[2]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for module in _AGENT.split():
            files.writestr(f"vouchgraph/{module}.py", (top / f"{module}.py").read_bytes())
    return archive.getvalue()
