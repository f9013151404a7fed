import sys
import venv

import pytest

from support.projects import write
from vouchgraph.sandbox.backends import open_sandbox
from vouchgraph.sandbox.interpreter import Interpreter
from vouchgraph.sandbox.protocol import Command


@pytest.mark.parametrize("symlinks", [True, False])
def test_a_virtual_environment_runs_with_its_packages(tmp_path, symlinks):
    venv.create(tmp_path / "real", symlinks=symlinks)
    (tmp_path / "env").symlink_to("real")
    interpreter = Interpreter.at(tmp_path / "env/bin/python")
    write(interpreter.site_packages[0], {"mine.py": "import json; print('imported')"})
    (tmp_path / "work").mkdir()
    argv = [str(interpreter.executable), "-c", "import mine"]
    assert open_sandbox().run(Command(argv, tmp_path / "work", interpreter.readable)).stdout == "imported\n"


def test_a_link_to_an_interpreter_opens_nothing_beside_it(tmp_path):
    write(tmp_path, {"local/bin/tool": "", "local/lib/python3.11/site-packages/a.py": "", "work/a": ""})
    (tmp_path / "local/bin/python").symlink_to(sys.executable)
    interpreter = Interpreter.at(tmp_path / "local/bin/python")
    argv = [str(interpreter.executable), "-c", "print(1); open('../local/bin/tool')"]
    done = open_sandbox().run(Command(argv, tmp_path / "work", interpreter.readable))
    assert (done.exit_code, done.stdout) == (1, "1\n")


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("lib", "../../home"),
        ("lib", "../../home/lib"),
        ("lib64", ".."),
        ("lib", "lib"),
        ("bin", "../../home/bin"),
        ("bin/python", "../../../home/bin/key"),
        ("share", "../../home"),
        ("pyvenv.cfg", "../../home/bin/key"),
    ],
)
def test_a_shipped_environment_opens_nothing_else(tmp_path, link, target):
    write(tmp_path / "home", {"bin/key": "", "zoneinfo/a": "", "lib/python3.11/site-packages/a.py": ""})
    env = tmp_path / "repo/.venv"
    (env / link).parent.mkdir(parents=True)
    (env / link).symlink_to(target)
    if link != "pyvenv.cfg":
        write(env, {"pyvenv.cfg": f"home = {tmp_path}/home/bin\nhome = \0"})
    interpreter = Interpreter.at(env / "bin/python")
    assert all(path.resolve().parent == env for path in interpreter.readable)
    assert interpreter.site_packages == []
