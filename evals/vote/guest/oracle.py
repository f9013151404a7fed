"""Grades a function on hidden inputs, by the comparison rules of evalplus 0.3."""

import math
import pickle
import signal
import time
from typing import Any, Callable, Dict, List, Tuple

MIN_SECONDS = 0.5
SLOWER = 4

_AS_SETS = {
    "extract_singly",
    "similar_elements",
    "larg_nnum",
    "common_in_nested_lists",
    "intersection_array",
    "find_dissimilar",
    "find_char_long",
    "Diff",
}
_AS_PRESENCE = {"text_match_three", "text_starta_endb", "check_str"}


def record(function: Callable[..., Any], name: str, inputs: str, target: str) -> float:
    """Store each input with the reference's result, base inputs first and quick ones first."""
    with open(inputs, "rb") as stream:
        suites: List[List[Any]] = pickle.load(stream)
    cases: List[Tuple[int, float, bytes]] = []
    for suite, calls in enumerate(suites):
        for arguments in calls:
            before, started = pickle.dumps(arguments), time.process_time()
            result = function(*pickle.loads(before))
            seconds = time.process_time() - started
            result = result is not None if name in _AS_PRESENCE else result
            cases.append((suite, seconds, pickle.dumps((arguments, result))))
    with open(target, "wb") as stream:
        for case in sorted(cases):
            pickle.dump(case, stream)
    return sum(case[1] for case in cases)


def grade(function: Callable[..., Any], name: str, cases: str, atol: float, suites: int) -> int:
    """Return how many suites the function passes, in order: 0, 1 for the base inputs, 2 for all."""

    def expire(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, expire)
    with open(cases, "rb") as stream:
        while stream.peek(1):
            suite, seconds, case = pickle.load(stream)
            if suite >= suites:
                break
            arguments, expected = pickle.loads(case)
            try:
                signal.setitimer(signal.ITIMER_PROF, max(MIN_SECONDS, SLOWER * seconds), 0.05)
                try:
                    result = function(*arguments)
                finally:
                    signal.setitimer(signal.ITIMER_PROF, 0)
                if not _accepts(name, arguments, result, expected, atol):
                    return suite
            except BaseException:
                return suite
    return suites


def _accepts(name: str, arguments: Any, result: Any, expected: Any, atol: float) -> bool:
    if name == "find_zero":
        return abs(sum(factor * math.pow(result, power) for power, factor in enumerate(arguments[0]))) <= atol
    if name in _AS_SETS:
        return set(result) == set(expected)
    if name in _AS_PRESENCE:
        return expected == (result if isinstance(result, bool) else result is not None)
    if result == expected or (name in _OTHER_READINGS and _OTHER_READINGS[name](result, *arguments)):
        return True
    items: Any = expected if type(expected) in (list, tuple) else [expected]
    atol = atol or 1e-6 * all(isinstance(item, float) for item in items)
    return atol > 0 and type(result) is type(expected) and _close(result, expected, atol)


def _close(result: Any, expected: Any, atol: float) -> bool:
    if type(expected) in (list, tuple):
        return len(result) == len(expected) and all(
            _close(result[n], one, atol) for n, one in enumerate(expected)
        )
    return abs(result - expected) <= atol + 1e-7 * abs(expected)


def _by_vertical_height(result: Any, edge: Any, height: Any) -> bool:
    return result == round(edge**2 + 2 * edge * math.sqrt((edge / 2) ** 2 + height**2))


def _by_padded_digits(result: Any, first: Any, second: Any) -> bool:
    width = max(len(str(first)), len(str(second)))
    left, right = str(first).zfill(width), str(second).zfill(width)
    return result == sum(abs(int(left[n]) - int(right[n])) for n in range(width))


def _anything(result: Any, *_: Any) -> bool:
    return True


def _zero(result: Any, *_: Any) -> bool:
    return result == 0


_OTHER_READINGS: Dict[str, Callable[..., bool]] = {
    "surface_Area": _by_vertical_height,
    "digit_distance_nums": _by_padded_digits,
    "are_equivalent": _anything,
    "sum_div": _zero,
}
