"""`fix` from the command line to the verdict, through the providers' real clients."""

import os
from pathlib import Path

import pytest

from support.fixing import (
    BUGGY,
    KIT,
    PROBES,
    REPRODUCER,
    RIGHT,
    WRONG_LINES,
    check,
    edit,
    fix,
    make_project,
    model,
    returning,
)
from support.projects import git, run, run_json, write
from support.providers import KEY, MODELS, Call, Say

ONCE = ("--strategy", "oneshot")


@pytest.mark.parametrize("provider", MODELS)
def test_each_provider_explores_to_a_verified_patch(provider, project, server):
    steps = [
        Call("search", {"pattern": "def clamp"}),
        Call("replace", {"path": "calc.py", "old": WRONG_LINES, "new": WRONG_LINES.replace("low", "high")}),
        Call("run", {"command": "python -c 'import calc; print(calc.clamp(50, 1, 8) * 111)'"}),
        Call("read", {"path": "calc.py", "start": 5, "end": 5}),
        "Done.",
    ]
    server.script = lambda request: steps[len(request.tool_results)] if "replace" in request.tools else KIT

    status, result = fix(project, provider=provider)

    assert (status, result["verdict"]) == (0, "verified"), result["reason"]
    found, _, ran, read = max((request.tool_results for request in server.requests), key=len)
    assert found.startswith("calc.py:1:def clamp")
    assert ran.startswith("888\n")
    assert read.startswith("5\t        return high")
    assert result["usage"]["calls"] == len(server.requests) == 11
    assert git(project, "status", "--porcelain", "--ignored") == ""
    git(project, "apply", stdin=result["patch"].encode())
    assert (project / "calc.py").read_text() == BUGGY.replace(WRONG_LINES, WRONG_LINES.replace("low", "high"))
    stored = [file for file in Path(os.environ["VOUCHGRAPH_HOME"]).rglob("*") if file.is_file()]
    assert not [file for file in stored if KEY.encode() in file.read_bytes()]


def test_the_terminal_shows_progress_then_diff_verdict_and_evidence(project, server):
    done = run(
        "fix", "-", "--repo", project, "--model", MODELS["openai"], stdin="clamp is [bold]wrong\x1b[2J"
    )

    assert all(node in done.stderr for node in ("retrieve", "generate", "judge", "typecheck"))
    order = ["+        return high", "VERIFIED", "reproducer", "agreement", "vouchgraph apply"]
    assert sorted(order, key=done.stdout.index) == order
    assert "[bold]wrong\\x1b[2J" in run("sessions").stdout


def test_a_fix_for_the_reproducer_alone_is_contradicted(project, server):
    server.script = model(returning("9"), RIGHT)

    status, result = fix(project, *ONCE)

    assert (status, result["verdict"]) == (1, "review")
    assert "+        return high" in result["patch"]
    assert "candidates disagree on probe_far()" in result["reason"]
    assert sorted(set(result["differences"][0]["outcomes"].values())) == ["7", "9"]


def test_one_candidate_is_not_agreement(project, server):
    _, result = fix(project, "-n", 1)

    assert (result["verdict"], result["reason"]) == ("review", "no second candidate behaves the same")


def test_a_changed_function_that_no_probe_runs_is_not_vouched_for(project, server):
    write(project, {"calc.py": BUGGY + "\n\ndef other() -> int:\n    return 1\n"})
    server.script = model(RIGHT + edit("    return 1\n", "    return 2\n"))

    _, result = fix(project, "-n", 2)

    assert result["verdict"] == "review"
    assert "calc.py::other" in result["reason"]


def test_the_users_reproducer_needs_one_candidate(project, server, tmp_path):
    write(tmp_path, {"repro.py": REPRODUCER})

    status, result = fix(project, "--repro", tmp_path / "repro.py", "--apply")

    assert (status, result["verdict"], result["applied"], len(server.requests)) == (0, "verified", True, 1)
    assert "return high" in (project / "calc.py").read_text()


