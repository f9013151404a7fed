"""The folder of one run: what it was asked, how far it got, and in the end the model."""

import json
import os
import shutil
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ....core.errors import UsageError, VouchError

_STATE, _LOCK, _DRAFT = "training.json", "training.lock", "training.partial"


class Workspace:
    """`state` is saved whole or not at all, and names only a checkpoint that was written to its end."""

    def __init__(self, folder: Path, asked: dict[str, Any]) -> None:
        self.folder, self.checkpoints = folder, folder / "checkpoints"
        self.state: dict[str, Any] = {"asked": asked, "step": 0, "cpu_seconds": 0, "before": [], "after": []}
        if (folder / _STATE).exists():
            try:
                self.state = json.loads((folder / _STATE).read_bytes())
                differing = [name for name, value in asked.items() if self.state["asked"].get(name) != value]
            except (ValueError, KeyError, TypeError) as error:
                raise UsageError(f"{folder / _STATE} is damaged; choose another --out") from error
            if differing:
                raise UsageError(
                    f"{folder} holds a run with other {', '.join(differing)}; choose another --out"
                )

    @property
    def checkpoint(self) -> Path | None:
        return self.checkpoints / f"checkpoint-{self.state['step']}" if self.state["step"] else None

    def reached(self, stop: int | None) -> bool:
        """No step is left before the recipe's end, or before `stop`."""
        return self.state.get("ended") or (stop is not None and 0 < stop <= self.state["step"])

    def save(self, **changes: Any) -> None:
        self.state |= changes
        with (self.folder / _DRAFT).open("w") as stream:
            json.dump(self.state, stream)
            stream.flush()
            os.fsync(stream.fileno())
        (self.folder / _DRAFT).replace(self.folder / _STATE)
        over = self.state.get("ended") and self.state.get("result")
        spent = [self.checkpoints] if over else self.checkpoints.glob("checkpoint-*")
        for other in set(spent) - {self.checkpoint}:
            shutil.rmtree(other, ignore_errors=True)


def held_out_margins(folder: Path) -> tuple[list[float], list[float]]:
    """Each held-out pair's margin in a finished run, before and after."""
    state = Workspace(folder, {}).state
    return state["before"], state["after"]


@contextmanager
def open_workspace(folder: Path, asked: dict[str, Any]) -> Generator[Workspace]:
    """Begin a run in an empty folder, or go on with the same run."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir()} - {_LOCK, _DRAFT}
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from error
    if names and _STATE not in names:
        raise UsageError(f"{folder} holds other files; choose an empty or new --out")
    try:
        with FileLock(folder / _LOCK, timeout=0):
            yield Workspace(folder, asked)
    except Timeout as error:
        raise UsageError(f"another `law train` is writing to {folder}") from error
    except OSError as error:
        raise VouchError(
            f"training stopped: {error}; the same command goes on from the last checkpoint"
        ) from error
