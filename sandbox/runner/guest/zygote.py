"""Has a process forked for each program that arrives on standard input, and prints one record for each.

The children descend from a copy of this process that was made before any program arrived, so none finds
another's source or outcomes in what it inherits. When a program leaves a trace, the zygote ends after its
record.
"""

import gc
import importlib
import json
import marshal
import os
import sys
import time
import types
from typing import Any, Dict, List, Optional

from .calls import Call, Output, Watcher, failure, make, prepare
from .fence import build_fence
from .forker import Forker
from .slate import DONE, END, HEADER, LOADED, PATIENT, TIMEOUTS, Slate

SEPARATOR = b"\x1e"
_PRELOADED = ("bisect", "collections", "functools", "heapq", "itertools", "math", "operator", "re", "string")
_SLOW_LOAD = 0.1
# A longer source is compiled by its own child, where the time limit holds.
_QUICK_TO_COMPILE = 20000
_REHEARSED = "from typing import List\ndef f(items: List[int], other): return [one for one in items], other"


class Zygote:
    def __init__(self, options: Dict[str, Any]) -> None:
        self.seconds: float = options["seconds"]
        self.load_seconds: float = options["load_seconds"]
        self.max_timeouts: int = options["max_timeouts"]
        self.several: bool = options["several"]
        self.watcher = Watcher(options["watch"]) if options["watch"] else None
        self.output = Output() if options["printed"] else None
        self.slate = Slate(options["most_calls"])
        self.job = _nameless_file()
        self.fence = build_fence(options["shared"])
        self.requests, self.records = os.dup(0), os.dup(1)
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        os.close(null)

    def rehearse(self) -> None:
        """Python adapts code and fills its caches as it runs. Done here, that costs no child a page."""
        calls = [prepare(call) for call in ("f([1, 2.5], 'a')", "f((True,), {1: None})")]
        for _ in range(20):
            namespace: Dict[str, Any] = {}
            exec(_REHEARSED, namespace)
            self.slate.counters[END] = HEADER
            self._call(namespace, calls)
            self.slate.counters[DONE] = 0

    def serve(self) -> None:
        fence, slate, calls = self.fence, self.slate, b""
        self._send(SEPARATOR + b"ready" + SEPARATOR)
        if self.several and not fence:
            # Through /proc, the first program could read the others and write their records.
            self._send(b"unfenced")
            return
        forker = Forker(self._load, fence, (self.requests, self.records))
        requests = open(self.requests, "rb")  # noqa: SIM115
        for header in iter(lambda: requests.read(11), b""):
            text = requests.read(int(header[1:])).decode("utf-8", "surrogatepass")
            if header[:1] == b"C":
                prepared = [prepare(source) for source in json.loads(text)]
                slate.calls, calls = len(prepared), marshal.dumps(prepared)
                continue
            job = calls + _compiled(text)
            os.pwrite(self.job, b"%020d%020d%b" % (len(calls), len(job), job), 0)
            self._run(forker)
            lines = slate.memory[HEADER : max(slate.counters[END], HEADER)]
            kind = b"R" if slate.counters[LOADED] else b"L"
            self._send((b"" if SEPARATOR in lines else lines) + kind + SEPARATOR)
            if not (fence and forker.clean and fence.undisturbed() and fence.wipe(slate.memory)):
                self._send(b"retired")
                return
        forker.close()

    def _run(self, forker: Forker) -> None:
        slate, counters = self.slate, self.slate.counters
        counters[END] = HEADER
        while True:
            counters[PATIENT] = 1
            done = counters[DONE]
            ending = forker.supervise(slate, self.seconds, self.load_seconds + self.seconds)
            if not counters[LOADED]:
                if not counters[DONE]:
                    slate.add(("crashed", "", "", ending) if ending else ("timeout", "", "", ""))
                return
            if not self._carry_on(forker, ending) or counters[DONE] <= done:
                return

    def _carry_on(self, forker: Forker, ending: Optional[str]) -> bool:
        """Blame the call at which a child ended, and say whether calls remain."""
        slate, counters = self.slate, self.slate.counters
        if counters[DONE] < slate.calls:
            slate.add(("crashed", "", "", ending) if ending else ("timeout", "", "", ""))
            counters[TIMEOUTS] += ending is None
        while counters[TIMEOUTS] >= self.max_timeouts and counters[DONE] < slate.calls:
            slate.add(("skipped", "", "", "after {} timeouts".format(self.max_timeouts)))
        return forker.alive and counters[DONE] < slate.calls

    def _load(self) -> None:
        slate, sizes = self.slate, os.pread(self.job, 40, 0)
        job = memoryview(os.pread(self.job, int(sizes[20:]), 40))
        os.close(self.job)
        if self.fence:
            self.fence.enter()
        calls, program = marshal.loads(job), marshal.loads(job[int(sizes[:20]) :])
        slate.calls = len(calls)
        module = sys.modules["candidate"] = types.ModuleType("candidate")
        started = time.process_time(), time.monotonic()
        try:
            exec(_compile(program) if isinstance(program, str) else program, vars(module))
        except BaseException as error:
            slate.add(failure(error))
            return
        slate.counters[LOADED] = 1
        if time.process_time() - started[0] < _SLOW_LOAD and time.monotonic() - started[1] < 10 * _SLOW_LOAD:
            slate.counters[PATIENT] = 0
            self._call(vars(module), calls)
            return
        # Loading again after each timeout would be dear, so this process stays and forks in its turn.
        forker = Forker(lambda: self._call(vars(module), calls))
        while self._carry_on(forker, forker.supervise(slate, self.seconds, self.seconds)):
            pass
        forker.close()

    def _call(self, namespace: Dict[str, Any], calls: List[Call]) -> None:
        pid, watcher, output, slate = os.getpid(), self.watcher, self.output, self.slate
        if output:
            output.take()
        for call in calls[slate.counters[DONE] :]:
            if watcher:
                watcher.start()
            fields = make(call, namespace)
            reached = watcher is not None and watcher.stop()
            printed = output and output.take()
            if printed and fields[:2] == ("ok", "None"):
                fields = (*fields[:3], printed)
            if os.getpid() != pid:
                return
            slate.add(fields, reached)

    def _send(self, data: bytes) -> None:
        while data:
            data = data[os.write(self.records, data) :]


def _nameless_file() -> int:
    path = os.path.join(os.environ["TMPDIR"], "job")
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    os.unlink(path)
    return descriptor


def _compile(source: str) -> types.CodeType:
    return compile(source, "<candidate>", "exec", dont_inherit=True)


def _compiled(source: str) -> bytes:
    """The program as code. If that fails it stays text, and fails again as its child's outcome."""
    try:
        return marshal.dumps(_compile(source) if len(source) < _QUICK_TO_COMPILE else source)
    except Exception:
        return marshal.dumps(source)


def main() -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    zygote = Zygote(json.loads(sys.argv.pop()))
    zygote.rehearse()
    if hasattr(gc, "freeze"):
        gc.freeze()
    zygote.serve()
    os._exit(0)
