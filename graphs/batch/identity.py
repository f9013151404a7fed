"""What makes a batch the same batch, an item the same item, and an earlier result still true."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ...core.errors import UsageError
from ...core.home import home
from ...core.inputs import read_bytes
from ...core.settings import Settings
from ...tools.repo.snapshot import Snapshot, digest, take_snapshot
from ..store import Session
from .items import Item
from .work import LIMITS, Plan


def batch_id(file: Path, items: Mapping[int, Item], name: str, settings: Settings) -> str:
    """Only a batch with a name is the same one from another home, such as a teammate's at the same path."""
    piped = str(file) == "-"
    source = (
        [item.model_dump() for item in items.values()]
        if piped
        else file.name
        if name
        else str(file.resolve())
    )
    return _id(source, name or _home_mark(), settings.model_dump(exclude=LIMITS, exclude_defaults=True))


def sessions_of(plan: Plan, items: Mapping[int, Item]) -> dict[Session, int]:
    """An item keeps its session when lines move, and gets another when it or its repro is edited."""
    copies = Counter[Item]()
    lines: dict[Session, int] = {}
    for line, item in items.items():
        copies[item] += 1
        parts: list[object] = [plan.batch, item.model_dump(exclude_none=True), copies[item]]
        parts += [str(plan.repo)] if item.issue and not item.repo else []
        if item.repro:
            # The item's own run says why it cannot be read.
            with suppress(UsageError):
                parts.append(digest(read_bytes(plan.path(item.repro))))
        lines[Session(_id(*parts))] = line
    return lines


class Projects:
    """The items' folders as they are now, apart from the batch's own files."""

    def __init__(self, plan: Plan, own: Collection[Path]) -> None:
        self._plan = plan
        self._own = own
        self._now: dict[Path, Snapshot] = {}
        self._changed: dict[tuple[Path, str], bool] = {}

    def changed(self, session: Session, item: Item) -> bool:
        """Whether the project is no longer what the session began with."""
        root = self._plan.root(item).resolve()
        if not item.issue or item.base_commit or not root.is_dir():
            return False
        key = root, json.loads(session.request())["snapshot"]
        if key not in self._changed:
            now = self._now[root] = self._now.get(root) or take_snapshot(root)
            then = now if now.id == key[1] else Snapshot.load(key[1])
            paths = {path for path, _ in now.entries.items() ^ then.entries.items()} - then.withheld
            self._changed[key] = any(root / path not in self._own for path in paths)
        return self._changed[key]


def _home_mark() -> str:
    file = home("stores") / "mark"
    with FileLock(f"{file}.lock"):
        if not file.exists() or not file.read_text():
            file.write_text(secrets.token_hex(16))
        return file.read_text()


def _id(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:14]
