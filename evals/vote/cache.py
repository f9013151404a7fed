"""Results that took time to compute, kept so that a run resumes."""

import hashlib
import json
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from ...core.database import transaction
from ...core.home import home

_SCHEMA = "CREATE TABLE results (key TEXT PRIMARY KEY, value BLOB)"


def cached(
    scope: object, programs: Sequence[str], compute: Callable[[list[str]], Sequence[Any]]
) -> list[Any]:
    """Return a JSON value for each program. `compute` gets those that have none yet within `scope`."""
    prefix = hashlib.sha256(json.dumps(scope).encode()).hexdigest()[:24]
    keys = {one: prefix + hashlib.sha256(ascii(one).encode()).hexdigest()[:24] for one in programs}
    path = home("evals") / "vote.sqlite"
    with transaction(path, _SCHEMA, 1) as db:
        stored = dict(db.execute("SELECT * FROM results WHERE key > ? AND key < ?", (prefix, prefix + "g")))
    if missing := [program for program, key in keys.items() if key not in stored]:
        values = (zlib.compress(json.dumps(value).encode()) for value in compute(missing))
        new = dict(zip((keys[program] for program in missing), values, strict=True))
        with transaction(path, _SCHEMA, 1) as db:
            db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", new.items())
        stored |= new
    read = {program: json.loads(zlib.decompress(stored[key])) for program, key in keys.items()}
    return [read[program] for program in programs]
