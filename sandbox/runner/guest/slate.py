"""Memory that one program's process shares with its parent, and the parent's watch over that process.

Outcomes go here and not down a pipe, so the program holds no descriptor through which to report.
"""

import mmap
import os
import signal
import time
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, Callable, Optional, Sequence, Tuple

DONE, END, LOADED, PATIENT, TIMEOUTS = range(5)
HEADER = 64
# Two bounded texts and a message, or one and what was printed. A character may take twelve bytes.
LINE_BYTES = 56000


class Slate:
    """Counters, then one line for each finished call."""

    def __init__(self, calls: int) -> None:
        self.memory = mmap.mmap(-1, HEADER + (calls + 1) * LINE_BYTES)
        self.counters = memoryview(self.memory)[:HEADER].cast("q")
        self.counters[END] = HEADER
        self.calls = calls

    def add(self, fields: Sequence[str], reached: bool = False) -> None:
        line = ("1[%s]\n" if reached else "0[%s]\n") % ",".join(map(quoted, fields))
        start = self.counters[END]
        self.memory[start : start + len(line)] = line.encode()
        self.counters[END] = start + len(line)
        self.counters[DONE] += 1

    def supervise(self, work: Callable[[], None], seconds: float, patient_seconds: float) -> Optional[str]:
        """Do `work` in a child. Return how it ended, or None if it was killed for a slow step."""
        pid = os.fork()
        if pid == 0:
            try:
                work()
            finally:
                os._exit(0)
        step, spent, killed = (-1, -1), 0.0, False
        clock, used = time.monotonic(), 0.0

        def tick(*_: Any) -> None:
            nonlocal step, spent, killed, clock, used
            now, (running, cpu) = time.monotonic(), _activity(pid)
            current = (min(self.counters[DONE], self.calls), min(self.counters[LOADED], 1))
            # Waiting for a core is not the call's time, so that a busy machine changes no outcome.
            spent = 0.0 if current > step else spent + (cpu - used if running else now - clock)
            step, clock, used = max(step, current), now, cpu
            if spent >= (patient_seconds if self.counters[PATIENT] else seconds) and not killed:
                killed = True
                os.kill(pid, signal.SIGKILL)

        handler = signal.signal(signal.SIGALRM, tick)
        interval = min(seconds / 4, 0.1)
        signal.setitimer(signal.ITIMER_REAL, interval, interval)
        status = os.waitpid(pid, 0)[1]
        timed_out, killed = killed, True
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if timed_out:
            return None
        if os.WIFSIGNALED(status):
            return "killed by signal {}".format(os.WTERMSIG(status))
        return "exited with status {}".format(os.WEXITSTATUS(status))


def _activity(pid: int) -> Tuple[bool, float]:
    """Whether the process wants a core, and the seconds of one that it has had; unknown without /proc."""
    try:
        with open("/proc/{}/stat".format(pid), "rb") as stream:
            fields = stream.read().rpartition(b")")[2].split()
        return fields[0] == b"R", sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    except (OSError, IndexError):
        return False, 0.0
