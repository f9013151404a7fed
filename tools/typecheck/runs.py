"""One run of a checker, remembered by everything that its result depends on."""

import json
import os
import sqlite3
import zlib
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock

from ...core.database import transaction
from ...core.home import home
from ...core.results.typecheck import TypeIssue
from ..repo.project import Project
from ..repo.snapshot import Changes, digest, signature
from ..repo.workspace import workspace
from .checker import Checker, Scope, source_lines
from .generated import with_generated

_KEPT_RUNS = 200
_SNIPPET_CHARS = 300
_SCHEMA = "CREATE TABLE runs (key TEXT UNIQUE NOT NULL, errors BLOB NOT NULL)"


def errors_in(checker: Checker, project: Project, changes: Changes, scope: Scope) -> list[TypeIssue]:
    """Return the errors in `scope`, sorted. Callers that ask the same at once share one run."""
    project = with_generated(project, checker.suffixes)
    key = _key(checker, project, changes, scope)
    with FileLock(home("typecheck") / f"{key[:2]}.lock"):
        with _store() as db:
            row = db.execute("SELECT errors FROM runs WHERE key = ?", [key]).fetchone()
        if row:
            return [TypeIssue(**fields) for fields in json.loads(zlib.decompress(row[0]))]
        errors = _run(checker, project, changes, scope)
        packed = zlib.compress(json.dumps([error.model_dump() for error in errors]).encode(), 1)
        with _store() as db:
            newest = db.execute("REPLACE INTO runs VALUES (?, ?)", [key, packed]).lastrowid or 0
            db.execute("DELETE FROM runs WHERE rowid <= ?", [newest - _KEPT_RUNS])
    return errors


def _run(checker: Checker, project: Project, changes: Changes, scope: Scope) -> list[TypeIssue]:
    with workspace(project, changes) as space:
        reported = checker.run(space, scope)
    lines: dict[str, list[str]] = {}
    errors: list[TypeIssue] = []
    for error in reported:
        place = Path(os.path.normpath(space.path / error.path))
        path = place.relative_to(space.path).as_posix() if place.is_relative_to(space.path) else ""
        if (path in changes or path in project.snapshot.entries) and (scope is None or path in scope):
            if path not in lines:
                lines[path] = source_lines(path, project.snapshot.read(path, changes))
            fields = {
                name: space.portable(value) if isinstance(value, str) else value for name, value in error
            }
            snippet = "".join(lines[path][error.line - 1 : error.line])[:_SNIPPET_CHARS]
            errors.append(error.model_copy(update={**fields, "path": path, "snippet": snippet}))
    return sorted(errors, key=lambda error: (error.path, error.line, error.column, error.message))


def _key(checker: Checker, project: Project, changes: Changes, scope: Scope) -> str:
    environment = project.environment
    # Installing a package changes the folder that receives it; an editable one changes file by file.
    editable = set(environment.readable) - {*environment.interpreter.readable}
    editable -= {project.root / path for path in environment.linked}
    outside = [
        checker.program(project),
        *Path(__file__).parent.rglob("*.py"),
        *environment.interpreter.site_packages,
        *environment.readable,
        *(file for folder in editable for file in folder.rglob("*.py*") if file.suffix != ".pyc"),
        *(project.root / path / ".package-lock.json" for path in environment.linked),
        *(project.root / path for path in environment.products),
    ]
    facts = [
        checker.name,
        project.sandbox.identity,
        project.snapshot.id,
        sorted((path, data and digest(data)) for path, data in changes.items()),
        None if scope is None else sorted(scope),
        str(environment.interpreter.executable),
        sorted((str(path), signature(path.stat())) for path in outside if path.exists()),
    ]
    return digest(ascii(facts).encode())


def _store() -> AbstractContextManager[sqlite3.Connection]:
    return transaction(home("typecheck") / "runs.db", _SCHEMA, version=1)
