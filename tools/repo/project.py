"""A project, ready to be run: its files at one moment, its environment and a sandbox."""

from dataclasses import dataclass
from pathlib import Path

from ...core.settings import Settings
from ...sandbox.backends import open_sandbox
from ...sandbox.protocol import Sandbox
from .environment import Environment, find_environment
from .git import work_tree_prefix
from .snapshot import Snapshot, take_snapshot


@dataclass(frozen=True)
class Project:
    """`prefix` leads from the top of the git work tree to `root`: "" or "sub/"."""

    root: Path
    prefix: str
    snapshot: Snapshot
    environment: Environment
    sandbox: Sandbox
    settings: Settings


def open_project(root: Path, settings: Settings, snapshot: Snapshot | None = None) -> Project:
    """Open the project as it is on disk now, or as an earlier `snapshot` recorded it."""
    root = root.resolve()
    sandbox = open_sandbox(settings.sandbox)
    snapshot = snapshot or take_snapshot(root)
    environment = find_environment(root, snapshot.entries, settings.python, remote=sandbox.remote)
    return Project(root, work_tree_prefix(root) or "", snapshot, environment, sandbox, settings)
