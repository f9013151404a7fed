"""Files as people and Windows save them give the clean result, or a message that names the cause."""

import codecs
import json
import os
import subprocess
import sys

import pytest

from support.law import provisions
from support.projects import run_json, write
from vouchgraph.core.errors import UsageError
from vouchgraph.core.inputs import read_bytes, read_issue, read_text
from vouchgraph.core.results.cite import Refusal
from vouchgraph.core.settings import load_settings
from vouchgraph.graphs.batch.items import read_items
from vouchgraph.tools.law.documents import read_document
from vouchgraph.tools.law.formats import Origin, read_paths
from vouchgraph.tools.repo.patches import read_patch
from vouchgraph.tools.repo.paths import EditError
from vouchgraph.tools.repo.snapshot import take_snapshot
from vouchgraph.tools.retrieval.pairs import import_pairs
from vouchgraph.tools.voting.examples import find_examples
from vouchgraph.tools.voting.files import read_inputs
from vouchgraph.tools.voting.task import read_task

SAVED = {
    "notepad": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "code page": lambda text: text.encode("cp949"),
}
DIFF = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"
REGISTER = "doc_id\tcause_num\tadjudication_date\tdoc_url\tstatus\n7\t1/2/20-ц\t22.01.2020\t7.rtf\t1\n"


def rows(*objects):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in objects)


def imported(law):
    def read(path):
        found = list(read_paths([path], Origin(law), print))
        if refused := [item.reason for item in found if isinstance(item, Refusal)]:
            raise UsageError(refused[0])
        return found

    return read


def installed(path):
    status, result = run_json("mcp", "install", "claude-code", "--project")
    if status:
        raise UsageError(result["error"])
    return json.loads(path.read_bytes())


READERS = {
    "issue.md": ("# 제목\n\nf(1) should return 2\n", lambda path: read_issue(str(path), None)),
    "a.diff": (DIFF, lambda path: read_patch(take_snapshot(path.parent), read_bytes(path))),
    "task.py": ('def f(x):\n    """\n    >>> f("가")\n    2\n    """\n', lambda path: read_task(read_text(path), "f").examples),
    "inputs.txt": ("[1, 2], 3\n# note\n'가', 4\n", read_inputs),
    "brief.txt": ("민법\n제750조\n\n위반\n", lambda path: read_document(path).strip()),
    "brief.html": ("<p>민법\n제750조</p>\n<p>위반</p>\n", read_document),
    "pyproject.toml": ('[tool.vouchgraph]\ntest = "make 시험"\nrounds = 2\n', lambda path: load_settings(path.parent)),
    "pairs.jsonl": (rows({"issue": "가", "files": ["a.txt"]}, {"issue": "b", "patch": DIFF}), lambda path: import_pairs(path.parent, path)),
    "batch.jsonl": (rows({"issue": "가"}, {"question": "나", "law": "kr"}), read_items),
    "law.jsonl": (rows(*provisions()), imported("kr")),
    "law.md": ("--- \n제목: 시험법\n법령ID: '9'\n시행일자: 2020-01-01\n--- \n##### 제1조 (목적)\n\n본문\n", imported("kr")),
    "documents.csv": (REGISTER, imported("ua")),
    ".mcp.json": ('{\n  "mcpServers": {\n    "가": {}}}\n', installed),
}  # fmt: skip


@pytest.mark.parametrize("name", READERS)
def test_each_reader(name, tmp_path, monkeypatch):
    text, read = READERS[name]
    monkeypatch.chdir(write(tmp_path, {"a.txt": "one\ntwo\n", name: text}))
    clean = read(tmp_path / name)
    for how, save in SAVED.items():
        try:
            outcome = read(write(tmp_path, {name: save(text)}) / name)
        except UsageError as error:
            outcome = str(error)
        refusable = how in ("powershell", "code page")
        assert outcome == clean or (refusable and "UTF-8" in outcome), how


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "saved", [DIFF, DIFF.replace("\n", "\r\n"), DIFF.replace("e\n", "e\r\n").replace("o\n", "o\r\n")]
)
def test_a_patched_file_keeps_its_line_ends(tmp_path, saved, end):
    snapshot = take_snapshot(write(tmp_path, {"a.txt": b"one%btwo%b" % (end, end)}))
    assert read_patch(snapshot, saved.encode()) == {"a.txt": b"one%bthree%b" % (end, end)}


def test_a_coloured_diff_is_named(tmp_path):
    with pytest.raises(EditError, match="--no-color"):
        read_patch(take_snapshot(tmp_path), DIFF.replace("\n-", "\n\x1b[31m-").encode())


def test_an_example_copied_from_a_web_page():
    (example,) = find_examples("f(1,\xa0'a\xa0b') should return [1,\xa02]")
    assert (example.arguments, example.expected) == ("1, 'a\\xa0b'", "[1, 2]")


@pytest.mark.parametrize("separator", ",;")
def test_the_register_saved_by_a_spreadsheet(tmp_path, separator):
    file = write(tmp_path, {"documents.csv": REGISTER.replace("\t", separator)}) / "documents.csv"
    assert imported("ua")(file)[0].numbers == ["1/2/20-ц"]


def test_a_list_in_the_place_of_lines_is_named(tmp_path):
    with pytest.raises(UsageError, match="JSON list"):
        imported("kr")(write(tmp_path, {"a.jsonl": json.dumps(provisions(), indent=1)}) / "a.jsonl")


def test_a_terminal_that_is_not_utf8(tmp_path):
    write(tmp_path, {"brief.txt": "민법 제9999조"})
    argv = [sys.executable, "-m", "vouchgraph.apps.cli", "cite", tmp_path / "brief.txt", "--law", "kr"]
    done = subprocess.run(argv, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, b"9999" in done.stdout, b"Traceback" in done.stderr) == (1, True, False)
