"""What the conformance suite does not ask of `e2b`: the machine's life, what travels, and whole commands."""

import gzip
import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import e2b
import pytest

from support import fixing
from support.e2b import KEY, e2b_stand_in
from support.projects import run_json, write
from support.providers import stand_in
from vouchgraph.core.errors import SandboxError, UsageError
from vouchgraph.sandbox.backends import close_sandboxes, open_sandbox
from vouchgraph.sandbox.e2b import E2B
from vouchgraph.sandbox.protocol import Command
from vouchgraph.sandbox.remote import job, machine, transfer

SECRET = "hunter2-must-stay-here"


@pytest.fixture
def service(monkeypatch):
    with e2b_stand_in() as running:
        for variable in running.env.items():
            monkeypatch.setenv(*variable)
        yield running


@pytest.fixture
def shell(service, tmp_path):
    sandbox = E2B()
    yield lambda script, **options: sandbox.run(Command(["sh", "-c", script], tmp_path, **options))
    sandbox.close()


def eventually(condition):
    return any(condition() or time.sleep(0.02) for _ in range(1500))


def parcels(service):
    return [gzip.decompress(data) for each in service.machines.values() for data in each.uploads[1:]]


def test_one_machine_without_internet_serves_a_vote_on_functions(service, tmp_path):
    bodies = ["max(x)", *["sorted(x)[0]", "min(x)"] * 4]
    files = {f"{number}.py": f"def least(x): return {body}" for number, body in enumerate(bodies)}
    write(tmp_path, files | {"task.txt": "assert least([3, 1, 2]) == 1\nassert least([7, 9]) == 7"})
    argv = [sys.executable, "-c", "from vouchgraph.apps.cli.main import main; main()", "vote", *files]
    argv += ["--function", "least", "--task", "task.txt", "--sandbox", "e2b", "--json"]

    result = json.loads(subprocess.run(argv, cwd=tmp_path, stdout=subprocess.PIPE).stdout)

    assert (result["verdict"], list(result["dropped"])) == ("verified", ["0.py"]), result
    assert service.endings == ["killed"]
    (request,) = [each.request for each in service.machines.values()]
    assert (request["allow_internet_access"], request["timeout"], request["envVars"]) == (False, 120, {})


def test_a_vote_on_patches(service, tmp_path):
    root = fixing.make_project(tmp_path / "project")
    hunk = "--- a/calc.py\n+++ b/calc.py\n@@ -4,3 +4,3 @@\n     if value > high:\n-        return low\n+        return {}\n     return value\n"
    write(tmp_path, {"a.diff": hunk.format(0), "b.diff": hunk.format("high"), "r.py": fixing.REPRODUCER})
    diffs = tmp_path / "a.diff", tmp_path / "b.diff"

    _, result = run_json("vote", *diffs, "--repo", root, "--repro", tmp_path / "r.py", "--sandbox", "e2b")

    assert (result["verdict"], result["winner"]) == ("verified", str(diffs[1])), result
    assert service.endings == [None]


def test_a_whole_fix_and_no_secret_travels(service, tmp_path, monkeypatch):
    files = {".gitignore": ".env\nnode_modules/\n", "tests/data/server.key": "made for tests"}
    files |= dict.fromkeys(["config/secrets.json", "tests/credentials.json"], SECRET)
    files["service-account.json"] = f"-----BEGIN PRIVATE KEY-----{SECRET}"
    ignored = {".env": SECRET, "node_modules/a/.npmrc": SECRET, "node_modules/a/index.js": "a package"}
    root = write(fixing.make_project(tmp_path / "project", files), ignored)
    ill_typed = fixing.returning("high if high else 'none'")
    mended = fixing.edit("high if high else 'none'", "high")
    with stand_in(fixing.model(ill_typed, fixing.RIGHT, repairs=[mended]), monkeypatch.setenv):
        monkeypatch.setenv("SOME_TOKEN", SECRET)
        _, result = fixing.fix(root, "--sandbox", "e2b")

    assert result["verdict"] == "verified", result["reason"]
    assert "+        return high\n" in result["patch"]
    assert service.endings == [None]
    sent = b"".join(parcels(service))
    assert b"made for tests" in sent
    assert b"a package" in sent
    assert b"run_mypy.py" in sent
    for secret in (SECRET, KEY, os.environ["OPENAI_API_KEY"]):
        assert secret.encode() not in sent


def test_only_changes_travel_and_both_sides_stay_the_same(service, shell, tmp_path):
    write(tmp_path, {"big": "unchanged " * 99, "a/old": "", "b": "1", "c": "", "d/e": "", "종류 \n'": ""})
    shell("rm -r c d; mkdir c; echo 1 > d; mkfifo pipe; mkdir -p locked/in; chmod 0 locked")
    assert ((tmp_path / "c").is_dir(), (tmp_path / "d").read_text()) == (True, "1\n")

    (tmp_path / "a/old").unlink()
    times = (tmp_path / "b").stat()
    os.utime(write(tmp_path, {"b": "2"}) / "b", ns=(times.st_atime_ns, times.st_mtime_ns))
    done = shell("cat b; find . -print0")

    assert done.stdout[0] == "2"
    here = {f"./{path.relative_to(tmp_path)}" for path in tmp_path.rglob("*")}
    assert set(done.stdout[1:].split("\0")) == {".", "", *here}
    assert [b"unchanged" in parcel for parcel in parcels(service)] == [True, False]


def test_a_folder_that_is_gone_here_goes_there(service, shell, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("other"), {"passing": ""})
    shell("true", readable=[folder])
    assert list(service.folder.rglob("passing"))
    transfer.remove(str(folder))
    shell("true")
    assert not list(service.folder.rglob("passing"))


