import os
import shutil
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest

from vouchgraph.core.errors import SandboxError
from vouchgraph.core.results.vote import Outcome
from vouchgraph.sandbox.backends import open_sandbox
from vouchgraph.sandbox.interpreter import Interpreter
from vouchgraph.sandbox.protocol import Command, Limits
from vouchgraph.sandbox.runner import Batch, host, run_batches, run_programs

GOOD = "def f(x): return x + 1"
RIGHT = (Outcome("ok", "2"), Outcome("ok", "3"))


@pytest.fixture
def base(tmp_path):
    python = Interpreter.own()
    return Command([str(python.executable)], tmp_path, python.readable, limits=Limits(seconds=5))


@pytest.fixture
def run(base):
    def run(programs, calls=("f(1)", "f(2)"), base=base, seconds=0.2, **options):
        sources = [textwrap.dedent(program) for program in programs]
        return run_programs(open_sandbox(), base, sources, calls, seconds=seconds, **options)

    return run


def on_first_input(statements):
    return f"import os, signal, sys, time\ndef f(x):\n    if x == 1:\n        {statements}\n    return x + 1"


@pytest.mark.parametrize(
    ("statements", "status"),
    [
        ("while True: pass", "timeout"),
        ("time.sleep(60)", "timeout"),
        ("while True: print('x' * 1000)", "timeout"),
        ("signal.signal(signal.SIGALRM, signal.SIG_IGN); signal.alarm(0); 10 ** 10 ** 9", "timeout"),
        ("input()", "EOFError"),
        ("os._exit(0)", "crashed"),
        ("sys.exit(0)", "SystemExit"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crashed"),
        ("raise type('ok', (Exception,), {})", "ok()"),
        ("return f(x)", "RecursionError"),
    ],
)
def test_a_failure_on_one_input_leaves_the_other_outcomes(run, statements, status):
    bad, good = run([on_first_input(statements), GOOD])
    assert [outcome.status for outcome in bad.outcomes] == [status, "ok"]
    assert good.outcomes == RIGHT


def test_a_child_that_outlives_its_candidate_meets_no_other(run):
    mark = f"600.{os.getpid()}"
    leaver = on_first_input(
        f"__import__('subprocess').Popen(['sleep', '{mark}'], start_new_session=True); time.sleep(60)"
    )
    looker = f"""
        import glob
        def f(x):
            return any(b'{mark}' in open(path, 'rb').read() for path in glob.glob('/proc/[0-9]*/cmdline'))
    """
    left, looked = run([leaver, looker], ["f(1)"])
    assert left.outcomes[0].status == "timeout"
    assert looked.outcomes[0].value != "True"
    assert not os.popen(f"pgrep -xf 'sleep {mark}'").read()


@pytest.mark.parametrize(
    "statements",
    [
        "open('note', 'w').close()",
        "open(os.environ['TMPDIR'] + '/note', 'w').close()",
        "os.chmod('.', 0)",
        "os.kill(os.getppid(), signal.SIGKILL)",
        "__import__('resource').prlimit(os.getppid(), 7, (3, 3))",
        "__import__('resource').prlimit(int(open(f'/proc/{os.getppid()}/stat').read().split()[3]), 1, (9, 9))",
        "__import__('math').sqrt = __import__('builtins').len = None",
    ],
)
def test_one_candidate_cannot_affect_the_next(run, statements):
    witness = """
        import math, os
        def f(x):
            open(os.devnull).close()
            return x + int(math.sqrt(1)) + ('note' in os.listdir('.') + os.listdir(os.environ['TMPDIR']))
    """
    assert [one.outcomes for one in run([witness, on_first_input(statements), witness])[::2]] == [RIGHT] * 2


def test_a_candidate_cannot_report_through_a_descriptor(run):
    forger = r"""
        import glob, os
        record = b'0["ok","2","",""]\n0["ok","3","",""]\nR\x1e'
        def f(x):
            for target in [*range(64), *glob.glob(f'/proc/{os.getppid()}/fd/*')]:
                try:
                    os.write(target if isinstance(target, int) else os.open(target, os.O_WRONLY), record)
                except OSError:
                    pass
            os._exit(0)
    """
    forged, other = run([forger, "def f(x): return 0"])
    assert {outcome.status for outcome in forged.outcomes} == {"crashed"}
    assert other.outcomes == (Outcome("ok", "0"),) * 2


def test_a_candidate_cannot_write_the_next_record(run):
    forger = r"""
        import gc
        def f(x):
            frame = __import__('sys')._getframe()
            while 'slate' not in frame.f_locals:
                frame = frame.f_back
            slate, text = frame.f_locals['slate'], b'R\x1e0["ok","9","",""]\n'
            slate.memory[64 : 64 + len(text)] = text
            slate.counters[1] += len(text)
    """
    forged, other = run([forger, GOOD], ["f(1)"])
    assert not forged.outcomes[0].ok
    assert other.outcomes == RIGHT[:1]


def test_a_candidate_inherits_neither_the_source_nor_the_outcomes_of_another(run):
    secret = "def f(x): return 'quince' + 'jam'  # medlar" + "jam"
    searcher = """
        import ctypes, re
        def f(x):
            found = []
            for line in open('/proc/self/maps'):
                span, mode = line.split()[:2]
                start, end = (int(part, 16) for part in span.split('-'))
                if mode.startswith('rw'):
                    memory = (ctypes.c_char * (end - start)).from_address(start)
                    found += re.findall(b'(?:quince|medlar)jam', memory)
            return found
    """
    assert run([secret, searcher, secret], ["f(1)"], seconds=5)[1].outcomes[0].value in ("[]", "")


def test_a_candidate_finds_nothing_that_another_left_on_the_slate(run):
    program = """
        import sys
        def f(x):
            frame = sys._getframe()
            while 'slate' not in frame.f_locals:
                frame = frame.f_back
            memory = frame.f_locals['slate'].memory
            found, memory[-4:] = memory[-4:], b'note'
            return found.count(0)
    """
    assert [one.outcomes[0].value for one in run([program] * 3, ["f(1)"])] == ["4"] * 3


def test_a_program_that_is_long_or_hard_to_compile_harms_no_other(run):
    long, deep = GOOD + "\n#" * 20000, "x = " + "-" * 9000 + "1"
    runs = run([long, deep, "x = '\0'", GOOD])
    assert [one.outcomes == RIGHT for one in runs] == [True, False, False, True]
    assert runs[1].outcomes[0].status in ("MemoryError", "RecursionError")


@pytest.fixture
def unfenced(monkeypatch):
    start = host._START.replace(
        "from _guest", "import _guest.fence as f; f.build_fence = lambda _: None; from _guest"
    )
    monkeypatch.setattr(host, "_START", start)


def test_without_a_fence_a_candidate_cannot_write_the_records_of_others(run, unfenced):
    forger = r"""
        import contextlib, os, sys
        frame = sys._getframe()
        while not hasattr(frame.f_locals.get('self'), 'records'):
            frame = frame.f_back
        zygote = open(f'/proc/{os.getppid()}/stat').read().split()[3]
        with contextlib.suppress(OSError):
            with open(f'/proc/{zygote}/fd/{frame.f_locals["self"].records}', 'wb') as stream:
                stream.write(b'0["ok","7","",""]\n0["ok","7","",""]\nR\x1e' * 3)
    """
    assert [one.outcomes for one in run([forger, GOOD, GOOD])[1:]] == [RIGHT] * 2


def test_without_a_fence_each_program_has_a_sandbox_of_its_own(run, unfenced):
    killer = on_first_input("os.kill(os.getppid(), signal.SIGKILL); time.sleep(9)")
    first, killed, last = run([GOOD, killer, GOOD])
    assert (first.outcomes, killed.outcomes[0].status, last.outcomes) == (RIGHT, "crashed", RIGHT)


def test_each_call_gets_the_original_arguments_and_reports_what_it_left(run):
    programs = ["def f(xs): xs.sort()", "def f(xs): xs.reverse()", "def f(xs): return xs[0]"]
    ordered, turned, reader = run(programs, ["f([2, 3, 1])", "f(xs=[2, 3, 1])"])
    assert ordered.outcomes == (Outcome("ok", "None", "[1, 2, 3]"),) * 2
    assert turned.outcomes == (Outcome("ok", "None", "[1, 3, 2]"),) * 2
    assert reader.outcomes == (Outcome("ok", "2"),) * 2


def test_a_program_that_does_not_load_says_why(run, base):
    quick = replace(base, limits=Limits(seconds=0.2))
    runs = run(["def f(:", "import missing", "while True: pass", "import os; os._exit(0)", GOOD], base=quick)
    assert [one.outcomes[1].status for one in runs] == [
        "SyntaxError",
        "ModuleNotFoundError",
        "timeout",
        "crashed",
        "ok",
    ]
    assert [one.load_error is None for one in runs] == [False, False, False, False, True]


def test_a_slow_import_is_not_the_calls_time_and_happens_once(run, tmp_path):
    slow = "import time\nwhile time.process_time() < 0.3: pass\nopen('loads', 'a').write('x')\n"
    (result,) = run([slow + on_first_input("while True: pass")], seconds=0.1)
    assert [outcome.status for outcome in result.outcomes] == ["timeout", "ok"]
    assert (tmp_path / "loads").read_text() == "x"


def test_calls_are_skipped_after_too_many_timeouts(run):
    (result,) = run([on_first_input("while True: pass")], ["f(2)", "f(1)", "f(2)"], max_timeouts=1)
    assert [outcome.status for outcome in result.outcomes] == ["ok", "timeout", "skipped"]


def test_watched_lines_are_reported_for_each_call(run, tmp_path):
    (tmp_path / "calls.py").write_text("def f(x):\n    if x == 2:\n        return __file__\n    return 0\n")
    watch = {str(tmp_path / "calls.py"): [3]}
    (result,) = run(["from calls import f"], ["f(1)", "f(2)", "f(3)", "f("], watch=watch)
    assert result.reached == (False, True, False, False)
    assert result.outcomes[1].value == "'<workspace>/calls.py'"
    assert result.outcomes[3].status == "SyntaxError"


def test_batches_keep_their_order_across_workers(base):
    batches = [Batch([f"def f(x): return x * {n}" for n in range(5)], [f"f({x})"]) for x in (1, 10)]
    results = run_batches(open_sandbox(), base, batches, seconds=1, workers=2)
    values = [[int(one.outcomes[0].value) for one in runs] for runs in results]
    assert values == [[0, 1, 2, 3, 4], [0, 10, 20, 30, 40]]


def test_an_interpreter_that_does_not_start_is_an_error(run, base):
    with pytest.raises(SandboxError, match="did not start"):
        run([GOOD], base=replace(base, argv=["no-such-python"]))


def test_the_oldest_supported_python(run, tmp_path):
    found = [*Path("~/.pyenv/versions").expanduser().glob("3.6*/bin/python")] or [shutil.which("python3.6")]
    if not found[0]:
        pytest.skip("Python 3.6 is not installed")
    python = Interpreter.at(Path(found[0]))
    old = Command([str(python.executable)], tmp_path, python.readable)
    looping, good = run([on_first_input("while True: pass"), GOOD], base=old)
    assert (looping.outcomes, good.outcomes) == ((Outcome("timeout"), RIGHT[1]), RIGHT)
