"""Starts a command under Seatbelt, and ends what it leaves. A script, which imports nothing of ours.

Its arguments are two descriptors: the order, as JSON, and a pipe that closes when vouchgraph is gone.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import nono_py
import psutil


def main(order_fd: int, lifeline: int) -> int:
    with open(order_fd, "rb") as file:
        order = json.load(file)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGCHLD])
    # macOS discards a blocked signal whose action is to be ignored.
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    child = os.fork()
    if child == 0:
        try:
            os.close(lifeline)
            _become(order)
        except (OSError, RuntimeError, ValueError) as error:
            os.write(2, f"{error}\n".encode(errors="replace"))
        finally:
            os._exit(1)

    def watch() -> None:
        os.read(lifeline, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
    try:
        while signal.sigwait([signal.SIGTERM, signal.SIGCHLD]) != signal.SIGTERM:
            pid, status = os.waitpid(child, os.WNOHANG)
            if pid:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
        os.kill(child, signal.SIGKILL)
        return 128 + signal.SIGKILL
    finally:
        _end(child, order["temporary"])
        subprocess.run(["/bin/sh", "-c", order["cleanup"], order["temporary"]], check=False)


def _become(order: dict[str, Any]) -> None:
    os.setsid()
    os.chdir(order["workspace"])
    rights = nono_py.CapabilitySet()
    for paths, mode in ("readable", nono_py.AccessMode.READ), ("writable", nono_py.AccessMode.READ_WRITE):
        for path in order[paths]:
            (rights.allow_path if os.path.isdir(path) else rights.allow_file)(path, mode)
    rights.block_network()
    for rule in order["rules"]:
        rights.platform_rule(rule)
    nono_py.apply(rights)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    os.execve(order["argv"][0], order["argv"], order["env"])


def _end(group: int, temporary: str) -> None:
    """macOS hands orphans to launchd, so those that left the group are known only by their `TMPDIR`."""
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    started = psutil.Process().create_time()
    while left := [each for each in psutil.process_iter() if _is_marked(each, started, temporary)]:
        for process in left:
            with suppress(psutil.Error):
                process.kill()


def _is_marked(process: psutil.Process, since: float, temporary: str) -> bool:
    try:
        return process.create_time() >= since and process.environ().get("TMPDIR") == temporary
    except (psutil.Error, OSError):
        return False


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), int(sys.argv[2])))
