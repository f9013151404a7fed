import json
import os
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.projects import run, run_json
from vouchgraph.core import jsonc
from vouchgraph.evals.mcp.client import COMMAND

PLACES = {
    "claude-code": (".claude.json", ".mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", ".vscode/mcp.json", "servers"),
}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    return tmp_path / "user"


def settings(user, client, content):
    path = user / PLACES[client][0]
    path.parent.mkdir(parents=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path):
    text = path.read_bytes().decode("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.loads(text)


def only_added_to(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


@pytest.mark.parametrize("client", PLACES)
def test_each_client_gets_its_own_format_and_no_key(client, user, tmp_path, monkeypatch):
    own, shared, table = PLACES[client]
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key-never-written")
    monkeypatch.chdir(tmp_path)

    printed = run("mcp", "install", client, "--print").stdout
    assert not user.exists()
    assert run_json("mcp", "install", client)[1]["changed"]
    assert not run_json("mcp", "install", client)[1]["changed"]
    run("mcp", "install", client, "--project")

    entry = read(user / own)[table]["vouchgraph"]
    assert (user / own).read_text() == printed
    assert (entry["command"], *entry["args"]) == COMMAND
    assert entry["env"]["VOUCHGRAPH_HOME"] == os.environ["VOUCHGRAPH_HOME"]
    assert "dummy-key" not in printed
    assert ("OPENAI_API_KEY" in printed) == (client in ("codex", "gemini"))
    assert read(tmp_path / shared)[table]["vouchgraph"]["command"] == "vouchgraph"
    assert str(tmp_path.parent) not in (tmp_path / shared).read_text()


@pytest.mark.parametrize(
    "old",
    [
        "",
        "// nothing yet",
        '{"inputs": [], "url": "http://a//b", "odd": "\\" /* no comment */ ,}"}',
        '{\n\t// mine\n\t"servers": {\n\t\t"other": {"command": "x"} // last\n\t}\n}\n',
        '\ufeff/* { */{\r\n    "servers": {\r\n        "其他": {"args": ["a",],}, /* c */\r\n    },\r\n}',
        '{"servers": {/* none */}}',
        '{"deep": {"servers": {"vouchgraph": 1}}, "big": 1e999, "n": 1.10}',
    ],
)
def test_json_keeps_every_character(old, user):
    path = settings(user, "vscode", old)

    assert run("mcp", "install", "vscode").exit_code == 0

    new = path.read_bytes().decode()
    assert only_added_to(old, new)
    assert read(path)["servers"]["vouchgraph"]["type"] == "stdio"
    assert "\r" not in old or "\n" not in new.replace("\r\n", "")


@pytest.mark.parametrize(
    "old",
    [
        '# mine\nmodel = "x"  # why',
        '[mcp_servers.other]\r\ncommand = "x" # c\r\n\r\n[tui]\r\ntheme = 1\r\n',
        '[mcp_servers.a]\ncommand = "x"\n[tui]\nt = 1\n[mcp_servers.b]\ncommand = "y"\n',
        'mcp_servers = { other = { command = "x" } } # inline\n',
        'mcp_servers.other.command = "x"\nmodel = "y"\n[tui]\nt = 1\n',
    ],
)
def test_toml_keeps_every_character(old, user):
    path = settings(user, "codex", old)

    assert run("mcp", "install", "codex").exit_code == 0

    new = read(path)
    assert new["mcp_servers"].pop("vouchgraph")["args"][-1] == "mcp"
    assert new == {"mcp_servers": {}} | tomllib.loads(old)
    assert only_added_to(old, path.read_bytes().decode())


@pytest.mark.parametrize(
    ("client", "old"),
    [
        (
            "gemini",
            '{"mcpServers": {"vouchgraph": {"command": "old", // note\n "args": ["mcp", "--wait", "9"],'
            ' "trust": true, "env": {"OPENAI_API_KEY": "$MINE"}}}}',
        ),
        (
            "codex",
            '[mcp_servers.vouchgraph]\ncommand = "old" # note\nargs = ["mcp", "--wait", "9"]\ntrust = true\n'
            'env_vars = [\n  "MINE", # note\n]\nenv = { OPENAI_API_KEY = "$MINE" }\n',
        ),
    ],
)
def test_a_second_install_keeps_what_the_user_added(client, old, user):
    path = settings(user, client, old)

    said = run("mcp", "install", client, "--model", "openai:m").stdout

    entry = read(path)[PLACES[client][2]]["vouchgraph"]
    assert (entry["command"], *entry["args"]) == (*COMMAND, "--wait", "9")
    assert (entry["trust"], entry["env"]["OPENAI_API_KEY"]) == (True, "$MINE")
    assert 'replaces: {"command": "old", "args": ["mcp", "--wait", "9"]}' in said
    assert entry["env"]["VOUCHGRAPH_MODEL"] == "openai:m"
    assert path.read_text().count("note") == old.count("note")
    assert entry.get("env_vars", ["MINE"])[0] == "MINE"


@pytest.mark.parametrize(
    ("client", "old", "words"),
    [
        ("cursor", '{\n"a": 1\n"b": 2}', "line 3"),
        ("cursor", "[]", "not a table"),
        ("cursor", '{"mcpServers": []}', "mcpServers is not a table"),
        ("cursor", '{"mcpServers": {"vouchgraph": {"url": "x"}}}', "remote server"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", "a = ", "left as it is"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(client, old, words, user):
    path = settings(user, client, old)
    before = path.read_bytes()

    status, error = run_json("mcp", "install", client)

    assert (status, words in error["error"], path.read_bytes()) == (2, True, before)


def test_a_link_and_its_targets_mode_stay_and_the_file_is_replaced_whole(user, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o600)
    user.mkdir()
    (user / ".claude.json").symlink_to(real)

    inode = real.stat().st_ino

    run("mcp", "install", "claude")

    assert (user / ".claude.json").is_symlink()
    assert ("vouchgraph" in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert real.stat().st_ino != inode
    assert sorted(tmp_path.iterdir()) == [real, user]


WORDS = st.text('a"\\/*,}{\n', max_size=5)
VALUES = st.recursive(
    WORDS | st.none(), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=3
)


@given(st.dictionaries(WORDS, VALUES, max_size=4), WORDS, VALUES, st.sampled_from(["", " // },", ' /* " */']))
def test_setting_a_value_changes_only_that(old, key, value, comment):
    text = json.dumps(old, indent=1).replace("\n", f"{comment}\n")
    inner = old[key] if isinstance(old.get(key), dict) else {}

    assert jsonc.loads(jsonc.with_value(text, [key, "k"], value)) == old | {key: inner | {"k": value}}
