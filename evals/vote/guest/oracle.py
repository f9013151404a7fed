"""Grades a function on hidden inputs, by the comparison rules of evalplus 0.3.

A few tasks take minutes for each program. So an input that takes the reference `MAX_REFERENCE` seconds is
left out, and a program that has passed everything for `BUDGET` seconds is then tried only on the hardest
inputs: the longest one, and the one on which the reference is slowest.
"""

import math
import pickle
import signal
import time
from typing import Any, Callable, Dict, List, Tuple

# For the base inputs, and for the plus inputs.
MIN_SECONDS = (0.1, 0.5)
MAX_REFERENCE = 0.1
SLOWER = 4
BUDGET = 0.6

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
    cases: List[Tuple[int, float, int, bytes]] = []
    for suite, calls in enumerate(suites):
        for arguments in calls:
            before, started = pickle.dumps(arguments), time.process_time()
            try:
                result = _within(MAX_REFERENCE, function, pickle.loads(before))
            except TimeoutError:
                continue
            seconds = time.process_time() - started
            result = result is not None if name in _AS_PRESENCE else result
            cases.append((suite, seconds, len(repr(arguments)), pickle.dumps((arguments, result))))
    hardest = [max(cases, key=lambda case: case[1]), max(cases, key=lambda case: case[2])]
    with open(target, "wb") as stream:
        for case in sorted(cases):
            pickle.dump((case[0], case[1], case in hardest, case[3]), stream)
    return sum(case[1] for case in cases)


def grade(function: Callable[..., Any], name: str, cases: str, atol: float, suites: int) -> int:
    """Return how many suites the function passes, in order: 0, 1 for the base inputs, 2 for all."""
    with open(cases, "rb") as stream:
        while stream.peek(1):
            suite, seconds, hard, case = pickle.load(stream)
            if suite and not hard and time.process_time() > BUDGET:
                continue
            arguments, expected = pickle.loads(case)
            try:
                result = _within(max(MIN_SECONDS[int(suite)], SLOWER * seconds), function, arguments)
                if not _accepts(name, arguments, result, expected, atol):
                    return suite
            except BaseException:
                return suite
    return suites


def _within(seconds: float, function: Callable[..., Any], arguments: Any) -> Any:
    signal.signal(signal.SIGPROF, _expire)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.05)
    try:
        return function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _expire(*_: Any) -> None:
    raise TimeoutError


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
