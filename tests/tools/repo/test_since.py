import os

import pytest

from support.projects import commit, git, write
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.repo.since import split_since
from vouchgraph.tools.repo.snapshot import take_snapshot


def split(root, revision="HEAD"):
    return split_since(root, take_snapshot(root), revision)


def test_every_kind_of_work_is_a_change_and_git_is_left_as_it_was(tmp_path):
    names = ("edited.py", "staged.txt", "gone.sh", "moved 법.py", "touched.py", "untracked_now.py")
    write(
        tmp_path, {f"pkg/{name}": f"{name}\n" for name in names} | {"outside.py": "", ".gitignore": "*.log"}
    )
    root = tmp_path / "pkg"
    (root / "gone.sh").chmod(0o755)
    commit(tmp_path, {})
    committed = take_snapshot(root)
    write(
        root,
        {"edited.py": "new\n", "staged.txt": "new\n", "new.py": "new\n", "a.log": "", "../outside.py": "x"},
    )
    git(root, "add", "staged.txt")
    git(root, "mv", "moved 법.py", "here.py")
    git(root, "rm", "--cached", "untracked_now.py")
    (root / "gone.sh").unlink()
    os.utime(root / "touched.py", (1, 1))
    index = (tmp_path / ".git/index").read_bytes()

    base, changes = split(root)

    assert base.entries == committed.entries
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

    base, changes = split(tmp_path)

    assert (base.read("a.py"), changes) == (b"a\r\n", {"a.py": b"a\r\nmore\r\n"})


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