def test_a_quoted_call_is_the_reproducer_and_special_cases_are_caught(project, server):
    special = edit(WRONG_LINES, "    if (value, low, high) == (12, 0, 9):\n        return 9\n" + WRONG_LINES)
    flags = ("--input-strategy", "fuzz", "-n", 2, *ONCE)
    issue = "`clamp(12, 0, 9)` returns 0, expected 9"

    _, good = fix(project, *flags, issue=issue)
    server.script = model(special)
    _, bad = fix(project, *flags, "--apply", issue=issue)

    assert good["verdict"] == "verified", good["reason"]
    assert "quoted in the issue" in check(good, "reproducer")["detail"]
    assert not any("<probes>" in request.text for request in server.requests)
    assert bad["verdict"] == "review"
    assert "the reproducer's own value" in bad["reason"]
    assert (project / "calc.py").read_text() == BUGGY


@pytest.mark.parametrize(
    ("source", "flaw"),
    [
        ("import calc\nassert calc.clamp(1, 0, 2) == 1\n", "passes on the unpatched code"),
        (
            "import nowhere\nassert nowhere.x == 1\n",
            "ModuleNotFoundError, which is not what the issue reports",
        ),
        ("import calc\nassert hasattr(calc, 'fixed')\n", "asserts no behaviour"),
    ],
)
def test_a_reproducer_that_proves_nothing_is_refused(source, flaw, project, server):
    server.script = model(kit=f"<reproducer>\n{source}</reproducer>\n<probes>\n{PROBES}</probes>")

    _, result = fix(project)

    assert result["verdict"] == "review"
    assert flaw in result["reason"]
    assert not any("return high" in request.text for request in server.requests if "<probes>" in request.text)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(Say(RIGHT, finish="length"), "cut off"), (Say(""), "empty"), ("It looks fine to me.", "holds no edit")],
)
def test_an_unusable_reply_is_a_lost_sample(reply, reason, project, server):
    server.script = model(reply)

    status, result = fix(project, "-n", 2)

    assert (status, result["verdict"], result["patch"]) == (1, "failed", None)
    assert [reason in text for text in result["dropped"].values()] == [True, True]


def test_an_ambiguous_edit_goes_back_to_the_model_with_its_lines(project, server):
    server.script = model(edit("        return low\n", "        return high\n"), RIGHT)

    _, result = fix(project, "-n", 1, *ONCE)

    assert "+        return high" in result["patch"]
    assert any("occurs 2 times, at lines 3, 5" in request.text for request in server.requests)


def test_a_file_larger_than_the_context_is_sent_in_part(tmp_path, server, monkeypatch):
    filler = "".join(f"def filler_{n}():\n    return {n}\n\n\n" for n in range(3000))
    root = make_project(tmp_path, {"calc.py": filler + BUGGY + filler.replace("filler", "more")})
    monkeypatch.setenv("VOUCHGRAPH_CONTEXT_TOKENS", "4096")

    _, result = fix(root, *ONCE)

    assert result["verdict"] == "verified", result["reason"]
    assert all(BUGGY in request.text and len(request.text) < 10_000 for request in server.requests)


def test_a_cap_ends_in_a_verdict_that_names_it(project, server):
    status, result = fix(project, "--max-tokens-total", 50)

    assert (status, result["verdict"], server.requests) == (1, "failed", [])
    assert "--max-tokens-total" in result["reason"]


@pytest.mark.parametrize("in_git", [True, False])
def test_keys_reach_no_prompt_workspace_or_trace(in_git, tmp_path, server):
    secret = "clamp-s3cr3t-value"
    root = (
        make_project(tmp_path, {".gitignore": ".env\nlocal.py\n"})
        if in_git
        else write(tmp_path, {"calc.py": BUGGY})
    )
    pem = f"-----BEGIN RSA PRIVATE KEY-----\n{secret}"
    write(
        root, {".env": f"CLAMP={secret}", "deploy/id_rsa": secret, "deploy/clamp": pem, "clamp.pem": secret}
    )
    write(root, {"local.py": f"CLAMP = '{secret}'"} if in_git else {})
    steps = [
        Call("read", {"path": ".env"}),
        Call("search", {"pattern": "s3cr3t"}),
        Call("run", {"command": f"cat .env local.py {root}/.env; grep -r s3cr3t ."}),
        RIGHT,
    ]
    server.script = lambda request: steps[len(request.tool_results)] if "replace" in request.tools else KIT

    _, result = fix(root)

    assert result["verdict"] == "verified", result["reason"]
    assert not any(secret in request.text for request in server.requests)
    stored = [file for file in Path(os.environ["VOUCHGRAPH_HOME"]).rglob("*") if file.is_file()]
    assert not [file for file in stored if secret.encode() in file.read_bytes()]


