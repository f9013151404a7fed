import json

import pytest
import typer
from typer.testing import CliRunner

from support.law import ACT, provisions, write_rows
from vouchgraph.apps.cli import cite, law

app = typer.Typer()
app.command()(cite.cite)
app.add_typer(law.app, name="law")


def run(*args):
    return CliRunner().invoke(app, [str(arg) for arg in args])


@pytest.fixture
def brief(tmp_path):
    path = tmp_path / "brief.txt"
    path.write_text("Relief lies under 42 U.S.C. § 1983 and 18 U.S.C. § 1030(a)(2).", encoding="utf-8")
    return path


def test_json_has_the_promised_fields_and_offsets(brief):
    done = run("cite", brief, "--law", "us", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["cp"], result["cr"], result["ct"], result["cq"]) == (0, 1, None, 1, 1)
    for citation in result["citations"]:
        assert citation.keys() >= {"text", "start", "end", "act", "article", "status", "cp", "cr", "ct"}
        assert brief.read_text("utf-8")[citation["start"] : citation["end"]] == citation["text"]


def test_the_terminal_names_the_fault_the_date_and_the_unchecked_part(brief, tmp_path):
    done = run("cite", brief, "--law", "us", "--date", "1970-01-01", "--report", tmp_path / "r.html")
    assert done.exit_code == 1
    assert all(words in done.stdout for words in ("not_in_force", "as of 1970-01-01", "not checked: (a)(2)"))
    assert '<mark class="not_in_force"' in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("option", "value"), [("--law", "fr"), ("--date", "01/02/2020"), ("--method", "x"), ("--query", " ")]
)
def test_bad_usage_names_its_cause(brief, option, value):
    done = run("cite", brief, "--law", "us", option, value)
    assert done.exit_code == 2
    assert value.strip() in done.stderr or option in done.stderr


def test_the_report_never_replaces_the_input(brief):
    before = brief.read_bytes()
    assert run("cite", brief, "--law", "us", "--report", brief).exit_code == 2
    assert brief.read_bytes() == before


def test_import_then_stats(tmp_path):
    done = run(
        "law", "import", "--law", "kr", write_rows(tmp_path / "a.jsonl", [*provisions(), {"act": ACT}])
    )
    assert "a.jsonl:4: 'article' is missing" in done.stdout
    stats = json.loads(run("law", "stats", "--law", "kr", "--json").stdout)
    assert stats["jurisdictions"][0]["texts"] == 3
    assert ACT in {act["act"] for act in stats["acts"]}
    assert run("law", "import", "--law", "kr", tmp_path / "missing").exit_code == 2
