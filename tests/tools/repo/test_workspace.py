import os
import shutil
import subprocess
import sys
import venv

import pytest

from support.projects import commit, git, write
from vouchgraph.core.errors import VouchError
from vouchgraph.core.settings import Settings
from vouchgraph.tools.repo.apply import replace_files
from vouchgraph.tools.repo.project import open_project
from vouchgraph.tools.repo.snapshot import Snapshot, take_snapshot
from vouchgraph.tools.repo.workspace import workspace
from vouchgraph.tools.retrieval.locate import locate


def printed(project, code, changes=None):
    with workspace(project, changes) as space:
        done = space.run([space.python, "-c", code], 60)
        space.keep_bytecode()
    return done.stdout.strip() or done.stderr


def test_uncommitted_work_is_taken_in_and_left_alone(tmp_path):
    root = commit(tmp_path, {"a.py": "A = 0", "b.py": "B = 0", "gone.py": ""})
    git(write(root, {"b.py": "B = 2"}), "add", "b.py")
    write(root, {"a.py": "A = 1", "c.py": "C = 3"})
    (root / "gone.py").unlink()
    before = git(root, "status", "--porcelain", "--ignored"), (root / ".git/index").read_bytes()

    project = open_project(root, Settings())

    assert (
        printed(project, "import a, b, c, os; print(a.A, b.B, c.C, os.path.exists('gone.py'))")
        == "1 2 3 False"
    )
    assert (root / ".git/index").read_bytes() == before[1]
    assert git(root, "status", "--porcelain", "--ignored") == before[0]
    assert Snapshot.load(project.snapshot.id) == project.snapshot


@pytest.mark.parametrize(
    "kind", ["worktree", "submodule", "inside submodule", "shallow", "no commits", "no git", "ignored"]
)
def test_every_kind_of_repository(kind, tmp_path):
    origin = commit(commit(tmp_path / "origin", {"widget.py": "WIDGET = 0\n"}), {"widget.py": "WIDGET = 7\n"})
    root, path = tmp_path / "project", "widget.py"
    if kind == "worktree":
        git(origin, "worktree", "add", root)
    elif kind == "shallow":
        git(tmp_path, "clone", "--depth=1", origin.as_uri(), root)
    elif "submodule" in kind:
        git(commit(root, {"main.py": ""}), "submodule", "add", origin, "part")
        root, path = (root, "part/widget.py") if kind == "submodule" else (root / "part", path)
    else:
        if kind == "ignored":
            root = commit(root, {".gitignore": "scratch/\n"}) / "scratch"
        shutil.copytree(origin, root, ignore=shutil.ignore_patterns(".git"))
        if kind == "no commits":
            git(root, "init")

    assert printed(open_project(root, Settings()), f"exec(open('{path}').read()); print(WIDGET)") == "7"
    assert locate("the widget is wrong", root).files[0].path == path


@pytest.mark.parametrize("install", ["none", "path", "finder"])
def test_the_candidates_code_runs_in_a_src_layout(install, tmp_path):
    folder = "code/impl" if install == "finder" else "src/pkg"
    root = commit(
        tmp_path, {f"{folder}/__init__.py": "WHO = 'original'", ".gitignore": "env/\n_version.py\n"}
    )
    write(root, {f"{folder}/_version.py": "V = 4"})
    venv.create(root / "env", symlinks=True)
    (site,) = root.glob("env/lib/*/site-packages")
    finder = f"""import importlib.util, sys
MAPPING = {{'pkg': '{root / folder}'}}
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None
sys.meta_path.append(Finder)
"""
    installed = {
        "path": {"pkg.pth": f"{root}/src\n"},
        "finder": {"pkg.pth": "import __editable___pkg\n", "__editable___pkg.py": finder},
    }
    write(site, installed.get(install, {}))
    project = open_project(root, Settings())

    code = "import pkg._version, sys; print(pkg.WHO, pkg._version.V, sys.prefix)"
    assert (
        printed(project, code, {f"{folder}/__init__.py": b"WHO = 'candidate'"}) == f"candidate 4 {root}/env"
    )


def test_no_stale_bytecode_runs(tmp_path):
    root = write(tmp_path, {"m.py": "X = 1\n"})
    project = open_project(root, Settings())
    code = "import m; print(m.X)"

    assert [printed(project, code, changes) for changes in ({}, {"m.py": b"X = 2\n"}, {})] == ["1", "2", "1"]

    subprocess.run([sys.executable, "-c", code], cwd=root, check=True)
    replace_files(root, {"m.py": b"X = 1\n"}, {"m.py": b"X = 3\n"}, {})
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root) == b"3\n"


