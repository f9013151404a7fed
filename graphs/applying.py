"""Writing a session's patch to the user's tree, and taking it back."""

import json
from pathlib import Path

from ..core.errors import UsageError
from ..core.results.session import Applied
from ..tools.repo.apply import replace_files
from ..tools.repo.patches import read_patch
from ..tools.repo.snapshot import Snapshot
from ..tools.retrieval.fixes import forget_fix, remember_fix
from .store import Session


def apply(session: Session) -> Applied:
    """Write the patch, or nothing if a file that it touches has changed since the session began."""
    return _write(session, forward=True)


def undo(session: Session) -> Applied:
    """Put the files back, or none if one has changed since the patch was applied."""
    return _write(session, forward=False)


def _write(session: Session, *, forward: bool) -> Applied:
    with session.owned():
        result, request = session.result(), json.loads(session.request())
        root = Path(request["root"])
        if not result.patch or (forward and result.status == "rejected"):
            raise UsageError(f"session {session.id} is {result.status}, and has no patch to apply")
        if not root.is_dir():
            raise UsageError(f"{root} is no longer there")
        snapshot = Snapshot.load(request["snapshot"])
        after = read_patch(snapshot, result.patch.encode(), request["prefix"])
        before = {path: snapshot.read(path) for path in after}
        modes = {path: 0o755 for path, entry in snapshot.entries.items() if entry.kind == "executable"}
        # Without this, `undo` would take back the same change made by hand.
        if not forward and not result.applied:
            raise UsageError(f"the patch of session {session.id} is not applied")
        written = replace_files(root, *((before, after) if forward else (after, before)), modes)
        if forward and result.applied and not written:
            raise UsageError(f"the patch of session {session.id} is already applied")
        session.save(result.model_copy(update={"applied": forward}))
        if not forward:
            forget_fix(root, session.id)
        elif result.job == "fix":
            remember_fix(root, session.id, request["text"], list(after))
    return Applied(
        session=session.id, verdict=result.verdict, applied=forward, root=str(root), files=list(after)
    )
