"""Memory that a program's process shares with the zygote.

Outcomes go here and not down a pipe, so the program holds no descriptor through which to report.
"""

import mmap
from json.encoder import encode_basestring_ascii as quoted
from typing import Sequence

DONE, END, LOADED, PATIENT, TIMEOUTS = range(5)
HEADER = 64
# Two bounded texts and a message, or one and what was printed. A character may take twelve bytes.
LINE_BYTES = 56000


class Slate:
    """Counters, then one line for each finished call. Each process keeps its own count of the `calls`."""

    def __init__(self, most_calls: int) -> None:
        self.memory = mmap.mmap(-1, HEADER + (most_calls + 1) * LINE_BYTES)
        self.counters = memoryview(self.memory)[:HEADER].cast("q")
        self.calls = 0

    def add(self, fields: Sequence[str], reached: bool = False) -> None:
        line = ("1[%s]\n" if reached else "0[%s]\n") % ",".join(map(quoted, fields))
        start = self.counters[END]
        self.memory[start : start + len(line)] = line.encode()
        self.counters[END] = start + len(line)
        self.counters[DONE] += 1
