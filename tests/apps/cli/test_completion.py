import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from vouchgraph.apps.cli.main import app
from vouchgraph.core.results.base import Usage
from vouchgraph.core.results.session import SessionResult
from vouchgraph.graphs.store import Session


def offered(line):
    env = {"_VOUCHGRAPH_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    return CliRunner().invoke(app, env=env, prog_name="vouchgraph").stdout.split()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("vouchgraph ty", ["typecheck"]),
        ("vouchgraph vote --si", ["--since"]),
        ("vouchgraph mcp install c", ["claude-code", "codex", "cursor"]),
        ("vouchgraph cite --law u", ["ua", "us"]),
        ("vouchgraph typecheck --checker p", ["pyright"]),
        ("vouchgraph locate --method b", ["bm25"]),
        ("vouchgraph fix --rule se", ["semanticvote"]),
        ("vouchgraph fix --input-strategy sk", ["sketch"]),
        ("vouchgraph fix --sandbox la", ["landlock"]),
    ],
)
def test_commands_options_and_values_complete(line, words):
    assert offered(line) == words


def test_bash_completes_a_session_after_the_install(tmp_path):
    result = SessionResult(
        session="abc123", job="fix", status="done", verdict=None, reason="", usage=Usage(model="m")
    )
    Session("abc123").create("fix", "title", "/", "{}", result)
    script = """
        vouchgraph --install-completion >/dev/null; source ~/.bashrc
        COMP_WORDS=(vouchgraph show a); COMP_CWORD=2; _vouchgraph_completion vouchgraph; echo "${COMPREPLY[@]}"
    """
    env = os.environ | {"HOME": str(tmp_path), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    assert subprocess.check_output(["bash", "-c", script], env=env, text=True) == "abc123\n"
