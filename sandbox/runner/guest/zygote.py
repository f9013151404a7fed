"""Forks once for each program that arrives on standard input, and prints one record for each.

A program's source and its outcomes pass through mapped memory that is gone before the next fork, so no
child finds another's in what it inherits. When a program leaves a trace, the zygote ends after its record.
"""

import gc
import importlib
import json
import mmap
import os
import sys
import time
import types
from typing import Any, Dict, List

from .calls import Call, Output, Watcher, failure
from .fence import build_fence
from .slate import DONE, END, HEADER, LOADED, PATIENT, TIMEOUTS, Slate

SEPARATOR = b"\x1e"
_PRELOADED = ("bisect", "collections", "functools", "heapq", "itertools", "math", "operator", "re", "string")
_SLOW_LOAD = 0.1


class Zygote:
    def __init__(self, options: Dict[str, Any]) -> None:
        self.seconds: float = options["seconds"]
        self.load_seconds: float = options["load_seconds"]
        self.max_timeouts: int = options["max_timeouts"]
        self.watcher = Watcher(options["watch"]) if options["watch"] else None
        self.calls: List[Call] = []
        self.output = Output() if options["printed"] else None
        self.fence = build_fence(options["shared"])
        self.requests, self.records = os.dup(0), os.dup(1)
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        os.close(null)

    def serve(self) -> None:
        self._send(SEPARATOR + b"ready" + SEPARATOR)
        while True:
            kind = self._receive(1)[:1]
            if kind not in (b"C", b"P"):
                return
            size = int(self._receive(10)[:10])
            if kind == b"C":
                self.calls = [Call(source) for source in json.loads(self._receive(size)[:size].decode())]
                continue
            slate = self._run(self._receive(size), size)
            clean = self.fence is not None and self.fence.undisturbed()
            end = max(slate.counters[END], HEADER)
            # A process that was left behind can still write to the slate, so then a copy is sent.
            memory = slate.memory if clean else slate.memory[:end]
            if memory.find(SEPARATOR, HEADER, end) < 0:
                self._send(memoryview(memory)[HEADER:end])
            self._send((b"R" if slate.counters[LOADED] else b"L") + SEPARATOR)
            del slate, memory
            if not clean:
                self._send(b"retired")
                return

    def _run(self, source: mmap.mmap, size: int) -> Slate:
        slate = Slate(len(self.calls))
        counters = slate.counters
        while True:
            counters[PATIENT] = 1
            done = counters[DONE]
            ending = slate.supervise(
                lambda: self._load(source[:size], slate), self.seconds, self.load_seconds + self.seconds
            )
            if not counters[LOADED]:
                if not counters[DONE]:
                    slate.add(("crashed", "", "", ending) if ending else ("timeout", "", "", ""))
                return slate
            if not self._carry_on(slate, ending) or counters[DONE] <= done:
                return slate

    def _carry_on(self, slate: Slate, ending: Any) -> bool:
        """Blame the call at which a child ended, and say whether calls remain."""
        if slate.counters[DONE] < slate.calls:
            slate.add(("crashed", "", "", ending) if ending else ("timeout", "", "", ""))
            slate.counters[TIMEOUTS] += ending is None
        while slate.counters[TIMEOUTS] >= self.max_timeouts and slate.counters[DONE] < slate.calls:
            slate.add(("skipped", "", "", "after {} timeouts".format(self.max_timeouts)))
        return slate.counters[DONE] < slate.calls

    def _load(self, source: bytes, slate: Slate) -> None:
        os.close(self.requests)
        os.close(self.records)
        if self.fence:
            self.fence.enter()
        module = sys.modules["candidate"] = types.ModuleType("candidate")
        started = time.process_time(), time.monotonic()
        try:
            text = source.decode("utf-8", "surrogatepass")
            exec(compile(text, "<candidate>", "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            slate.add(failure(error))
            return
        slate.counters[LOADED] = 1
        if time.process_time() - started[0] < _SLOW_LOAD and time.monotonic() - started[1] < 10 * _SLOW_LOAD:
            slate.counters[PATIENT] = 0
            self._call(vars(module), slate)
            return
        # Loading again after each timeout would be dear, so this process stays and forks in its turn.
        while self._carry_on(
            slate, slate.supervise(lambda: self._call(vars(module), slate), self.seconds, self.seconds)
        ):
            pass

    def _call(self, namespace: Dict[str, Any], slate: Slate) -> None:
        pid, watcher = os.getpid(), self.watcher
        output = self.output
        if output:
            output.take()
        for call in self.calls[slate.counters[DONE] :]:
            if watcher:
                watcher.start()
            fields = call.run(namespace)
            reached = watcher is not None and watcher.stop()
            printed = output and output.take()
            if printed and fields[:2] == ("ok", "None"):
                fields = (*fields[:3], printed)
            if os.getpid() != pid:
                return
            slate.add(fields, reached)

    def _receive(self, size: int) -> mmap.mmap:
        memory, filled = mmap.mmap(-1, size + 1, mmap.MAP_PRIVATE), 0
        while filled < size:
            count = os.readv(self.requests, [memoryview(memory)[filled:size]])
            if not count:
                break
            filled += count
        return memory

    def _send(self, data: Any) -> None:
        while len(data):
            data = data[os.write(self.records, data) :]


def main() -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    zygote = Zygote(json.loads(sys.argv.pop()))
    if hasattr(gc, "freeze"):
        gc.freeze()
    zygote.serve()
    os._exit(0)
