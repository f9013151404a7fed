"""A loopback stand-in for E2B, behind its real SDK. It runs the commands, and keeps the leases.

Each machine has a file system of its own: the system's programs, this environment's packages at /opt/venv,
and an empty /tmp. So a path that was never uploaded fails as it would remotely.
"""

import base64
import email
import json
import os
import secrets
import selectors
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from vouchgraph.core.errors import SandboxError
from vouchgraph.sandbox import backends

KEY = "e2b_" + "0123456789" * 4
# How each template differs from the bare system.
TEMPLATES = {
    "vouchgraph": ["--ro-bind", sys.prefix, "/opt/venv", "--ro-bind", sys.base_prefix, sys.base_prefix],
    "system-python": [],
    "base": ["--ro-bind", os.devnull, shutil.which("bwrap") or ""],
}


class Machine:
    def __init__(self, folder, request):
        self.folder, self.request = folder, request
        self.deadline = time.monotonic() + request["timeout"]
        self.processes, self.uploads, self.ended = [], [], None
        (folder / "tmp").mkdir(parents=True)

    def start(self, process):
        argv = [
            "bwrap",
            "--unshare-user",
            "--unshare-net",
            "--uid",
            "1000",
            "--die-with-parent",
            "--clearenv",
        ]
        for name in ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/sys"):
            link = os.path.islink(name)
            argv += ["--symlink", os.readlink(name), name] if link else ["--ro-bind-try", name, name]
        argv += ["--bind", "/proc", "/proc", "--dev", "/dev", "--bind", self.folder / "tmp", "/tmp"]
        argv += [*TEMPLATES[self.request["templateID"]], "--chdir", "/", process["cmd"], *process["args"]]
        pipe = subprocess.PIPE
        self.processes.append(subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe))
        return self.processes[-1]

    def end(self, how):
        self.ended = self.ended or how
        for process in self.processes:
            process.kill()


class Service(ThreadingHTTPServer):
    """`before(method, path)` is called for each request, and may answer it with a status."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.machines, self.before = folder, {}, lambda method, path: None
        url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"E2B_API_URL": url, "E2B_SANDBOX_URL": url, "E2B_API_KEY": KEY, "NO_PROXY": "127.0.0.1"}

    @property
    def endings(self):
        return [machine.ended for machine in self.machines.values()]

    def service_actions(self):
        for machine in list(self.machines.values()):
            if not machine.ended and time.monotonic() > machine.deadline:
                machine.end("expired")

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        body, url = self.body(), urlsplit(self.path)
        if status := self.server.before(self.command, url.path):
            return self.answer(status, {"code": status, "message": "broken on purpose"})
        if "/sandboxes" in url.path:
            return self.control(url.path.split("/")[2:], body)
        machine = self.server.machines[self.headers["E2b-Sandbox-Id"]]
        if machine.ended:
            return self.answer(502, {"code": 502, "message": "The sandbox was not found"})
        if url.path == "/process.Process/Start":
            return self.stream(machine, json.loads(body[5:])["process"])
        if url.path == "/health":
            return self.answer(204)
        path = parse_qs(url.query)["path"][0]
        file = machine.folder / path.lstrip("/")
        if self.command == "GET":
            return self.answer(200, file.read_bytes())
        form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode())
        part = body.split(f"\r\n--{form.get_boundary()}".encode())[0]
        machine.uploads.append(part.partition(b"\r\n\r\n")[2])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(machine.uploads[-1])
        return self.answer(200, [{"name": file.name, "type": "file", "path": path}])

    do_POST = do_DELETE = do_GET

    def control(self, route, body):
        if self.headers["X-API-Key"] != KEY:
            return self.answer(401, {"code": 401, "message": f"Invalid API key {self.headers['X-API-Key']}"})
        if route == ["sandboxes"]:
            request, name = json.loads(body), secrets.token_hex(6)
            if request["templateID"] not in TEMPLATES:
                return self.answer(404, {"code": 404, "message": "template not found"})
            self.server.machines[name] = Machine(self.server.folder / name, request)
            about = {"templateID": request["templateID"], "clientID": "c", "envdVersion": "0.6.4"}
            return self.answer(201, {"sandboxID": name, "envdAccessToken": "token", **about})
        machine = self.server.machines[route[0]]
        if machine.ended:
            return self.answer(404, {"code": 404, "message": "sandbox not found"})
        if self.command == "DELETE":
            machine.end("killed")
        else:
            machine.deadline = time.monotonic() + json.loads(body)["timeout"]
        return self.answer(204)

    def stream(self, machine, config):
        self.send_response(200)
        self.send_header("Content-Type", "application/connect+json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        with machine.start(config) as process, selectors.DefaultSelector() as streams:
            self.frame({"event": {"start": {"pid": process.pid}}})
            for name in ("stdout", "stderr"):
                streams.register(getattr(process, name), selectors.EVENT_READ, name)
            while streams.get_map():
                for key, _ in streams.select():
                    if data := os.read(key.fd, 2**15):
                        self.frame({"event": {"data": {key.data: base64.b64encode(data).decode()}}})
                    else:
                        streams.unregister(key.fileobj)
        if machine.ended:
            self.close_connection = True
            return
        self.frame({"event": {"end": {"exitCode": process.returncode, "exited": True}}})
        self.frame({}, flags=2)
        self.wfile.write(b"0\r\n\r\n")

    def frame(self, message, flags=0):
        """As with E2B, a command runs on when its client has gone."""
        data = json.dumps(message).encode()
        with suppress(ConnectionError):
            self.wfile.write(b"%x\r\n%b%b\r\n" % (len(data) + 5, struct.pack(">BI", flags, len(data)), data))

    def body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while not chunks or chunks[-1]:
            chunks.append(self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2])
        return b"".join(chunks)

    def answer(self, status, content=b""):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def opened_or_skipped(name):
    try:
        return backends.open_sandbox(name)
    except SandboxError as error:
        return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@contextmanager
def e2b_stand_in():
    opened_or_skipped("bubblewrap")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, Service(Path(folder)) as service:
        threading.Thread(target=service.serve_forever, args=[0.02], daemon=True).start()
        backends.close_sandboxes()
        backends._checked.cache_clear()
        try:
            yield service
        finally:
            backends.close_sandboxes()
            backends._checked.cache_clear()
            service.shutdown()
            for machine in service.machines.values():
                machine.end("abandoned")
