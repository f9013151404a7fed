"""A small file system that really fills up."""

import os
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Disk:
    path: Path

    def fill(self, leaving=0):
        with open(self.path / "filler", "ab", buffering=0) as filler:
            with suppress(OSError):
                while True:
                    filler.write(bytes(2**20))
            filler.truncate(max(os.fstat(filler.fileno()).st_size - leaving, 0))

    def make_room(self):
        (self.path / "filler").unlink(missing_ok=True)


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    argv = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if subprocess.run(argv, capture_output=True, check=False).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
