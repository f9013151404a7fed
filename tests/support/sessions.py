"""Stored sessions that no model had to write."""

import json

from support.projects import commit
from vouchgraph.core.results.base import Usage
from vouchgraph.core.results.session import SessionResult
from vouchgraph.graphs.store import Session
from vouchgraph.tools.repo import blobs
from vouchgraph.tools.repo.patches import make_patch
from vouchgraph.tools.repo.snapshot import take_snapshot


def stored(title="A title", *, status="done", verdict="verified", job="fix", request=None, **fields):
    session, request = Session.new(), {"root": "/srv/project", "text": title, "prefix": "", **(request or {})}
    fields = {"reason": "", "usage": Usage(model="none"), **fields}
    result = SessionResult(session=session.id, job=job, status=status, verdict=verdict, **fields)
    session.create(job, title, request["root"], json.dumps(request), result)
    session.save(result)
    return session


def stored_patch(root, files, changes, **fields):
    """Return a new project, and the id of a verified session that changes it."""
    snapshot = take_snapshot(commit(root, files))
    blobs.share(snapshot.id)
    request = {"root": str(root), "snapshot": snapshot.id}
    session = stored(request=request, patch=make_patch(snapshot, changes, ""), **fields)
    blobs.release(snapshot.id)
    return root, session.id


def tree(root):
    """Each file's content, and None for each folder."""
    paths = (path for path in root.rglob("*") if ".git" not in path.relative_to(root).parts)
    return {str(path.relative_to(root)): path.read_bytes() if path.is_file() else None for path in paths}
