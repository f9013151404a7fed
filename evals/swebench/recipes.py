"""How each repository is run: its Python, its packages, its test runner and that runner's report.

The versions of Python and the commands are SWE-bench's, on which the recorded names of tests depend.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from ...sandbox.protocol import Completed

Status = Literal["passed", "skipped", "failed"]

_DJANGO_ENDING = re.compile(r"ok|OK|FAIL|ERROR|skipped( .*)?|expected failure|unexpected success")
_SYMPY_ENDING = re.compile(r"(?:^|\s)(ok|[FEfXswTK])\s*(?:\[(?:OK|FAIL)\])?$")
_STATUS: dict[str, Status] = {"ok": "passed", "OK": "passed", "skipped": "skipped"}


@dataclass(frozen=True)
class Recipe:
    """`python` takes the repository's version; `arguments` takes the test patch's Python files."""

    python: Callable[[str], str]
    packages: Sequence[str]
    arguments: Callable[[Sequence[str]], list[str]]
    read: Callable[[Completed], dict[str, Status]]


def read_django(log: str) -> dict[str, Status]:
    """Read unittest's verbose report, in which a test goes by its docstring's first line if it has one."""
    statuses: dict[str, Status] = {}
    running: list[str] = []
    for line in log.split("\n"):
        before, separator, rest = line.rpartition(" ... ")
        if separator:
            # A test with a failed subtest gets no ending, and the next one starts on its line.
            running = [before.strip(), before.rpartition(" ... ")[2].strip()]
        if running and _DJANGO_ENDING.fullmatch(rest.strip()):
            statuses |= dict.fromkeys(running, _STATUS.get(rest.split()[0], "failed"))
            running = []
    return statuses


def read_sympy(log: str) -> dict[str, Status]:
    """Read the verbose report of sympy's own runner."""
    statuses: dict[str, Status] = {}
    running = None
    for line in log.split("\n"):
        if started := re.match(r"(test_\w+) ", line):
            running = started[1]
        if running and (ending := _SYMPY_ENDING.search(line)):
            statuses[running] = _STATUS.get(ending[1], "failed")
            running = None
    return statuses


def _django_python(version: str) -> str:
    major = int(version.partition(".")[0])
    return "3.6" if major < 4 else "3.9" if major == 4 else "3.11"


def _django_arguments(paths: Sequence[str]) -> list[str]:
    modules = [".".join(PurePosixPath(path.removeprefix("tests/")).with_suffix("").parts) for path in paths]
    return ["tests/runtests.py", "--verbosity=2", "--settings=test_sqlite", "--parallel=1", *modules]


RECIPES = {
    "django/django": Recipe(
        _django_python,
        (
            *("asgiref<3.8", "sqlparse<0.5", "pytz", "tzdata", "argon2-cffi<24", "bcrypt<4.1"),
            *("docutils<0.21", "jinja2<3.2", "numpy<2", "pillow<11", "pyyaml<7", "tblib<3"),
            "aiosmtpd<1.5; python_version >= '3.8'",
        ),
        _django_arguments,
        lambda done: read_django(done.stderr),
    ),
    "sympy/sympy": Recipe(
        lambda _: "3.9",
        ("mpmath==1.3.0", "pytest<8"),
        lambda paths: ["bin/test", "--no-cache", "--no-colors", "--verbose", *paths],
        lambda done: read_sympy(done.stdout),
    ),
}