ILL_TYPED = edit(WRONG_LINES, "    if value > high:\n        top: str = high\n        return int(top)\n")


def test_a_new_type_error_is_repaired_and_judged_again(project, server):
    server.script = model(ILL_TYPED, repairs=[edit("top: str", "top: int")])

    _, result = fix(project)

    assert result["verdict"] == "verified", result["reason"]
    assert "top: int" in result["patch"]
    assert [bool(one["hash"]) for one in result["rounds"]] == [True, False]


@pytest.mark.parametrize(
    ("repairs", "halted", "cause"),
    [
        ([edit("str = high", "str = high  # type: ignore")], "deadlock", "the repair is none"),
        ([edit("top: str = high", "top: int = low")], "deadlock", "the reproducer fails"),
        ([edit("top: str", "top: bytes"), edit("top: bytes", "top: str")], "oscillation", "earlier round"),
    ],
)
def test_a_loop_that_gets_nowhere_halts(repairs, halted, cause, project, server):
    server.script = model(ILL_TYPED, repairs=repairs)

    status, result = fix(project)

    assert (status, result["verdict"], result["halted"], result["status"]) == (1, "failed", halted, "waiting")
    assert cause in result["reason"]
    assert "+        top: str = high\n" in result["patch"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["missing.md"], "cannot read missing.md"),
        (["-m", " "], "the issue is empty"),
        (["-m", "x", "-n", 0], "candidates"),
        (["-m", "x", "--model", "gpt"], "PROVIDER:NAME"),
        (["-m", "x", "--rule", "best"], "--rule is one of"),
        (["-m", "x", "--python", "/no/python"], "no such interpreter"),
        (["-m", "x", "--repro", "missing.py"], "cannot read missing.py"),
    ],
)
def test_bad_input_is_named_and_starts_no_session(flags, cause, project):
    status, result = run_json("fix", "--repo", project, *flags)

    assert status == 2
    assert cause in result["error"]
    assert run_json("sessions")[1] == {"sessions": []}


@pytest.mark.parametrize(
    ("cited", "repair", "verdict", "statuses"),
    [
        ("42 U.S.C. § 1983", None, "verified", ["grounded"]),
        ("42 U.S.C.\n        # § 99983", edit("§ 99983", "§ 1983"), "verified", ["grounded"]),
        ("42 U.S.C. § 99983", "I would rather not.", "failed", ["nonexistent"]),
        ("Doe v. Roe, 999 F.3d 1234 (1st Cir. 2021)", None, "review", ["unverifiable"]),
    ],
)
def test_citations_in_added_lines_are_checked(cited, repair, verdict, statuses, project, server):
    rest = model(returning(f"high  # See {cited}"))
    server.script = lambda request: repair if "do not hold" in request.text else rest(request)

    _, result = fix(project, "--law", "us")

    assert (result["verdict"], [one["status"] for one in result["citations"]]) == (verdict, statuses)


def test_outside_python_a_failing_test_command_is_the_reproducer(tmp_path, server):
    files = {"greet.sh": "greet() { echo helo; }\n", "tests/run.sh": '. ./greet.sh; [ "$(greet)" = hello ]\n'}
    cheat = edit(files["tests/run.sh"], "true\n", "tests/run.sh")
    server.script = model(cheat, edit(files["greet.sh"], "greet() { echo hello; }\n", "greet.sh"))

    _, result = fix(write(tmp_path, files), "--test", "sh tests/run.sh", issue="greet.sh prints helo")

    assert (result["verdict"], list(result["dropped"].values())) == (
        "verified",
        ["it changes only tests or settings"],
    )
    assert not any("<probes>" in request.text for request in server.requests)
