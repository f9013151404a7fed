"""Interrupts a test that takes too long. It counts processor time, so a busy machine changes nothing."""

import signal


class TooSlow(BaseException):
    pass


def _interrupt(*_: object) -> None:
    raise TooSlow


def limit(seconds: float) -> None:
    """0 lifts the limit. The interruption repeats, in case the code catches it."""
    signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