def test_python_is_the_templates(service, tmp_path):
    command = Command([sys.executable, "-c", "import sys; print(sys.prefix)"], tmp_path)
    sandboxes = [open_sandbox(name) for name in ("e2b", "e2b:system-python")]
    assert [each.run(command).stdout[:4] for each in sandboxes] == ["/opt", "/usr"]
    assert len({each.identity.split(":")[2] for each in sandboxes}) == 2
    close_sandboxes()
    assert service.endings == ["killed", "killed"]


def test_doctor_looks_into_the_template(service, tmp_path):
    _, report = run_json("doctor", "--repo", tmp_path, "--sandbox", "e2b")
    details = {check["name"]: check["detail"] for check in report["checks"]}
    assert (report["sandbox"], details["mypy"]) == ("e2b", "in the template")
    assert details["python"].endswith("in the template")


@pytest.mark.parametrize(
    ("name", "key", "cause"),
    [
        ("e2b", "", "E2B_API_KEY"),
        ("e2b", "e2b_" + "f" * 40, "E2B_API_KEY"),
        ("e2b:typo", KEY, "no template named 'typo'"),
        ("e2b:base", KEY, "will not do.*bubblewrap"),
    ],
)
def test_a_wrong_key_or_template_is_named(service, monkeypatch, name, key, cause):
    monkeypatch.setenv("E2B_API_KEY", key)
    with pytest.raises(SandboxError, match=cause) as raised:
        open_sandbox(name)
    assert "e2b_" not in str(raised.value)
    assert service.endings == ["killed"] * (name == "e2b:base")


@pytest.mark.parametrize("call", ["POST /files", "POST /process.Process/Start", "GET /files"])
def test_a_failing_service_is_tried_twice_and_leaves_no_machine(service, shell, tmp_path, call):
    shell("true")
    service.before = lambda *request: 500 if " ".join(request) == call else None
    with pytest.raises(SandboxError, match="E2B failed"):
        shell("echo a > a")
    assert service.endings == ["killed", "killed"]
    assert not (tmp_path / "a").exists()


def test_a_command_whose_machine_dies_runs_once_on_another(service, shell, tmp_path):
    shell("echo first > log")
    (first,) = service.machines.values()
    threading.Thread(
        target=lambda: eventually(lambda: list(service.folder.rglob("on"))) and first.end("died")
    ).start()
    shell("echo second >> log; : > on; sleep 1")
    assert (tmp_path / "log").read_text() == "first\nsecond\n"
    assert service.endings == ["died", None]


def test_the_lease_is_renewed_during_work_and_an_idle_machine_is_killed(service, shell, monkeypatch):
    monkeypatch.setattr(machine, "LEASE_SECONDS", 3)
    monkeypatch.setattr(machine, "IDLE_SECONDS", 0.5)
    assert shell("sleep 4; echo end").stdout == "end\n"
    assert eventually(lambda: service.endings == ["killed"])
    assert shell("echo again").stdout == "again\n"


@pytest.mark.parametrize("moment", ["/v2/sandboxes", "/files", "/process.Process/Start"])
def test_ctrl_c_kills_the_machine_at_any_moment(service, shell, moment):
    def interrupt(method, path):
        if path == moment:
            service.before = lambda method, path: None
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.2)

    service.before = interrupt
    with pytest.raises(KeyboardInterrupt):
        shell("sleep 60")
    assert eventually(lambda: service.endings == ["killed"])
    assert shell("echo again").stdout == "again\n"


def test_an_upload_past_the_limit_is_refused_unread(service, shell, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(transfer.MAX_PARCEL_BYTES + 1)
    with pytest.raises(UsageError, match="limit of 1024 MB"):
        shell("true")
    assert parcels(service) == []


def test_files_past_the_limit_stop_the_command_and_stay_nowhere(shell, tmp_path):
    done = shell("truncate -s 600M a b")
    assert (done.exit_code, list(tmp_path.iterdir())) == (137, [])
    assert "1024 MB of files" in done.stderr
    assert shell("ls").stdout == ""


@pytest.mark.parametrize("removal", [False, True])
@pytest.mark.parametrize("name", ["beside", "work/../beside", "work/link/beside", "work", "work/"])
def test_an_answer_changes_nothing_outside_the_workspace(tmp_path, name, removal):
    write(tmp_path, {"beside": "mine", "work/kept": "", "source": "theirs"})
    (tmp_path / "work/link").symlink_to("..")
    name, source = f"{tmp_path}/{name}", tmp_path / "source"
    parcel = transfer.pack({}, {} if removal else {name: source.stat()}, [name] * removal, lambda _: source)
    with pytest.raises(ValueError, match=r"outside the workspace|cannot be replaced"):
        transfer.unpack(parcel, str, [f"{tmp_path}/work"])
    assert ((tmp_path / "beside").read_text(), (tmp_path / "work/kept").exists()) == ("mine", True)


def test_windows_paths_have_a_name_inside(monkeypatch):
    monkeypatch.setattr(job, "_WINDOWS", True)
    assert job.inside("C:\\Users\\Olha K\\app") == "/C/Users/Olha K/app"
    assert job.outside("/C/Users/Olha K/app") == "C:\\Users\\Olha K\\app"
    assert job.inside("print('a\\\\b')") == "print('a\\\\b')"
    with pytest.raises(ValueError, match="no file named"):
        job.outside("/C/app/..\\x")


def test_the_example_template_has_what_is_needed():
    example = runpy.run_path(Path(__file__).parents[2] / "examples/e2b/template.py")
    recipe = e2b.Template.to_dockerfile(example["template"](["numpy>=2"]))
    assert "install -y bubblewrap" in recipe
    assert "pip install pytest mypy 'numpy>=2'" in recipe
