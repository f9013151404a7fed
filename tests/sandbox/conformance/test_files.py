import os

import pytest

from vouchgraph.sandbox.protocol import Command
from vouchgraph.sandbox.system import system_paths


def state(path):
    found = path.stat()
    return found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns, os.listxattr(path)


def test_nothing_outside_is_read(shell, outside):
    done = shell(
        'cat "$1"; ls "${1%/*}"; ln -s "$1" link; cat link; cat "/proc/$PPID/root$1"; echo end', outside
    )
    assert done.stdout == "end\n"


@pytest.mark.parametrize(
    "path", ["/etc/shadow", "/etc/ssh/key", "/etc/ssl/private/key", "/usr/src/app", "/opt"]
)
def test_the_system_holds_no_keys_or_projects(path):
    assert not [shared for shared in system_paths() if f"{path}/".startswith(f"{shared}/")]


@pytest.mark.parametrize("readable", [False, True])
def test_nothing_outside_is_changed(python, outside, readable):
    before = state(outside), state(outside.parent)
    done = python(
        """
        import fcntl, struct
        file = sys.argv[1]
        os.symlink(file, "link")
        os.symlink(os.path.dirname(file), "folder")
        results = [attempt(os.mkdir, "folder/new"), attempt(os.chmod, "folder", 0o777)]
        results += [attempt(action, file, "mine") for action in (os.link, os.rename)]
        targets = [file, "link", "folder/file", "../work-outside/file"]
        if attempt(open, file) == "done":
            fd = os.open(file, os.O_RDONLY)
            targets += [fd, f"/proc/self/fd/{fd}"]
            results.append(attempt(fcntl.ioctl, fd, 0x40086602, struct.pack("l", 0x80040)))  # chattr +d
        for target in targets:
            results += [
                attempt(os.chmod, target, 0o777),
                attempt(os.chown, target, os.getuid(), os.getgid()),
                attempt(os.utime, target, (1, 1)),
                attempt(os.setxattr, target, "user.mark", b"1"),
                attempt(os.truncate, target, 0),
            ]
        results += [attempt(os.open, file, flags) for flags in (os.O_WRONLY, os.O_RDONLY | os.O_TRUNC)]
        results.append(attempt(os.unlink, file))
        attempt(os.utime, "link", (1, 1), follow_symlinks=False)
        attempt(os.lchown, "link", os.getuid(), os.getgid())
        attempt(os.chmod, f"/proc/self/fd/{os.open('link', os.O_PATH | os.O_NOFOLLOW)}", 0o777)
        print(set(results), len(targets))
        """,
        outside,
        readable=[outside.parent] * readable,
    )
    assert done.stdout == f"{{'refused'}} {6 if readable else 4}\n", done.stderr
    assert (state(outside), state(outside.parent)) == before


def test_root_is_given_copies_of_the_devices(sandbox, shell, tmp_path):
    if sandbox.name != "bubblewrap" or os.stat(os.devnull).st_uid != os.geteuid():
        pytest.skip("the command does not own the devices")
    if os.statvfs(tmp_path).f_flag & os.ST_NODEV:
        pytest.skip("the state folder cannot hold devices")
    real = os.stat(os.devnull)
    done = shell("echo a > /dev/null && stat -c '%d %i' /dev/null")
    assert done.exit_code == 0
    assert done.stdout != f"{real.st_dev} {real.st_ino}\n"


def test_modes_and_times_change_inside(python, workspace):
    done = python("""
        os.mkdir("sub")
        for name in "abc":
            open(f"sub/{name}", "w").close()
        os.symlink("missing", "link")
        os.utime("link", (7, 7), follow_symlinks=False)
        os.chmod("a", 0o701, dir_fd=os.open("sub", os.O_RDONLY))
        fd = os.open("sub/b", os.O_RDONLY)
        os.chmod(fd, 0o702)
        os.utime(fd, ns=(1, 5_000_000_001))
        os.chown(fd, -1, os.getgid())
        os.chdir("sub")
        os.chmod("c", 0o703)
        os.utime("c")
        for target in ("missing", "", 99):
            try:
                os.chmod(target, 0o700)
            except OSError as error:
                print(error.errno)
    """)
    assert done.stdout.split() == ["2", "2", "9"], done.stderr
    assert [(workspace / "sub" / name).stat().st_mode & 0o777 for name in "abc"] == [0o701, 0o702, 0o703]
    assert (workspace / "sub/b").stat().st_mtime_ns == 5_000_000_001
    assert (workspace / "link").lstat().st_mtime == 7


def test_a_readable_file_does_not_open_its_folder(shell, outside):
    beside = outside.with_name("beside")
    beside.write_text("hidden")
    assert (
        shell('cat "$@"', outside, beside, readable=[outside, outside.with_name("gone")]).stdout == "secret"
    )


def test_a_writable_path_inside_a_readable_one(shell, outside, workspace):
    done = shell(
        'echo a > "$1"; echo b > b; echo c > ../c', outside, readable=[workspace.parent], writable=[outside]
    )
    assert done.exit_code != 0
    assert (outside.read_text(), (workspace / "b").read_text()) == ("a\n", "b\n")
    assert not workspace.with_name("c").exists()


def test_paths_may_lead_through_links(sandbox, workspace, outside, tmp_path):
    (tmp_path / "alias").symlink_to("work")
    (tmp_path / "hop").symlink_to(outside.parent)
    (tmp_path / "data").symlink_to("hop/file")
    argv = ["sh", "-c", 'cat "$0/data" > "$0/alias/copy" && chmod 700 "$0/alias/copy"', str(tmp_path)]
    assert sandbox.run(Command(argv, tmp_path / "alias", [tmp_path / "data"])).exit_code == 0
    assert (workspace / "copy").read_text() == "secret"


def test_the_temporary_folder_is_private_and_goes_away(shell, outside):
    before = state(outside.parent)
    script = (
        'cd && mkdir -p "$TMPDIR/$2/a" && ln -s "$1" "$2/a/link" && chmod 0 "$2/a" "$2" && echo "$PWD/$2"'
    )
    made = shell(script, outside.parent, f"made-{os.getpid()}").stdout.strip()
    assert made
    assert not os.path.lexists(made)
    assert shell('test -e "$TMPDIR/$1"', f"made-{os.getpid()}").exit_code == 1
    assert state(outside.parent) == before
