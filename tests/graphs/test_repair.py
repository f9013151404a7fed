"""`typecheck --fix`."""

from support.fixing import edit, model
from support.projects import commit, run_json
from support.providers import MODELS

SOURCE = """def label(count: int) -> str:
    if count > 10**6:
        return "many: " + count
    return "few"


def size(name: str) -> str:
    return len(name)
"""
PROBES = "<probes>\nimport calc\n\ndef probe_many():\n    return calc.label(10**7)\n</probes>"
CONVERT = edit('"many: " + count', '"many: " + str(count)')
ANNOTATE = edit("name: str) -> str", "name: str) -> int")


def repair(tmp_path, server, *repairs, kit=PROBES, files=None):
    server.script = model(kit=kit, repairs=repairs)
    root = commit(tmp_path, files or {"calc.py": SOURCE})
    return run_json("typecheck", "--fix", "--repo", root, "--model", MODELS["openai"])


def test_errors_are_repaired_over_rounds(tmp_path, server):
    status, result = repair(tmp_path, server, CONVERT, ANNOTATE)

    assert (status, result["verdict"], result["errors"]) == (0, "verified", []), result["reason"]
    assert [len(one["problems"]) for one in result["rounds"]] == [2, 1, 0]
    assert "str(count)" in result["patch"]


def test_a_silencing_repair_halts_with_the_best_round(tmp_path, server):
    _, result = repair(tmp_path, server, CONVERT, edit("len(name)", "len(name)  # type: ignore"))

    assert (result["verdict"], result["halted"]) == ("failed", "deadlock")
    assert "str(count)" in result["patch"]
    assert [error["line"] for error in result["errors"]] == [8]
    assert "not taken, because the repair is none: calc.py: adds `# type: ignore`" in server.requests[-1].text


def test_a_repair_that_changes_a_result_goes_to_review_with_the_call(tmp_path, server):
    _, result = repair(tmp_path, server, CONVERT + edit("len(name)", "str(len(name))"))

    assert (result["verdict"], result["errors"]) == ("review", [])
    assert "size('Hello world') gave 11, and now gives '11'" in result["reason"]


def test_a_changed_statement_that_no_probe_runs_goes_to_review(tmp_path, server):
    _, result = repair(tmp_path, server, CONVERT + ANNOTATE, kit="I have no probes.")

    assert (result["verdict"], result["errors"]) == ("review", [])
    assert "calc.py:3" in result["reason"]


def test_a_repair_that_leaves_a_test_failing_goes_to_review(tmp_path, server):
    tests = """from calc import label
def test_few():
    assert label(1) == "few"
def test_many():
    assert label(10**7) == "many: 10000000"
"""
    files = {"calc.py": SOURCE, "test_calc.py": tests}
    _, result = repair(tmp_path, server, edit('" + count', '" + hex(count)') + ANNOTATE, files=files)

    assert (result["verdict"], result["errors"]) == ("review", [])
    assert "fail with it too: test_calc.py::test_many" in result["reason"]


def test_a_clean_project_needs_no_model(tmp_path, server):
    status, result = repair(tmp_path, server, files={"calc.py": "x: int = 1\n"})

    assert (status, result["patch"], server.requests) == (0, None, [])
