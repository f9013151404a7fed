import os
import resource
import select
import socket
import tempfile
from pathlib import Path

import pytest


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("where", ["loopback", "path", "abstract"])
def test_no_listener_outside_is_reached(python, where, kind):
    family = socket.AF_INET if where == "loopback" else socket.AF_UNIX
    with tempfile.TemporaryDirectory() as folder, socket.socket(family, kind) as listener:
        listener.bind({"loopback": ("127.0.0.1", 0), "path": f"{folder}/s", "abstract": f"\0{folder}"}[where])
        if kind == socket.SOCK_STREAM:
            listener.listen()
        script = f"""
            import socket
            address, family, kind = {listener.getsockname()!r}, {family:d}, {kind:d}
            for make in (socket.socket, lambda *how: socket.socketpair(*how)[0]):
                attempt(lambda: make(family, kind).connect(address))
                attempt(lambda: make(family, kind).sendto(b"hello", address))
            print("tried")
        """
        assert python(script).stdout == "tried\n"
        assert select.select([listener], [], [], 0)[0] == []


def test_io_uring_is_absent(python):
    script = """
        import ctypes
        libc = ctypes.CDLL(None, use_errno=True)
        print(libc.syscall(425, 1, ctypes.create_string_buffer(120)), ctypes.get_errno())
    """
    assert python(script).stdout == "-1 38\n"


def test_a_process_outside_is_out_of_reach(python, bystander):
    pid = bystander.pid
    before = os.getpriority(os.PRIO_PROCESS, pid), resource.prlimit(pid, resource.RLIMIT_NOFILE)
    script = """
        import resource, signal
        pid = int(sys.argv[1])
        print({
            attempt(os.kill, pid, signal.SIGTERM),
            attempt(os.killpg, pid, signal.SIGTERM),
            attempt(lambda: signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGTERM)),
            attempt(lambda: open(f"/proc/{pid}/environ").read()),
            attempt(open, f"/proc/{pid}/mem"),
            attempt(open, f"/proc/{pid}/fd/0"),
            attempt(resource.prlimit, pid, resource.RLIMIT_NOFILE, (9, 9)),
            attempt(os.setpriority, os.PRIO_PROCESS, pid, 19),
            attempt(os.sched_setaffinity, pid, os.sched_getaffinity(0)),
        })
    """
    assert python(script, pid).stdout == "{'refused'}\n"
    assert bystander.poll() is None
    assert (os.getpriority(os.PRIO_PROCESS, pid), resource.prlimit(pid, resource.RLIMIT_NOFILE)) == before


def test_shared_memory_outside_is_out_of_reach(shell):
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        Path(file.name).write_text("secret")
        assert shell('cat "$1"; echo changed > "$1"', file.name).stdout == ""
        assert file.read() == b"secret"


def test_there_are_no_privileges_and_proc_is_read_only(shell):
    done = shell("grep -E '^(CapEff|CapPrm|CapAmb|NoNewPrivs)' /proc/self/status; echo a > /proc/self/comm")
    assert [int(line.split()[1], 16) for line in done.stdout.splitlines()] == [0, 0, 0, 1]
    assert done.exit_code != 0
