"""What all of a command's processes use together.

The kernel limits memory for one process at a time, and does not limit the number of root's processes.
"""

import os
import re
from collections.abc import Sequence

from .protocol import Limits
from .warden import tree

_PROPORTIONAL = re.compile(rb"^Pss_(?:Anon|Shmem): +(\d+) kB", re.MULTILINE)


def excess(launcher: int, limits: Limits, memory_folders: Sequence[str] = ()) -> str | None:
    """Name the limit that the processes below `launcher` have passed, with their tmpfs mounts, if any."""
    processes = tree.descendants(launcher, most=limits.processes + 2)
    # One more, for the back end's own first process.
    if sum(process.threads for process in processes) > limits.processes + 1:
        return f"{limits.processes} processes and threads"
    room = limits.memory_mb * 2**20
    if processes:
        room -= sum(_stored(processes[0].pid, folder) for folder in memory_folders)
    # Resident sizes are cheap to read, but count the pages that forks share again for each of them.
    if sum(process.resident for process in processes) > room and sum(map(_share, processes)) > room:
        return f"{limits.memory_mb} MB of memory"
    return None


def _share(process: tree.Process) -> int:
    sizes = _PROPORTIONAL.findall(tree.read(process.pid, "smaps_rollup"))
    return sum(map(int, sizes)) * 1024 if sizes else process.resident


def _stored(pid: int, folder: str) -> int:
    try:
        # Opened once, since what the path leads to changes while the mounts are being made.
        inside = os.open(f"/proc/{pid}/root{folder}", os.O_PATH)
        try:
            # Until they are made, or where the folder is the workspace, this is the machine's own.
            if os.fstat(inside).st_dev in (os.stat(folder).st_dev, os.stat("/").st_dev):
                return 0
            usage = os.fstatvfs(inside)
        finally:
            os.close(inside)
    except OSError:
        return 0
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize
