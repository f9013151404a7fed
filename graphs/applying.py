"""Writing a session's patch to the user's tree, and taking it back."""

import json
from contextlib import suppress
from pathlib import Path

from ..core.errors import UsageError, VouchError
from ..core.results.session import Applied
from ..tools.repo.apply import replace_files
from ..tools.repo.patches import read_patch
from ..tools.repo.snapshot import Snapshot
from ..tools.repo.writer import differing
from ..tools.retrieval.fixes import forget_fix, remember_fix
from .store import Session


def apply(session: Session, repo: Path | None = None) -> Applied:
    """Write the patch, or nothing if a file that it touches has changed since the session began.

    `repo` is the project's folder, where that is not the one in which the session began.
    """
    return _write(session, repo, forward=True)


def undo(session: Session, repo: Path | None = None) -> Applied:
    """Put the files back, or none if one has changed since the patch was applied."""
    return _write(session, repo, forward=False)


def _write(session: Session, repo: Path | None, *, forward: bool) -> Applied:
    with session.owned():
        result, request, places = session.result(), json.loads(session.request()), set(session.places())
        if not result.patch or (forward and result.status == "rejected"):
            why = "has no patch" if result.status != "rejected" else "is rejected, and has no patch"
            raise UsageError(f"session {session.id} {why} to apply")
        root = (repo or Path(request["root"])).resolve()
        if not root.is_dir():
            raise UsageError(f"{root} is not there; name the project's folder with --repo")
        here = str(root)
        # Without this, `undo` would take back the same change made by hand.
        if not forward and here not in places:
            others = f" in {root}, but in {', '.join(sorted(places))}; use --repo" if places else ""
            raise UsageError(f"the patch of session {session.id} is not applied{others}")
        snapshot = Snapshot.load(request["snapshot"])
        after = read_patch(snapshot, result.patch.encode(), request["prefix"])
        before = {path: snapshot.read(path) for path in after}
        modes = {path: 0o755 for path, entry in snapshot.entries.items() if entry.kind == "executable"}
        if not forward:
            replace_files(root, after, before, modes)
            forget_fix(root, session.id)
            session.save_places(result, places - {here})
        elif not differing(root, before, after) and here in places:
            raise UsageError(f"the patch of session {session.id} is already applied")
        else:
            # Recorded first: whenever this process dies, a file that was written can be taken back.
            session.save_places(result, places | {here})
            try:
                replace_files(root, before, after, modes)
            except VouchError:
                with suppress(VouchError):
                    if not differing(root, after, before):
                        session.save_places(result, places)
                raise
            if result.job == "fix":
                # The patch is written, and a full disk must not make it look otherwise.
                with suppress(VouchError):
                    remember_fix(root, session.id, request["text"], list(after))
    return Applied(session=session.id, verdict=result.verdict, applied=forward, root=here, files=list(after))
