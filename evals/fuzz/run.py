"""Feeds each parser damaged texts, then long ones. All times are the processor's, children's included."""

import gc
import math
import os
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import NoReturn

from ...core.errors import UsageError
from ...core.results.base import Record
from .inputs import Mutator, Shape
from .parsers import Parser, parsers

HANG_SECONDS = 5.0
# Linear is 1 and quadratic 2. Caches and sorting put honest code a little over 1.
MOST_GROWTH = 1.5

_FACTOR = 8
_SCREEN = 2_000, 2_000 * _FACTOR
_NOISE_SECONDS = 0.001
_SAMPLE_SECONDS = 0.02
_LONGEST = 512_000
_MEASURABLE_SECONDS = 0.1
_SLOWEST_KEPT = 2


class Row(Record):
    """`growth` is the largest exponent of time against length that was measured, by the processor's clock."""

    parser: str
    cases: int
    accepted: int
    shapes: int
    growth: float
    microseconds_per_character: float
    faults: list[str]


class FuzzReport(Record):
    seed: int
    rows: list[Row]


class _Hang(BaseException):
    """No parser's `except Exception` may swallow it."""


def run(names: Sequence[str], cases: int, shapes: int, seed: int, say: Callable[[str], None]) -> FuzzReport:
    """A name is a parser's or a kind's. The parsers of a kind share its `cases`."""
    known = parsers()
    for name in set(names) - {word for parser in known for word in (parser.name, parser.kind)}:
        raise UsageError(f"no parser is called {name!r}; choose from {', '.join(one.name for one in known)}")
    rows: list[Row] = []
    for parser in (one for one in known if not names or one.name in names or one.kind in names):
        share = parser.share / sum(one.share for one in known if one.kind == parser.kind)
        rows.append(fuzz(parser, math.ceil(cases * share), shapes, seed))
        say(f"{parser.name}: {len(rows[-1].faults)} faults")
    return FuzzReport(seed=seed, rows=rows)


def fuzz(parser: Parser, cases: int, shapes: int, seed: int, hang_seconds: float = HANG_SECONDS) -> Row:
    trial, mutator = _Trial(parser, hang_seconds), Mutator(parser.samples)
    previous = signal.signal(signal.SIGPROF, _raise_hang)
    try:
        for sample in parser.samples:
            if not trial.accepts(sample):
                trial.faults.setdefault("sample", f"refuses its own sample {sample!a}")
        random = Random(f"{seed} {parser.name}")
        accepted = sum(trial.accepts(mutator.damaged(random)) for _ in range(cases))
        stretched = islice(mutator.shapes(Random(f"{seed} {parser.name} shapes")), shapes)
        measured = list(trial.growth(list(stretched)))
    finally:
        signal.signal(signal.SIGPROF, previous)
    return Row(
        parser=parser.name,
        cases=cases,
        accepted=accepted,
        shapes=shapes,
        growth=round(max((growth for growth, _ in measured), default=0), 2),
        microseconds_per_character=round(max((rate for _, rate in measured), default=0) * 1e6, 2),
        faults=list(trial.faults.values()),
    )


class _Trial:
    """`faults` keeps the first input that failed at each place."""

    def __init__(self, parser: Parser, hang_seconds: float) -> None:
        self.faults: dict[str, str] = {}
        self._parser, self._hang_seconds = parser, hang_seconds

    def accepts(self, text: str, label: object = None) -> bool:
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, self._hang_seconds * max(1, len(text) / 100_000))
                self._parser.read(text)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, _Hang) as error:
            if not isinstance(error, self._parser.refusals):
                frame = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, _Hang) else -1]
                kind, shown = type(error).__name__.strip("_"), label or ascii(text[:400])
                place = f"{kind} at {os.path.basename(frame.filename)}:{frame.lineno}"
                self.faults.setdefault(place, f"{place} ({str(error)[:80]!a}) on {shown}")
            return False
        return True

    def growth(self, shapes: list[Shape]) -> Iterator[tuple[float, float]]:
        """Screen every shape. Those that seem to grow, and the slowest, are measured at length."""
        screened = [(one, self._seconds(one, _SCREEN[0]), self._seconds(one, _SCREEN[1])) for one in shapes]
        screened.sort(key=lambda row: -row[2])
        for rank, (shape, short, long) in enumerate(screened):
            if rank < _SLOWEST_KEPT or long > max(_NOISE_SECONDS, 1.6 * _FACTOR * short):
                yield self._measured(shape)

    def _measured(self, shape: Shape) -> tuple[float, float]:
        """Lengthen the text until one reading takes long enough to judge, or it is very long."""
        size = _SCREEN[1]
        while self._seconds(shape, size) < _MEASURABLE_SECONDS and size < _LONGEST:
            size *= 2
        pairs: list[tuple[float, float]] = []
        # A figure that looks bad is taken three times, because the clock is noisy on a busy machine.
        while not pairs or (len(pairs) < 3 and pairs[0][0] > 1.2 and pairs[0][1] < 1):
            short, long = (self._seconds(shape, each, _SAMPLE_SECONDS) for each in (size // _FACTOR, size))
            pairs.append((math.log(long / short, _FACTOR), long))
        growth, long = sorted(pairs)[len(pairs) // 2]
        if growth > MOST_GROWTH:
            self.faults[str(shape)] = f"time grows as n^{growth:.1f}, to {long:.3f} s at {size:,}, on {shape}"
        return growth, long / size

    def _seconds(self, shape: Shape, size: int, at_least: float = 0) -> float:
        """The time of one reading, as the mean of as many as fill `at_least`, without garbage collection."""
        text, readings = shape.text(size), 0
        gc.disable()
        started = _clock()
        while not readings or _clock() - started < at_least:
            self.accepts(text, shape)
            readings += 1
        seconds = (_clock() - started) / readings
        gc.enable()
        return seconds


def _clock() -> float:
    import resource

    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _raise_hang(*_: object) -> NoReturn:
    raise _Hang
