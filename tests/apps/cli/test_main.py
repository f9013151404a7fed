import subprocess
import sys

import pytest

from support.fixing import make_project

SCRIPT = """
import sys
from vouchgraph.apps.cli.main import app
app(sys.argv[2:], standalone_mode=False)
sys.exit(", ".join(name for name in sys.argv[1].split() if name in sys.modules) or 0)
"""


@pytest.mark.parametrize(
    ("args", "also"),
    [(["--help"], "pydantic numpy"), (["sessions"], "numpy"), (["locate", "-m", "clamp"], "")],
)
def test_commands_without_a_model_load_no_model_library(args, also, tmp_path):
    argv = [sys.executable, "-c", SCRIPT, f"langchain_core langgraph torch {also}", *args]

    done = subprocess.run(argv, cwd=make_project(tmp_path), capture_output=True, text=True, check=False)

    assert (done.returncode, done.stderr) == (0, "")
