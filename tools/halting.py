"""When a repair loop stops. Type errors and citations share this rule."""

from collections.abc import Sequence
from typing import Literal

Halt = Literal["clean", "deadlock", "oscillation", "limit"]


def halt(hashes: Sequence[str | None], limit: int) -> Halt | None:
    """Return why the loop ends here, or None if another repair is worth asking for.

    `hashes` has one entry per check so far, the first from before any repair; None means no errors.
    `limit` counts repairs.
    """
    if not hashes:
        return None
    *earlier, last = hashes
    if last is None:
        return "clean"
    if last in earlier:
        return "deadlock" if last == earlier[-1] else "oscillation"
    return "limit" if len(earlier) >= limit else None
