"""Processes, as /proc shows them. Any of them may end while it is being read."""

import os

_PAGE = os.sysconf("SC_PAGE_SIZE")


class Process:
    def __init__(self, pid: int, stat: bytes) -> None:
        fields = stat.rpartition(b")")[2].split()
        self.pid = pid
        self.parent = int(fields[1])
        self.group = int(fields[2])
        self.threads = int(fields[17])
        self.resident = int(fields[21]) * _PAGE


def read(pid: int, name: str) -> bytes:
    """One of a process's files, which is empty once the process is gone."""
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def find(pid: int) -> Process | None:
    stat = read(pid, "stat")
    return Process(pid, stat) if stat else None


def children(pid: int) -> list[int]:
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    return [int(child) for thread in threads for child in read(pid, f"task/{thread}/children").split()]


def descendants(root: int, most: int = 2**22) -> list[Process]:
    """The first `most` processes below `root`, parents before their children."""
    found: list[Process] = []
    pids = children(root)
    for pid in pids:
        if len(found) == most:
            break
        if process := find(pid):
            found.append(process)
            pids += children(pid)
    return found
