import json

import pytest
import typer
from typer.testing import CliRunner

from support.projects import write
from vouchgraph.apps.cli.doctor import doctor
from vouchgraph.core.errors import SandboxError
from vouchgraph.sandbox.backends import local_backends

KEY = "sk-not-a-real-key-0123456789"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_MODEL", "openai:some-model")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    app = typer.Typer()
    app.command()(doctor)
    return lambda *args: CliRunner().invoke(app, ["--repo", str(tmp_path), *args], catch_exceptions=False)


def failures(result):
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ready"]) == (3, False)
    return {check["name"]: check["detail"] for check in report["checks"] if check["status"] == "failed"}


def test_a_working_setup_is_ready_and_its_key_is_not_shown(run):
    text, data = run(), run("--json")
    report = json.loads(data.stdout)
    assert (text.exit_code, data.exit_code, report["ready"]) == (0, 0, True)
    assert report["sandbox"] in local_backends()
    assert (report["model"], report["keys"]["OPENAI_API_KEY"]) == ("openai:some-model", True)
    assert {check["name"] for check in report["checks"]} >= {
        "git",
        "python",
        "mypy",
        "local extra",
        *local_backends(),
    }
    assert "`fix` can run" in text.stdout
    assert KEY not in text.output + data.output


def test_a_missing_key(run):
    assert failures(run("--json", "--model", "google_genai:gemini")) == {
        "model": "google_genai:gemini needs a key: set GOOGLE_API_KEY"
    }


def test_the_embedded_model_needs_its_extra(run, monkeypatch):
    monkeypatch.delenv("VOUCHGRAPH_MODEL")
    monkeypatch.setattr("vouchgraph.agents.models.providers.find_spec", lambda name: None)
    assert "vouchgraph[local]" in failures(run("--json"))["model"]


def test_no_git(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not installed" in failures(run("--json"))["git"]


def test_no_sandbox_gives_each_reason(run, monkeypatch):
    def refuse(name):
        raise SandboxError(f"no {name} today")

    monkeypatch.setattr("vouchgraph.sandbox.backends._checked", refuse)
    failed = failures(run("--json"))
    assert failed.keys() == {"sandbox", "python"}
    assert all(f"no {name} today" in failed["sandbox"] for name in local_backends())


def test_an_unusable_state_folder(run, monkeypatch, tmp_path):
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(write(tmp_path, {"file": ""}) / "file"))
    assert "VOUCHGRAPH_HOME" in failures(run("--json"))["state folder"]


def test_the_projects_interpreter_runs_only_in_the_sandbox(run, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran; printf 'bad\\033[2J' >&2; exit 1"
    write(tmp_path, {".venv/pyvenv.cfg": "", ".venv/bin/python": script})
    (tmp_path / ".venv/bin/python").chmod(0o755)
    assert "bad" in failures(run("--json"))["python"]
    assert "\x1b[2J" not in run().stdout
    assert not (tmp_path / "ran").exists()


def test_a_missing_folder_is_bad_usage(run, tmp_path):
    assert run("--repo", str(tmp_path / "missing")).exit_code == 2


def test_an_unknown_checker_is_bad_usage(run, tmp_path):
    write(tmp_path, {"pyproject.toml": "[tool.vouchgraph]\nchecker = 'other'"})
    result = run()
    assert result.exit_code == 2
    assert "no checker named 'other'" in result.stderr
