"""Every test in this folder runs on every back end. All that a test reaches for, it has set up itself."""

import subprocess
import sys
import textwrap

import psutil
import pytest

from support.e2b import e2b_stand_in, opened_or_skipped
from vouchgraph.sandbox.backends import local_backends
from vouchgraph.sandbox.interpreter import Interpreter
from vouchgraph.sandbox.protocol import Command

PYTHON = Interpreter.own()
NAMES = [*local_backends(), *["landlock-before-6.12", "e2b"] * (sys.platform == "linux")]
ATTEMPT = """
import os, sys
def attempt(action, *args, **named):
    try:
        action(*args, **named)
    except OSError:
        return "refused"
    return "done"
"""


@pytest.fixture(scope="module")
def e2b_service():
    with e2b_stand_in() as service:
        yield service


@pytest.fixture(params=NAMES)
def sandbox(request, monkeypatch):
    name, _, older = request.param.partition("-")
    for variable in request.getfixturevalue("e2b_service").env.items() if name == "e2b" else []:
        monkeypatch.setenv(*variable)
    opened = opened_or_skipped(name)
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
    """Lists the command lines of the processes that still run in the workspace, on the stand-in too."""
    return lambda: [
        each.info["cmdline"]
        for each in psutil.process_iter(["cwd", "cmdline"])
        if each.info["cwd"] == str(workspace)
    ]
