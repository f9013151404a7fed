"""Two states of one project."""

from dataclasses import dataclass
from functools import cached_property

from ..repo.snapshot import Changes, Snapshot


@dataclass(frozen=True)
class Step:
    """`before` and `after` each lie on top of `snapshot`."""

    snapshot: Snapshot
    before: Changes
    after: Changes

    @cached_property
    def files(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        """The old and the new content of each file that differs, in order of their paths."""
        paths = sorted({*self.before, *self.after})
        stored = dict(self.snapshot.read_many(path for path in paths if path in self.snapshot.entries))
        old, new = {**stored, **self.before}, {**stored, **self.after}
        return {path: (old.get(path), new.get(path)) for path in paths if old.get(path) != new.get(path)}
