import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vouchgraph.core.errors import SandboxError, UsageError
from vouchgraph.sandbox.protocol import Command

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"))


def test_streams_status_and_folder(shell, workspace):
    done = shell("pwd; printf 'a\\377' >&2; exit 7")
    assert (done.exit_code, done.stdout, done.stderr) == (7, f"{workspace}\n", "a\ufffd")
    assert not done.timed_out
    assert not done.truncated


def test_a_signal_is_128_and_its_number(shell):
    done = shell("kill -TERM $$; sleep 5")
    assert (done.exit_code, done.stderr) == (143, "")


def test_a_command_may_signal_its_own_group(shell):
    done = shell("trap '' TERM; kill 0; sleep 0.05; echo end")
    assert (done.exit_code, done.stdout) == (0, "end\n")


def test_the_most_arguments_arrive(shell):
    assert shell("echo $#", *range(7996)).stdout == "7996\n"


def test_a_missing_program_is_127(sandbox, workspace):
    done = sandbox.run(Command(["no-such-program"], workspace))
    assert done.exit_code == 127
    assert "no-such-program" in done.stderr


def test_large_input_is_echoed_or_ignored(shell):
    data = b"0123456789" * 300_000
    assert shell("cat", stdin=data).stdout == data.decode()
    assert shell("true", stdin=data).exit_code == 0
    assert shell("cat").stdout == ""


def test_a_command_that_closes_its_streams_is_waited_for(shell):
    assert shell("exec >&- 2>&-; sleep 0.05; exit 3").exit_code == 3


def test_a_closed_pipe_ends_its_writer_quietly(shell):
    done = shell("yes | head -n 1")
    assert (done.stdout, done.stderr) == ("y\n", "")


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(argument=TEXT, value=TEXT)
def test_arguments_and_variables_stay_text(shell, argument, value):
    done = shell('printf "%s|%s" "$1" "$VALUE"', f"$(id) {argument}", env={"VALUE": f"--`id` {value}"})
    assert done.stdout == f"$(id) {argument}|--`id` {value}"


def test_the_environment_is_minimal_and_utf8(shell, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    expected = {"PATH", "LANG", "HOME", "TMPDIR", "OMP_NUM_THREADS", "GIT_CONFIG_NOSYSTEM", "MINE"}
    names = {line.partition("=")[0] for line in shell("env", env={"MINE": "1"}).stdout.splitlines()}
    assert names - {"PWD", "SHLVL", "_"} == expected
    assert shell("printf é | wc -m").stdout == "1\n"


def test_no_descriptor_is_inherited_and_none_leaks(python, outside):
    with outside.open() as file:
        os.set_inheritable(file.fileno(), True)
        counts = [len(os.listdir("/proc/self/fd"))]
        for _ in range(4):
            done = python("print([fd for fd in range(256) if attempt(os.fstat, fd) == 'done'])")
            assert done.stdout == "[0, 1, 2]\n"
            counts.append(len(os.listdir("/proc/self/fd")))
    # A leak grows with every command; a pool of connections grows now and then.
    assert any(after <= before for before, after in pairwise(counts))


@pytest.mark.parametrize(
    ("argv", "env"),
    [
        ([], {}),
        (["\ud800"], {}),
        (["a"] * 8001, {}),
        (["a" * 2**17], {}),
        (["a\0"], {}),
        (["a"], {"A=B": ""}),
        (["a"], {"A": "\0"}),
    ],
)
def test_an_impossible_command_is_refused(sandbox, workspace, argv, env):
    with pytest.raises(UsageError):
        sandbox.run(Command(argv, workspace, env=env))


def test_a_sandbox_that_cannot_start_is_not_a_failed_command(sandbox, tmp_path, outside):
    for workspace in (tmp_path / "missing", outside):
        with pytest.raises(SandboxError, match=workspace.name):
            sandbox.run(Command(["true"], workspace))


def test_threads_get_their_own_results(shell):
    with ThreadPoolExecutor(4) as pool:
        outputs = pool.map(lambda number: shell("cat", stdin=b"%d" % number).stdout, range(8))
    assert list(outputs) == [str(number) for number in range(8)]
