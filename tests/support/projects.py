"""Small projects on disk, and the command line as a user meets it."""

import json
import subprocess

from typer.testing import CliRunner

from vouchgraph.apps.cli.main import app


def git(root, *args, stdin=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    argv = ["git", "-C", str(root), *identity, "-c", "protocol.file.allow=always", *map(str, args)]
    return subprocess.run(argv, input=stdin, check=True, capture_output=True).stdout.decode()


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def commit(root, files, message="Add files"):
    write(root, files)
    if not (root / ".git").exists():
        git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)
    return root


def run(*args, stdin=None):
    return CliRunner().invoke(app, [str(arg) for arg in args], input=stdin, catch_exceptions=False)


def run_json(*args, stdin=None):
    """Return the exit status and the one JSON object."""
    result = run(*args, "--json", stdin=stdin)
    return result.exit_code, json.loads(result.stdout)
