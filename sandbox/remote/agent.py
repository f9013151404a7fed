"""Runs on the remote machine, once for each command, with nothing but the standard library.

The machine keeps code away from the user. Within it, bubblewrap keeps one command away from the next, and
shows each uploaded folder at the path that it has on the user's machine.
"""

import base64
import hashlib
import json
import os
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...core.errors import SandboxError
from ..bubblewrap import Bubblewrap, mounts
from ..devices import device_copies
from ..interpreter import Interpreter
from ..process import KILLED
from ..protocol import Command, Limits
from ..system import system_paths
from . import transfer

PROJECT_PYTHON = Path("/opt/venv/bin/python")


def main(folder: str, parcel: str = "") -> None:
    try:
        serve(Path(folder), Path(folder, parcel)) if parcel else print(json.dumps(describe()))
    except SandboxError as error:
        sys.exit(str(error))


def describe() -> dict[str, str]:
    """The template's programs, and a mark that changes with its Python packages."""
    Bubblewrap()
    python = _python()
    sites = [*python.site_packages, *Path("/usr/local").glob("lib/python3*/dist-packages")]
    installed = [os.path.realpath(python.executable), *sorted(n for site in sites for n in os.listdir(site))]
    return {
        "python": str(python.executable),
        "node": shutil.which("node") or "node",
        "mark": hashlib.sha256(ascii(installed).encode()).hexdigest()[:16],
    }


def serve(folder: Path, parcel: Path) -> None:
    """Take in the parcel, say so, run its command, and leave the answer in the parcel's place."""

    def place(name: str) -> str:
        return f"{folder}/files{name}"

    job = transfer.unpack(parcel.read_bytes(), place)[0]
    before = transfer.scan(job["writable"], place)
    print("received", flush=True)

    layout = mounts([*system_paths(), *map(str, _python().readable)], [])
    for target, name in sorted(job["mounts"].items()):
        layout += ["--bind" if name in job["writable"] else "--ro-bind", place(name), target]
    devices = device_copies(lambda: folder)
    done = Bubblewrap().run_in(_command(job), job["writable"][0], layout, devices)

    after = transfer.scan(job["writable"], place, unlock=True)
    changed = transfer.differing(before, after)
    # What is not sent back must not stay here either, where the next command would find it.
    dropped = [name for name, info in changed.items() if not transfer.travels(info)]
    if transfer.weight(changed) > transfer.MAX_PARCEL_BYTES:
        dropped = [name for name in changed if name not in job["writable"] and not os.path.isdir(place(name))]
        limit = f"\nsandbox: stopped at its limit of {transfer.MAX_PARCEL_BYTES // 2**20} MB of files\n"
        done = replace(done, exit_code=KILLED, stderr=done.stderr + limit)
    for name in dropped:
        transfer.remove(place(name))
        del changed[name], after[name]
    parcel.write_bytes(transfer.pack(asdict(done), changed, before.keys() - after.keys(), place))


def _command(job: dict[str, Any]) -> Command:
    stdin, limits = base64.b64decode(job["stdin"]), Limits(**job["limits"])
    return Command(job["argv"], Path(job["writable"][0]), env=job["env"], stdin=stdin, limits=limits)


def _python() -> Interpreter:
    return Interpreter.at(PROJECT_PYTHON) if PROJECT_PYTHON.exists() else Interpreter.own()
