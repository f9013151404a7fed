"""Which paths a model or a patch may touch."""

from pathlib import PurePosixPath

from .files import is_secret
from .snapshot import Snapshot


class EditError(Exception):
    """An edit or a patch was refused, and nothing was changed. The message is meant for its author."""


def checked_path(snapshot: Snapshot, path: str) -> str:
    """Return `path` in its plain form, if it names a file that is, or could be, inside the project."""
    pure = PurePosixPath(path)
    if pure.is_absolute() or ".." in pure.parts or not pure.parts:
        raise EditError(f"{path} is not a path inside the project")
    if not path.isprintable() or any(len(part.encode()) > 255 for part in pure.parts) or len(path) > 1024:
        raise EditError(f"{path!r} is not a usable file name")
    if any(part.lower() in (".git", "__pycache__", "node_modules") for part in pure.parts):
        raise EditError(f"{path} is not one of the project's own files")
    if is_secret(str(pure)):
        raise EditError(f"{path} may hold keys, and is out of bounds")
    for step in (pure, *pure.parents):
        entry = snapshot.entries.get(str(step))
        if str(step) in snapshot.withheld or (entry and entry.kind == "link"):
            raise EditError(f"{step} is a symbolic link or is left out of the project; name a real file")
        if entry and step != pure:
            raise EditError(f"{step} is a file, not a folder")
    if str(pure) not in snapshot.entries and any(name.startswith(f"{pure}/") for name in snapshot.entries):
        raise EditError(f"{path} is a folder")
    return str(pure)
