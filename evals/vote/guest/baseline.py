"""Times evalplus on the jobs that come on standard input. It runs models' code, so it is sandboxed too."""

import copy
import importlib
import pickle
import sys
import time
from typing import Any, Dict


def main() -> None:
    check = importlib.import_module("evalplus.eval").untrusted_check
    seconds, passed = 0.0, 0
    for function, reference, programs, inputs in pickle.load(sys.stdin.buffer):
        namespace: Dict[str, Any] = {}
        exec(reference, namespace)
        expected = [namespace[function](*row) for row in copy.deepcopy(inputs)]
        started = time.perf_counter()
        for program in programs:
            status, _ = check("humaneval", program, inputs, function, expected, 0, [0.0] * len(inputs))
            passed += status == "pass"
        seconds += time.perf_counter() - started
    if not passed:
        sys.exit("no candidate passed")
    print(seconds)


if __name__ == "__main__":
    main()
