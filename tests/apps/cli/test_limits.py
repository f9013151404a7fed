"""The rows of docs/limits.md that the tests of their own parts leave out."""

import gzip
import zipfile

import pytest

from support.projects import run_json, write
from vouchgraph.tools.law.formats import sizes
from vouchgraph.tools.repo.edits import Edit, apply_edits
from vouchgraph.tools.repo.paths import EditError
from vouchgraph.tools.repo.snapshot import Snapshot, take_snapshot

MB = 2**20


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"p/a.py": "def f(): ...\n"}))


def sparse(name, size):
    with open(name, "wb") as file:
        file.truncate(size)


def refusal(command):
    status, result = run_json(*command.split())
    assert status == 2, result
    return result["error"]


@pytest.mark.parametrize(
    ("name", "megabytes", "command"),
    [
        ("big", 8, "locate big --repo p"),
        ("big", 8, "fix big --repo p"),
        ("big", 8, "typecheck big --repo p"),
        ("big.diff", 8, "vote big.diff --repo p"),
        ("big.py", 8, "vote p/a.py big.py --function f"),
        ("big", 8, "solve big --function f"),
        ("big.txt", 8, "cite big.txt --law us"),
        ("big.html", 8, "cite big.html --law us"),
        ("big.pdf", 100, "cite big.pdf --law us"),
        ("big.docx", 100, "cite big.docx --law us"),
        ("big.xml", 512, "law import --law us big.xml"),
        ("big.jsonl", 30, "law import --law us big.jsonl"),
        ("big.csv", 30, "law import --law ua big.csv"),
        (".mcp.json", 256, "mcp install claude-code --project"),
    ],
)
def test_a_file_is_not_read_past_its_limit(name, megabytes, command):
    sparse(name, 2**36)
    assert f"limit of {megabytes} MB" in refusal(command)


def test_an_issue_at_the_limit_is_read(tmp_path):
    write(tmp_path, {"issue": "f fails\n" * MB})
    assert run_json("locate", "issue", "--repo", "p")[1]["files"][0]["path"] == "a.py"


def test_a_question_past_the_limit():
    assert "limit is 20,000" in refusal(f"ask {'q' * 20_001} --law us")


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("_ALWAYS_UNPACKED", MB // 2, "limit of 100 times its size"),
        ("MAX_UNPACKED_BYTES", 0, "unpacks to more than the limit of 0 GB"),
        ("MAX_DOCUMENT_BYTES", 0, "title.xml in a.zip is larger than the limit"),
    ],
)
def test_a_zip_file_is_judged_before_it_is_unpacked(monkeypatch, limit, value, cause):
    monkeypatch.setattr(sizes, limit, value)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("title.xml", "\0" * MB)
    assert cause in refusal("law import --law us a.zip")


def test_a_gzip_bomb(tmp_path):
    write(tmp_path, {"a.jsonl.gz": gzip.compress(b" " * MB + b"\n") * 1000})
    assert "limit of 100 times its size" in refusal("law import --law us a.jsonl.gz")


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (
            "".join(f"--- /dev/null\n+++ b/{n}\n@@ -0,0 +1 @@\n+a\n" for n in range(5001)),
            "limit of 5,000 files",
        ),
        (
            f"diff --git a/x b/x\nnew file mode 100644\nGIT binary patch\nliteral {101 * MB}\n",
            "limit of 100 MB",
        ),
    ],
    ids=["files", "binary"],
)
def test_a_small_patch_that_does_too_much(tmp_path, patch, cause):
    write(tmp_path, {"a.diff": patch})
    assert cause in refusal("typecheck a.diff --repo p")


def test_too_many_edits():
    edits = [Edit(f"{number}.txt", "", "a") for number in range(201)]
    assert len(apply_edits(Snapshot("empty", {}), {}, edits[:200])) == 200
    with pytest.raises(EditError, match="may hold 200 edits"):
        apply_edits(Snapshot("empty", {}), {}, edits)


def test_a_project_past_its_limits(tmp_path, monkeypatch):
    sparse("p/video", 100 * MB + 1)
    assert take_snapshot(tmp_path / "p").withheld == {"video"}
    for number in range(41):
        sparse(f"p/{number}", 100 * MB)
    assert "more than 4 GB" in refusal("typecheck --repo p")
    monkeypatch.setattr("vouchgraph.tools.repo.files.MAX_FILES", 40)
    assert "more than 40 files" in refusal("typecheck --repo p")
