"""Which files make up a jurisdiction's store.

A file is never changed once the manifest names it. An import writes new files and then replaces the manifest,
so it is atomic, and readers need no lock.
"""

import json
import os
import shutil
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ....core.errors import UsageError, VouchError

# Segments that were written in format 1 have `edges.parquet` in place of `edges.bin`, and stay as they are.
FORMAT = 2
# A decision's `doc` is its segment's serial number, followed by its place there in this many bits.
ROW_BITS = 24
BUNDLED = Path(__file__).parents[1] / "bundled"
# A reader that began before an import goes on with the old files, so they outlive it by this many seconds.
_GRACE = 3600


@dataclass
class Segment:
    """A folder of decisions. `described` counts those with words beyond a case name."""

    name: str
    decisions: int
    described: int
    edges: int


@dataclass
class Manifest:
    book: str | None = None
    segments: list[Segment] = field(default_factory=list[Segment])
    serial: int = 0

    def new_name(self, kind: str) -> str:
        self.serial += 1
        return f"{kind}-{self.serial:06}"

    def names(self) -> set[str]:
        return {segment.name for segment in self.segments} | ({self.book} if self.book else set[str]())


def serial_of(name: str) -> int:
    return int(name.rpartition("-")[2])


def read_manifest(folder: Path) -> Manifest:
    path = folder / "manifest.json"
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise UsageError(f"{folder} was written by a newer vouchgraph; upgrade to open it")
        return Manifest(data["book"], [Segment(**entry) for entry in data["segments"]], data["serial"])
    except FileNotFoundError:
        return Manifest()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise VouchError(f"{path} is damaged ({error}); remove {folder} and import again") from error


def publish(folder: Path, staging: Path, manifest: Manifest) -> None:
    """Move the new files in, and make `manifest` the current one. The caller holds the writer's lock."""
    before = read_manifest(folder).names()
    new, draft = manifest.names() - before, staging / "manifest.json"
    draft.write_text(json.dumps({"format": FORMAT, **asdict(manifest)}))
    # A disk may report only now that it is full, and a power cut must not leave a manifest without its files.
    _flush(draft, *(path for name in new for path in (*(staging / name).iterdir(), staging / name)))
    for name in new:
        shutil.rmtree(folder / name, ignore_errors=True)  # left by an import that was killed just here
        (staging / name).rename(folder / name)
    for name in before - manifest.names():
        os.utime(folder / name)
    _flush(folder)
    draft.replace(folder / "manifest.json")
    for old in (*folder.glob("book-*"), *folder.glob("decisions-*")):
        if old.name not in manifest.names() and time.time() - old.stat().st_mtime > _GRACE:
            shutil.rmtree(old, ignore_errors=True)


def _flush(*paths: Path) -> None:
    """Windows flushes only a file that is open for writing, and no folder."""
    for path in paths:
        if path.is_dir() and sys.platform == "win32":
            continue
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
