"""Where a candidate runs.

A candidate is only its changed files. To run, it borrows one of the project's few working copies, which
are kept between sessions; only the files that differ from the last use are written.
"""

import itertools
import os
import re
import shutil
import threading
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.errors import VouchError
from ...core.home import home, project_key, require_room
from ...sandbox.protocol import Command, Completed, Limits
from ...sandbox.remote.job import inside
from ...sandbox.runner import CORES
from .files import is_secret
from .keys import START_BYTES, stays_here
from .mirror import empty, mirror
from .project import Project
from .snapshot import Changes

PARALLEL = min(CORES, 4)

_GUEST = Path(__file__).parent / "guest"
_WITH_SETUP = (
    'eval "$0" >"$TMPDIR/setup.log" 2>&1 </dev/null '
    '|| { echo "--setup failed:" >&2; cat "$TMPDIR/setup.log" >&2; exit 125; }; exec "$@"'
)
_running = threading.BoundedSemaphore(PARALLEL)
_holds_keys: dict[tuple[str, str], bool] = {}


@dataclass(frozen=True)
class Workspace:
    """`path` holds the candidate. `scratch` starts empty, and carries scripts in and reports out."""

    project: Project
    path: Path
    scratch: Path

    @property
    def python(self) -> str:
        return str(self.project.environment.interpreter.executable)

    def command(
        self,
        argv: Sequence[str],
        seconds: float,
        *,
        env: Mapping[str, str] | None = None,
        readable: Sequence[Path] = (),
        writable: Sequence[Path] = (),
        imports: Sequence[Path] = (),
        setup: bool = True,
    ) -> Command:
        """Describe a command that imports the workspace's code, then from `imports`, after any `--setup`."""
        environment = self.project.environment
        if setup and self.project.settings.setup:
            argv = ["/bin/sh", "-c", _WITH_SETUP, self.project.settings.setup, *argv]
        roots = [self.path / folder for folder in environment.import_roots if folder != "."]
        programs = [Path(self.python).parent, self.path / "node_modules/.bin", "/usr/local/bin", os.defpath]
        variables = {
            "PATH": os.pathsep.join(map(str, programs)),
            "PYTHONPATH": os.pathsep.join(map(str, [_GUEST, self.path, *imports])),
            "VOUCHGRAPH_ROOTS": os.pathsep.join(map(str, roots)),
            "PYTHONHASHSEED": "0",
            "VOUCHGRAPH_ORIGINAL": str(self.project.root),
            "VOUCHGRAPH_WORKSPACE": str(self.path),
        }
        return Command(
            argv,
            self.path,
            readable=[_GUEST, *environment.readable, *imports, *readable],
            writable=[self.scratch, *writable],
            env={**variables, **(env or {})},
            limits=Limits(seconds=seconds),
            is_secret=is_secret,
        )

    def run(self, argv: Sequence[str], seconds: float) -> Completed:
        return self.project.sandbox.run(self.command(argv, seconds))

    def report(self, name: str) -> str:
        """Return what a command left in the scratch file `name`; a link or a pipe there counts as nothing."""
        path = self.scratch / name
        if path.is_symlink() or not path.is_file():
            return ""
        with path.open(errors="replace", encoding="utf-8") as stream:
            return stream.read(64 * 2**20)

    def portable(self, text: str) -> str:
        """Drop this workspace's location from output, so that it reads the same from any workspace."""
        slot = self.path.parent
        spellings = "|".join(map(re.escape, {slot.as_posix(), inside(str(slot))}))
        return re.sub(f"({spellings})/(tree|scratch)/?", "", text)

    def keep_bytecode(self) -> None:
        """Share what Python compiled here with later workspaces. Only after the project's own code ran."""
        kept = _state(self.project) / "bytecode"
        for folder, _, names in os.walk(self.path):
            for name in names if folder.endswith("/__pycache__") else []:
                source = Path(folder, name)
                target = kept / source.relative_to(self.path)
                if re.search(r"\.cpython-\d+\.pyc$", name) and _is_new_bytecode(source, target):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    Path(shutil.copy(source, self.path.with_name("bytecode.new"))).replace(target)


@contextmanager
def workspace(project: Project, changes: Changes | None = None) -> Generator[Workspace]:
    """Borrow a clean workspace that holds the project with `changes`. Do not ask for one inside another."""
    with _running, _free_slot(_state(project)) as slot:
        root, environment = project.root, project.environment
        copies = {path: root / path for path in environment.products if (root / path).exists()}
        links = dict(link for folder in environment.linked for link in _package_links(root, folder))
        changes = {**(changes or {}), **dict.fromkeys(_kept_at_home(project))}
        try:
            mirror(slot / "tree", project.snapshot, changes, _bytecode(project) | copies, links)
            empty(slot / "scratch")
        except OSError as error:
            raise VouchError(f"cannot prepare a workspace in {slot}: {error}") from error
        yield Workspace(project, slot / "tree", slot / "scratch")
        require_room(slot)


def _kept_at_home(project: Project) -> list[str]:
    """Tracked files of keys go to no remote sandbox."""
    if not project.sandbox.remote:
        return []
    entries = project.snapshot.entries
    unread = [path for path, entry in entries.items() if (path, entry.blob) not in _holds_keys]
    for path, data in project.snapshot.read_many(unread):
        _holds_keys[path, entries[path].blob] = stays_here(path, data[:START_BYTES])
    return [path for path, entry in entries.items() if _holds_keys[path, entry.blob]]


def _package_links(root: Path, folder: str) -> list[tuple[str, Path]]:
    """In a monorepo, `node_modules` has links to the project's own packages. Lead them to the candidate's."""
    installed = root / folder
    entries = [*installed.glob("[!@]*"), *installed.glob("@*/*")]
    own = {
        entry: Path(os.path.relpath(target, entry.parent))
        for entry in entries
        if entry.is_symlink() and (target := entry.resolve()).is_relative_to(root)
        if "node_modules" not in target.relative_to(root).parts
    }
    return [
        (one.relative_to(root).as_posix(), own.get(one, one)) for one in (entries if own else [installed])
    ]


def _state(project: Project) -> Path:
    return home("workspaces", project_key(project.root))


@contextmanager
def _free_slot(state: Path) -> Generator[Path]:
    for number in itertools.count():
        lock = FileLock(state / f"{number}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        try:
            (state / str(number)).mkdir(exist_ok=True)
            yield state / str(number)
            return
        finally:
            lock.release()


def _bytecode(project: Project) -> dict[str, Path]:
    kept = str(_state(project) / "bytecode")
    found: dict[str, Path] = {}
    for folder, _, names in os.walk(kept):
        relative = folder[len(kept) + 1 :]
        for name in names:
            if (
                f"{relative.removesuffix('__pycache__')}{name.partition('.')[0]}.py"
                in project.snapshot.entries
            ):
                found[f"{relative}/{name}"] = Path(folder, name)
    return found


def _is_new_bytecode(source: Path, kept: Path) -> bool:
    """The header names the source's time and size; bytecode with flags set may skip that check."""
    if source.is_symlink() or not source.is_file():
        return False
    header = source.read_bytes()[:16]
    return header[4:8] != b"\1\0\0\0" and not (kept.exists() and kept.read_bytes()[:16] == header)
