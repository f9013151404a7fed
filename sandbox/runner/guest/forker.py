"""A process that does nothing but fork.

After a fork, the first write to each page costs the parent a fault. So the process that reads, compiles and
keeps the time forks only this one, once, and before it has seen any program.
"""

import os
import select
import signal
import time
from typing import Callable, Optional, Sequence, Tuple

from .fence import Fence
from .slate import DONE, LOADED, PATIENT, Slate

_CLEAN = 1 << 16


class Forker:
    """Each child does `work`, and holds none of the descriptors in `hidden`.

    `clean` holds as long as the `fence` finds that the children left nothing with their parent.
    """

    def __init__(
        self, work: Callable[[], None], fence: Optional[Fence] = None, hidden: Sequence[int] = ()
    ) -> None:
        orders, self._orders = os.pipe()
        self._reports, reports = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                for descriptor in (self._orders, self._reports, *hidden):
                    os.close(descriptor)
                _serve(orders, reports, work, fence)
            finally:
                os._exit(0)
        os.close(orders)
        os.close(reports)
        self.clean = self.alive = True

    def supervise(self, slate: Slate, seconds: float, patient_seconds: float) -> Optional[str]:
        """Have one child forked. Return how it ended, or None if it was killed for a slow step."""
        os.write(self._orders, b"!")
        pid, counters = self._read(), slate.counters
        step, spent, killed = (-1, -1), 0.0, False
        clock, used = time.monotonic(), 0.0
        while not (killed or select.select([self._reports], [], [], min(seconds / 4, 0.1))[0]):
            now, (running, cpu) = time.monotonic(), _activity(pid)
            current = (min(counters[DONE], slate.calls), min(counters[LOADED], 1))
            # Waiting for a core is not the call's time, so that a busy machine changes no outcome.
            spent = 0.0 if current > step else spent + (cpu - used if running else now - clock)
            step, clock, used = max(step, current), now, cpu
            if spent >= (patient_seconds if counters[PATIENT] else seconds):
                killed = True
                os.kill(pid, signal.SIGKILL)
        report = self._read()
        self.clean &= report >= _CLEAN
        status = report % _CLEAN
        if not self.alive:
            return "ended its parent"
        if killed:
            return None
        if os.WIFSIGNALED(status):
            return "killed by signal {}".format(os.WTERMSIG(status))
        return "exited with status {}".format(os.WEXITSTATUS(status))

    def close(self) -> None:
        os.close(self._orders)
        os.waitpid(self._pid, 0)

    def _read(self) -> int:
        data = os.read(self._reports, 4)
        self.alive &= bool(data)
        return int.from_bytes(data, "big")


def _serve(orders: int, reports: int, work: Callable[[], None], fence: Optional[Fence]) -> None:
    """Report each child's id, and then its status."""
    if fence:
        fence.adopt_orphans()
    while os.read(orders, 1):
        pid = os.fork()
        if pid == 0:
            os.close(orders)
            os.close(reports)
            work()
            os._exit(0)
        os.write(reports, pid.to_bytes(4, "big"))
        status = os.waitpid(pid, 0)[1]
        os.write(reports, (status + _CLEAN * bool(fence and fence.alone())).to_bytes(4, "big"))


def _activity(pid: int) -> Tuple[bool, float]:
    """Whether the process wants a core, and the seconds of one that it has had; unknown without /proc."""
    try:
        with open("/proc/{}/stat".format(pid), "rb") as stream:
            fields = stream.read().rpartition(b")")[2].split()
        return fields[0] == b"R", sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    except (OSError, IndexError):
        return False, 0.0
