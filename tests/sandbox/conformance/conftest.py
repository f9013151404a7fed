"""Every test in this folder runs on every back end. All that a test reaches for, it has set up itself."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from vouchgraph.core.errors import SandboxError
from vouchgraph.sandbox.backends import BACKENDS, open_sandbox
from vouchgraph.sandbox.interpreter import Interpreter
from vouchgraph.sandbox.protocol import Command

PYTHON = Interpreter.own()
NAMES = [name for name, backend in BACKENDS.items() if backend.platform == sys.platform]
ATTEMPT = """
import os, sys
def attempt(action, *args, **named):
    try:
        action(*args, **named)
    except OSError:
        return "refused"
    return "done"
"""


@pytest.fixture(params=[*NAMES, "landlock-before-6.12"])
def sandbox(request, monkeypatch):
    name, _, older = request.param.partition("-")
    try:
        opened = open_sandbox(name)
    except SandboxError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    if not older:
        return opened
    monkeypatch.setattr("vouchgraph.sandbox.warden.files.version", lambda: 3)
    return type(opened)()


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def outside(tmp_path):
    """A file of the user's, in a folder whose name starts like the workspace's."""
    (tmp_path / "work-outside").mkdir()
    file = tmp_path / "work-outside/file"
    file.write_text("secret")
    return file


@pytest.fixture
def shell(sandbox, workspace):
    def run(script, *args, **options):
        return sandbox.run(Command(["sh", "-c", script, "sh", *map(str, args)], workspace, **options))

    return run


@pytest.fixture
def python(sandbox, workspace):
    """Runs a script in which `attempt(f, *args)` says "done" or "refused"."""

    def run(script, *args, readable=(), **options):
        argv = [str(PYTHON.executable), "-c", ATTEMPT + textwrap.dedent(script), *map(str, args)]
        return sandbox.run(Command(argv, workspace, [*PYTHON.readable, *readable], **options))

    return run


@pytest.fixture
def bystander():
    """A process outside the sandbox. Like the sandbox's own, it has no capability to shield it."""
    script = """
import ctypes, struct, sys
ctypes.CDLL(None).capset(struct.pack("Ii", 0x20080522, 0), bytes(24))
print(flush=True)
sys.stdin.read()
"""
    argv, env = [sys.executable, "-S", "-c", script], {"TOKEN": "secret"}
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, env=env, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        process.stdout.readline()
        yield process


@pytest.fixture
def survivors(workspace):
    """Lists the processes that still run in the workspace."""

    def running_here(folder):
        try:
            return os.path.samefile(folder / "cwd", workspace)
        except OSError:
            return False

    return lambda: [folder.name for folder in Path("/proc").glob("[0-9]*") if running_here(folder)]
