import functools
import subprocess

import pytest

from vouchgraph.core.errors import SandboxError, UsageError
from vouchgraph.sandbox import backends
from vouchgraph.sandbox.protocol import Completed


@pytest.fixture(autouse=True)
def unchecked(monkeypatch):
    monkeypatch.setattr(backends, "_checked", functools.cache(backends._checked.__wrapped__))


class Bare:
    def run(self, command):
        done = subprocess.run(command.argv, cwd=command.workspace, capture_output=True, text=True)
        return Completed(done.returncode, done.stdout, done.stderr, 0)


class Broken:
    def run(self, command):
        return Completed(126, "", "no shell", 0)


@pytest.mark.parametrize(("sandbox", "reason"), [(Bare(), "reached a file"), (Broken(), "no shell")])
def test_the_self_check_can_fail(sandbox, reason):
    with pytest.raises(SandboxError, match=reason):
        backends.self_check(sandbox)


@pytest.mark.parametrize("name", ["none", "", "e2b:", "landlock:template"])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(UsageError, match="bubblewrap, landlock"):
        backends.open_sandbox(name)


def test_the_default_is_the_first_that_works_but_a_name_never_falls_back(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("vouchgraph.sandbox.warden.files.version", lambda: 6)
    monkeypatch.setattr(backends, "self_check", lambda sandbox: None)
    assert backends.open_sandbox().name == "landlock"
    assert backends.open_sandbox() is backends.open_sandbox("landlock")
    with pytest.raises(SandboxError, match="not on PATH"):
        backends.open_sandbox("bubblewrap")


def test_with_none_the_error_gives_each_reason_and_the_remedy(monkeypatch, tmp_path):
    program = tmp_path / "bwrap"
    program.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("vouchgraph.sandbox.warden.files.version", lambda: 2)
    with pytest.raises(SandboxError, match=r"uid map.*truncated.*install bubblewrap"):
        backends.open_sandbox()


def test_another_system_is_told_so(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(SandboxError, match=r"WSL.*--sandbox e2b"):
        backends.open_sandbox()
    with pytest.raises(SandboxError, match="needs linux"):
        backends.open_sandbox("landlock")
