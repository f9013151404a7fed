"""The commands that set vouchgraph up, and those on a project's past fixes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import UsageError
from .given import File, Folder, on_disk

if TYPE_CHECKING:
    from ...core.results import locate
    from ...core.results.batch import Pruned
    from ...core.results.doctor import DoctorResult
    from ...core.results.mcp import Installed


def doctor(repo: Folder = ".", **settings: object) -> DoctorResult:
    """Check that this machine and project have what `fix` needs."""
    from ...core.settings import load_settings
    from ..checkup import examine

    root = Path(repo)
    if not root.is_dir():
        raise UsageError(f"--repo {root} is not a folder")
    return examine(root.resolve(), load_settings(root, **settings))


def prune(
    older_than: float = 30, *, waiting: bool = False, applied: bool = False, dry_run: bool = False
) -> Pruned:
    """Remove the sessions on which nothing has happened for `older_than` days."""
    from ...graphs import pruning

    return pruning.prune(older_than, waiting=waiting, applied=applied, dry_run=dry_run)


def mcp_install(
    client: str, *, project: Folder | None = None, model: str | None = None, write: bool = True
) -> Installed:
    """Add the MCP server to an assistant's settings: the user's, or those in the folder `project`."""
    from ..mcp.clients import install

    return install(client, Path(project) if project else None, model, write=write)


def history_import(file: File, repo: Folder = ".") -> locate.ImportResult:
    """Import issue-and-patch pairs for `locate` to learn from."""
    from ...tools.retrieval.pairs import import_pairs

    with on_disk(file, "pairs") as path:
        return import_pairs(Path(repo), path)


def history_list(repo: Folder = ".") -> locate.StoredFixes:
    """List the project's imported pairs and accepted fixes."""
    from ...core.results.locate import StoredFix, StoredFixes
    from ...tools.retrieval.fixes import load_fixes

    fixes = load_fixes(Path(repo))
    return StoredFixes(fixes=[StoredFix(id=fix.key, issue=fix.issue, files=[*fix.paths]) for fix in fixes])


def history_forget(key: str, repo: Folder = ".") -> locate.StoredFixes:
    """Forget one of them, and list those that are left."""
    from ...tools.retrieval.fixes import forget_fix

    if not forget_fix(Path(repo), key):
        raise UsageError(f"{repo} has no fix with the id {key}; see `vouchgraph history list`")
    return history_list(repo)