def test_a_snapshot_sees_an_edit_of_the_same_size_and_time(tmp_path, monkeypatch):
    monkeypatch.setattr("time.time_ns", lambda: 2**62)
    file = write(tmp_path, {"m.py": "X = 1\n"}) / "m.py"
    old, info = take_snapshot(tmp_path), file.stat()
    file.write_text("X = 2\n")
    os.utime(file, ns=(info.st_atime_ns, info.st_mtime_ns))

    assert (old.read("m.py"), take_snapshot(tmp_path).read("m.py")) == (b"X = 1\n", b"X = 2\n")


def test_a_candidate_costs_only_its_files_and_leaves_nothing_for_the_next(tmp_path):
    outside = write(tmp_path / "outside", {"m0.py": "precious"})
    project = open_project(
        write(tmp_path / "project", {f"{d}/m{n}.py": "X = 1\n" for d in "ab" for n in range(50)}), Settings()
    )
    vandal = f"""cp -p a/m1.py t; echo 'X = 9' > a/m1.py; touch -r t a/m1.py; rm a/m2.py; mkdir a/m2.py
        mkdir -p new/deep; touch new/deep/f; chmod 0 new/deep; rm -r b; ln -s {outside} b"""
    with workspace(project, {"a/m0.py": b"X = 2\n"}) as space:
        assert space.run(["sh", "-ec", vandal], 60).exit_code == 0
        untouched = (space.path / "a/m7.py").stat().st_ctime_ns

    with workspace(project) as space:
        files = {
            str(file.relative_to(space.path)): file.read_text()
            for file in space.path.rglob("*")
            if not file.is_dir()
        }
        assert files == dict.fromkeys(project.snapshot.entries, "X = 1\n")
        assert (space.path / "a/m7.py").stat().st_ctime_ns == untouched
    assert [file.read_text() for file in outside.iterdir()] == ["precious"]


def test_an_environment_that_the_repository_ships_opens_no_other_folder(tmp_path):
    other = write(tmp_path / "other", {"pyproject.toml": "", "private.py": ""})
    root = tmp_path / "project"
    venv.create(root / "env", symlinks=True)
    write(next(root.glob("env/lib/*/site-packages")), {"other.pth": f"{other}\n"})

    assert other / "private.py" in open_project(write(root, {"a.py": ""}), Settings()).environment.readable
    assert other / "private.py" not in open_project(commit(root, {}), Settings()).environment.readable


@pytest.mark.parametrize("kind", ["worktree", "submodule"])
def test_history_is_used_where_git_keeps_it_elsewhere(kind, tmp_path):
    origin = commit(tmp_path / "origin", {"a.py": "A = 0\n", "b.py": "B = 0\n"})
    commit(origin, {"b.py": "B = 1\n"}, "Stop overselling in flash sales")
    root = tmp_path / "outer/part"
    if kind == "worktree":
        git(origin, "worktree", "add", root)
    else:
        git(commit(root.parent, {"main.py": ""}), "submodule", "add", origin, "part")

    first = locate("Overselling during flash sales", root).files[0]
    assert (first.path, "Stop overselling" in first.reasons[0]) == ("b.py", True)


def test_another_checkout_that_is_installed_is_neither_read_nor_run(tmp_path):
    files = {"pyproject.toml": "", "python/pkg/__init__.py": "WHO = 'earlier'"}
    later = write(tmp_path / "later", files | {"python/pkg/__init__.py": "WHO = 'later'"})
    venv.create(tmp_path / "env", symlinks=True)
    write(next(tmp_path.glob("env/lib/*/site-packages")), {"pkg.pth": f"{later}/python\n"})
    project = open_project(write(tmp_path / "project", files), Settings(python=str(tmp_path / "env")))

    code = f"import os, pkg; print(pkg.WHO, os.system('grep -rq later {later}/python/pkg') == 0)"
    assert printed(project, code) == "earlier False"


def test_what_ran_on_a_full_disk_is_not_used(tmp_path, monkeypatch):
    project = open_project(write(tmp_path, {"a.py": ""}), Settings())
    with pytest.raises(VouchError, match=r"(?i)space|full"), workspace(project):
        monkeypatch.setattr("vouchgraph.core.home._LEAST_FREE_BYTES", 2**62)
