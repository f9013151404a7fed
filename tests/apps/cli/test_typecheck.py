import json

import pytest

from support.projects import commit, git, run, run_json, write

PRICE = "def price(count: int) -> int:\n    return count\n"
BROKEN = "def price(count: str) -> int:\n    return 1\n"
FILES = {"lib/price.py": PRICE, "lib/cart, old.py": 'from price import price\nold: int = "\x1b"\nprice(2)\n'}


def test_a_project_a_patch_and_work_in_progress(tmp_path):
    repo = commit(tmp_path / "repo", FILES)
    git(repo, "tag", "start")
    where = ["--repo", repo / "lib"]

    def lines(*args, stdin=None):
        status, result = run_json("typecheck", *where, *args, stdin=stdin)
        assert status == bool(result["errors"]) == bool(result["hash"])
        return [error["line"] for error in result["errors"]]

    assert lines() == [2]
    text = run("typecheck", *where).stdout
    assert "expected: int" in text
    assert "\x1b" not in text

    write(repo, {"lib/price.py": BROKEN})
    patch = git(repo, "diff")
    assert (lines("--since", "HEAD"), lines("--staged")) == ([3], [])
    git(repo, "add", ".")
    write(repo, {"lib/price.py": PRICE})
    assert (lines("--since", "HEAD"), lines("--staged"), lines("-", stdin=patch)) == ([], [3], [3])

    commit(repo, {"lib/price.py": BROKEN})
    assert (lines("--since", "HEAD"), lines("--since", "start")) == ([], [3])
    annotated = run("typecheck", *where, "--since", "start", "--format", "github")
    assert annotated.exit_code == 1
    assert annotated.stdout.startswith(
        "::error file=lib/cart%2C old.py,line=3,col=7,title=arg-type::Argument 1"
    )
    [report] = json.loads(run("typecheck", *where, "--since", "start", "--format", "sarif").stdout)["runs"]
    [place] = [result["locations"][0]["physicalLocation"] for result in report["results"]]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("lib/cart%2C%20old.py", 3)


def test_a_hook_checks_the_index_that_git_gives_it(tmp_path, monkeypatch):
    repo = write(commit(tmp_path, FILES), {"lib/price.py": BROKEN, "lib/scratch.py": "x: int = ''\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo / ".git/next"))
    git(repo, "add", *FILES)
    status, result = run_json("typecheck", "--repo", repo, "--staged")
    assert (status, [error["code"] for error in result["errors"]]) == (1, ["arg-type"])


@pytest.mark.parametrize(
    ("args", "files", "status", "cause"),
    [
        (["--since", "nowhere"], {}, 2, "nowhere is not a commit"),
        (["absent.diff"], {}, 2, "absent.diff"),
        (["-"], {}, 2, "does not apply"),
        (["-", "--staged"], {}, 2, "not both"),
        ([], {"mypy.ini": "[mypy"}, 3, "mypy.ini"),
    ],
)
def test_failures_name_their_cause(tmp_path, args, files, status, cause):
    repo = commit(tmp_path, FILES | files)
    code, result = run_json("typecheck", "--repo", repo, *args, stdin="not a diff")
    assert code == status
    assert cause in result["error"]
