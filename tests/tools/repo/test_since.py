import os

import pytest

from support.projects import commit, git, write
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.repo.since import split_since
from vouchgraph.tools.repo.snapshot import take_snapshot


def split(root, revision="HEAD"):
    return split_since(root, take_snapshot(root), revision)


def test_every_kind_of_work_is_a_change_and_git_is_left_as_it_was(tmp_path):
    names = (
        "edited.py",
        "staged.txt",
        "gone.sh",
        "moved 법.py",
        "touched.py",
        "sparse.py",
        "untracked_now.py",
    )
    write(
        tmp_path, {f"pkg/{name}": f"{name}\n" for name in names} | {"outside.py": "", ".gitignore": "*.log"}
    )
    root = tmp_path / "pkg"
    (root / "gone.sh").chmod(0o755)
    commit(tmp_path, {})
    committed = take_snapshot(root).changed({"sparse.py": None})
    write(
        root,
        {"edited.py": "new\n", "staged.txt": "new\n", "new.py": "new\n", "a.log": "", "../outside.py": "x"},
    )
    git(root, "add", "staged.txt")
    git(root, "mv", "moved 법.py", "here.py")
    git(root, "rm", "--cached", "untracked_now.py")
    (root / "gone.sh").unlink()
    os.utime(root / "touched.py", (1, 1))
    git(root, "update-index", "--assume-unchanged", "edited.py")
    git(root, "update-index", "--skip-worktree", "sparse.py")
    (root / "sparse.py").unlink()
    index = (tmp_path / ".git/index").read_bytes()

    base, changes, unjudged = split(root)

    assert (base.entries, unjudged) == (committed.entries, [])
    assert changes == dict.fromkeys(["edited.py", "staged.txt", "new.py"], b"new\n") | {
        "gone.sh": None,
        "moved 법.py": None,
        "here.py": "moved 법.py\n".encode(),
    }
    assert (tmp_path / ".git/index").read_bytes() == index


def test_converted_line_ends_are_no_change(tmp_path):
    commit(tmp_path, {".gitattributes": "*.py text eol=crlf\n", "a.py": "a\r\n", "b.py": "b\r\n"})
    write(tmp_path, {"a.py": "a\r\nmore\r\n"})
    os.utime(tmp_path / "b.py", (1, 1))

    base, changes, _ = split(tmp_path)

    assert (base.read("a.py"), changes) == (b"a\r\n", {"a.py": b"a\r\nmore\r\n"})


def test_what_a_candidate_cannot_express_is_named(tmp_path):
    root, inner = tmp_path / "project", commit(tmp_path / "inner", {"c.py": "1"})
    write(root, dict.fromkeys(["a.py", "b.py", "run.sh", "linked_now.py"], "1"))
    for name in ("same", "moved", "file_now", "gone"):
        (root / name).symlink_to("a.py")
    (root / "outside").symlink_to(inner)
    commit(root, {})
    for name in ("clean", "dirty"):
        git(root, "submodule", "add", inner, name)
    commit(root, {})
    assert split(root)[1:] == ({}, [])

    for name in ("moved", "file_now", "gone", "linked_now.py", "outside"):
        (root / name).unlink()
    for name in ("moved", "new", "linked_now.py"):
        (root / name).symlink_to("b.py")
    (root / "outside").symlink_to(tmp_path)
    (root / "run.sh").chmod(0o755)
    write(root, {"file_now": "2", "dirty/c.py": "2"})

    assert split(root)[1:] == (
        {},
        ["dirty", "file_now", "gone", "linked_now.py", "moved", "new", "outside", "run.sh"],
    )


def test_a_branch_is_compared_with_where_it_left(tmp_path):
    commit(tmp_path, {"a.py": "1"})
    git(tmp_path, "branch", "fork")
    git(tmp_path, "checkout", "-qb", "trunk")
    commit(tmp_path, {"later.py": "1"})
    git(tmp_path, "checkout", "-q", "fork")
    commit(tmp_path, {"a.py": "2"})

    assert split(tmp_path, "trunk")[1] == {"a.py": b"2"}
    with pytest.raises(UsageError, match="not a commit"):
        split(tmp_path, "--output=x")
