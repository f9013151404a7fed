import os
from pathlib import Path

import pytest

from support.answering import QUESTIONS, fill
from support.projects import run, run_json
from support.providers import HANG, KEY, MODELS, Fail


@pytest.mark.parametrize(("fault", "cause"), [(Fail(401, f"bad key {KEY}"), "401"), (HANG, "no answer")])
def test_a_wrong_key_or_silence_is_exit_3_and_resumes_with_the_key_in_no_report(
    server, tmp_path, fault, cause
):
    fill("us", tmp_path)
    server.script = lambda request: fault
    flags = ["--law", "us", "--model", MODELS["openai"], *["--model-timeout", 0.2] * (fault is HANG)]
    status, error = run_json("ask", QUESTIONS["us"], *flags)
    assert (status, cause in error["error"]) == (3, True)

    server.script = lambda request: "Yes, under 42 U.S.C. § 1981."
    session = error["session"]
    assert run_json("resume", session, "--model-timeout", 60)[1]["verdict"] == "verified"

    shown = run("show", session, "--html", tmp_path / "report.html").output + str(run_json("show", session))
    files = [tmp_path / "report.html", *Path(os.environ["VOUCHGRAPH_HOME"]).rglob("*")]
    assert KEY not in shown + str(error)
    assert [file for file in files if file.is_file() and KEY.encode() in file.read_bytes()] == []
