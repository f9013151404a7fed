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


def descendants(root: int) -> list[Process]:
    """Every process below `root`, parents before their children."""
    children: dict[int, list[Process]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        if stat := read(pid, "stat"):
            process = Process(pid, stat)
            children.setdefault(process.parent, []).append(process)
    found = children.pop(root, [])
    for process in found:
        found.extend(children.pop(process.pid, ()))
    return found
