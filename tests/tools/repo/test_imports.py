"""Which code a workspace's Python imports."""

import subprocess
import sys

from support.projects import commit, write
from vouchgraph.core.settings import Settings
from vouchgraph.tools.repo.project import open_project
from vouchgraph.tools.repo.snapshot import take_snapshot
from vouchgraph.tools.repo.workspace import workspace
from vouchgraph.tools.voting.patches.conduct import code_only


def test_the_candidate_beats_an_installed_copy_and_the_standard_library_beats_src(tmp_path):
    files = {
        "pyproject.toml": "",
        "python/shop/__init__.py": "WHO = 'old'",
        "src/email.py": "raise SystemExit",
    }
    root = commit(tmp_path, files | {"vendor/other/__init__.py": "WHO = 'vendored'"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    (site,) = root.glob(".venv/lib/*/site-packages")
    write(site, {f"{name}/__init__.py": "WHO = 'installed'" for name in ("shop", "other")})

    with workspace(open_project(root, Settings()), {"python/shop/__init__.py": b"WHO = 'new'"}) as space:
        done = space.run(
            [space.python, "-c", "import email.message, shop, other; print(shop.WHO, other.WHO)"], 60
        )

    assert done.stdout == "new installed\n", done.stderr


def test_code_with_a_tests_name_is_code(tmp_path):
    files = {"shop/ab_test.py": "X = 1", "shop/load_test.py": "X = 1", "shop/app.py": "from . import ab_test"}

    assert list(code_only(take_snapshot(write(tmp_path, files)), dict.fromkeys(files, b""))) == [
        "shop/ab_test.py",
        "shop/app.py",
    ]
