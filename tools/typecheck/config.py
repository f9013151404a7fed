"""Reading the files in which checkers keep their settings."""

import configparser
import posixpath
import tomllib
from typing import Any, cast

from ...core import jsonc
from ...core.errors import CheckerError
from ..repo.snapshot import Changes, Snapshot
from ..repo.source import source_text

Table = dict[str, Any]


def read_table(snapshot: Snapshot, path: str, changes: Changes | None = None) -> Table:
    """Return a TOML, INI or commented JSON file as a table: empty if absent, `CheckerError` if broken."""
    text = source_text(path, snapshot.read(path, changes) or b"")
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        if path.endswith((".ini", ".cfg")):
            parser = configparser.RawConfigParser()
            parser.read_string(text, path)
            return {name: dict(parser[name]) for name in parser.sections()}
        return {} if jsonc.is_empty(text) else dict(**jsonc.loads(text))
    except (ValueError, TypeError, RecursionError, configparser.Error) as error:
        raise CheckerError(f"cannot read the settings in {path}: {error}") from error


def tool_table(snapshot: Snapshot, path: str, tool: str) -> Table | None:
    """Return the section of a TOML or INI file that belongs to `tool`, if it has one."""
    if tool.encode() not in (snapshot.read(path) or b""):
        return None
    table = read_table(snapshot, path)
    try:
        section = (table.get("tool", {}) if path.endswith(".toml") else table).get(tool)
        return None if section is None else dict(**section)
    except (AttributeError, TypeError) as error:
        raise CheckerError(f"cannot read the settings in {path}: {tool} is not a table") from error


def strings(value: Any) -> list[str]:
    """A setting that holds one string or several."""
    items = cast("list[object]", value) if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def beside(path: str, relative: str) -> str:
    """The project's path for one that the settings file `path` names."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
