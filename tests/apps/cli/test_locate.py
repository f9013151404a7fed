import subprocess
import sys

from support.projects import commit, run, run_json, write
from support.shop import SHOP


def test_json_from_standard_input(tmp_path):
    status, result = run_json(
        "locate", "-", "--repo", write(tmp_path, SHOP), "-k", 2, stdin="to_cents truncates"
    )
    assert (status, len(result["files"])) == (0, 2)
    assert result["files"][0].keys() == {"path", "score", "symbols", "reasons"}
    assert result["files"][0]["path"] == "shop/money.py"


def test_a_commit_message_cannot_drive_the_terminal(tmp_path):
    commit(tmp_path, {"a.py": "def zebra(): pass"}, "zebra \x1b[2J[bold]")
    output = run("locate", "-m", "zebra", "--repo", tmp_path).stdout
    assert "zebra \\x1b[2J[bold]" in output


def test_a_missing_folder_is_bad_usage(tmp_path):
    status, result = run_json("locate", "-m", "a", "--repo", tmp_path / "no")
    assert (status, result["error"]) == (2, f"{tmp_path / 'no'} is not a folder")


def test_import_list_and_forget(tmp_path):
    repo = ("--repo", write(tmp_path, SHOP))
    pair = '{"id": "7", "issue": "Overselling", "files": ["shop/stock.py"]}'
    assert "imported: 1" in run("history", "import", "-", *repo, stdin=pair).stdout
    assert "7  Overselling" in run("history", "list", *repo).stdout
    assert run_json("history", "forget", "7", *repo) == (0, {"fixes": []})
    assert run_json("history", "forget", "7", *repo)[0] == 2


def test_no_heavy_library_is_loaded(tmp_path):
    argv = [sys.executable, "-X", "importtime", "-c", "from vouchgraph.apps.cli.main import main; main()"]
    done = subprocess.run(
        [*argv, "locate", "-m", "cart"], cwd=write(tmp_path, SHOP), capture_output=True, check=True
    )
    assert b"shop/cart.py" in done.stdout
    assert not [name for name in (b"torch", b"langchain", b"sklearn") if name in done.stderr]
