"""The assistants: where each keeps its MCP servers, and adding ours there."""

import json
import os
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from platformdirs import user_config_path

from ...core import jsonc
from ...core.errors import UsageError
from ...core.home import home
from ...core.results.mcp import Installed
from ...core.settings import Settings

NAME = "vouchgraph"
MAX_CONFIG_BYTES = 256 * 2**20

SECRETS = (
    *("GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "OPENAI_API_KEY"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
    *("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "HF_TOKEN", "E2B_API_KEY"),
    # A login in an address, and the word "token" in a name, count as secrets too.
    *("VOUCHGRAPH_DATABASE", "VOUCHGRAPH_MAX_TOKENS_TOTAL", "VOUCHGRAPH_CONTEXT_TOKENS"),
)
_ALSO_READ = (
    *(f"VOUCHGRAPH_{name.upper()}" for name in (*Settings.model_fields, "home", "otel_endpoint")),
    *("OPENAI_BASE_URL", "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "GH_HOST", "GITLAB_HOST"),
    *("HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "XDG_DATA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"),
)

Entry = dict[str, Any]


@dataclass(frozen=True)
class Client:
    """`extra` is what its entry needs besides the command. No key's value is ever written."""

    user_file: Callable[[], Path]
    project_file: str
    table: str
    extra: Entry


def _below(variable: str, default: str, name: str) -> Callable[[], Path]:
    return lambda: Path(os.environ.get(variable) or default).expanduser() / name


CLIENTS = {
    "claude-code": Client(
        _below("CLAUDE_CONFIG_DIR", "~", ".claude.json"), ".mcp.json", "mcpServers", {"type": "stdio"}
    ),
    # Codex passes on only the variables that are listed.
    "codex": Client(
        _below("CODEX_HOME", "~/.codex", "config.toml"),
        ".codex/config.toml",
        "mcp_servers",
        {"env_vars": sorted({*SECRETS, *_ALSO_READ})},
    ),
    # Gemini CLI strips a variable that looks like a secret, unless the entry names it.
    "gemini": Client(
        _below("GEMINI_CLI_HOME", "~", ".gemini/settings.json"),
        ".gemini/settings.json",
        "mcpServers",
        {"env": {name: f"${name}" for name in SECRETS}},
    ),
    "cursor": Client(
        lambda: Path.home() / ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers", {"type": "stdio"}
    ),
    "vscode": Client(
        lambda: user_config_path("Code", appauthor=False, roaming=True) / "User/mcp.json",
        ".vscode/mcp.json",
        "servers",
        {"type": "stdio"},
    ),
}
_ALIASES = {"claude": "claude-code", "gemini-cli": "gemini", "vs-code": "vscode", "code": "vscode"}


def install(name: str, project: Path | None, model: str | None, *, write: bool) -> Installed:
    """Add the server, or bring its command up to date. What the user has added to its entry stays."""
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in CLIENTS:
        raise UsageError(f"there is no client {name!r}; choose from {', '.join(CLIENTS)}")
    if project and not project.is_dir():
        raise UsageError(f"{project} is not a folder")
    client = CLIENTS[name]
    path = (project / client.project_file if project else client.user_file()).absolute()
    entry = _entry(client, model, shared=project is not None)
    edit = _edit_toml if path.suffix == ".toml" else _edit_json
    replaced: list[str] = []

    def update(text: str) -> str:
        new = edit(text, client.table, entry)
        before, after = (_command(path, side, client.table) for side in (text, new))
        replaced.extend([before] if before and before != after else [])
        return new

    changed = write and _rewrite(path, update)
    shown = edit("", client.table, entry)
    return Installed(
        client=name, path=str(path), entry=shown, changed=changed, replaced=next(iter(replaced), None)
    )


def _command(path: Path, text: str, table: str) -> str:
    held: Entry = (
        tomllib.loads(text) if path.suffix == ".toml" else {} if jsonc.is_empty(text) else jsonc.loads(text)
    )
    entry: Entry = cast(Entry, held.get(table) or {}).get(NAME) or {}
    launch = {key: entry[key] for key in ("command", "args") if key in entry}
    return json.dumps(launch, ensure_ascii=False, default=str) if launch else ""


def _entry(client: Client, model: str | None, *, shared: bool) -> Entry:
    """A project's file is for the whole team, so it names nothing of this machine."""
    entry: Entry = {"command": NAME, "args": ["mcp"], **client.extra}
    env: dict[str, str] = {"VOUCHGRAPH_MODEL": model} if model else {}
    if not shared:
        # An assistant's PATH is seldom the shell's. -P keeps the project's own modules out of the server.
        entry |= {"command": sys.executable, "args": ["-P", "-m", "vouchgraph.apps.cli", "mcp"]}
        env |= {"VOUCHGRAPH_HOME": str(home())} if os.environ.get("VOUCHGRAPH_HOME") else {}
    return entry | {"env": entry.get("env", {}) | env} if env else entry


def _rewrite(path: Path, edit: Callable[[str], str]) -> bool:
    from ...tools.repo.apply import replace_files

    file = path.resolve()  # A link into a repository of dotfiles stays a link.
    try:
        if file.exists() and file.stat().st_size > MAX_CONFIG_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_CONFIG_BYTES // 2**20} MB")
        old = file.read_bytes() if file.exists() else None
        text = (old or b"").decode()
        mark = "\ufeff" * text.startswith("\ufeff")
        new = (mark + edit(text.removeprefix(mark))).encode()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8, and is left as it is; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is left as it is: {error}") from error
    return bool(replace_files(file.parent, {file.name: old}, {file.name: new}, {}))


def _edit_json(text: str, table: str, entry: Entry) -> str:
    if jsonc.is_empty(text):
        text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
    for path, value in _updates(jsonc.loads(text), (), {table: {NAME: entry}}):
        text = jsonc.with_value(text, path, value)
    jsonc.loads(text)
    return text


def _edit_toml(text: str, table: str, entry: Entry) -> str:
    import tomlkit
    from tomlkit.items import InlineTable

    expected, wanted = tomllib.loads(text), {table: {NAME: entry}}
    document = tomlkit.parse(text)
    updates = [*_updates(expected, (), wanted)]
    # A new table goes at the end, where it cannot take in the keys that follow it.
    appended = NAME not in expected.get(table, {}) and not isinstance(document.get(table), InlineTable)  # pyright: ignore[reportUnknownMemberType]
    for (*parents, key), value in updates:
        holder: Any = document
        plain = expected
        for parent in parents:
            holder, plain = holder[parent], plain[parent]
        if key == "env_vars" and isinstance(plain.get(key), list):
            holder[key].extend(value[len(plain[key]) :])
        else:
            holder[key] = value
        plain[key] = value
    new = text + "\n" * bool(text) + tomlkit.dumps(wanted) if appended else document.as_string()  # pyright: ignore[reportUnknownMemberType]
    if "\r\n" in text and "\n" not in text.replace("\r\n", ""):
        new = new.replace("\r\n", "\n").replace("\n", "\r\n")
    if tomllib.loads(new) != expected:
        raise ValueError("the server cannot be added in its layout; add by hand what --print gives")
    return new


def _updates(old: object, path: tuple[str, ...], wanted: Entry) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The fewest values to set, so that `old` holds `wanted`."""
    if not isinstance(old, Mapping):
        raise ValueError(f"{'.'.join(path) or 'its top level'} is not a table of settings")
    held = cast(Mapping[str, Any], old)
    if path[1:] == (NAME,) and ("url" in held or "httpUrl" in held):
        raise ValueError(f"it already has a remote server named {NAME}")
    for key, value in wanted.items():
        was = held.get(key)
        if was is None:
            yield (*path, key), value
        elif isinstance(value, dict):
            yield from _updates(was, (*path, key), cast(Entry, value))
        elif key == "env_vars" and isinstance(was, list):
            if missing := [name for name in value if name not in was]:
                yield (*path, key), [*was, *missing]
        elif key == "args" and isinstance(was, list) and "mcp" in was:
            options = cast(list[str], was)
            if (args := [*value, *options[options.index("mcp") + 1 :]]) != was:
                yield (*path, key), args
        elif was != value and value != f"${key}":
            yield (*path, key), value
