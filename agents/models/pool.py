"""What the sessions of a batch share, across processes and machines: the caps, and the rate of calls."""

from contextlib import AbstractContextManager
from typing import Protocol


class Account(Protocol):
    """One session's view of the shared spending. No other session changes that while it is open."""

    def others(self) -> tuple[int, int]:
        """The input and output tokens that the other sessions have used or hold."""
        ...

    def others_calling(self) -> bool:
        """Whether one of them has a call in flight, and so may give room back."""
        ...

    def record(self, input_tokens: int, output_tokens: int, *, calling: bool) -> None:
        """State all that this session has used or holds."""
        ...


class Pool(Protocol):
    def account(self) -> AbstractContextManager[Account]: ...

    def next_turn(self) -> float:
        """Book the next free moment for a call, and return the seconds until then."""
        ...

    def hold_off(self, seconds: float) -> None:
        """Book no call for that long, since the provider has asked one session for a pause."""
        ...
