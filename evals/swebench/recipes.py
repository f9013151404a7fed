"""How each repository is run: its Python, its packages, its test runner and that runner's report.

The versions of Python and the commands are SWE-bench's, on which the recorded names of tests depend.
"""

import re
from collections.abc import Callable, Mapping, Sequence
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
    """`arguments` takes the test patch's Python files, and the other settings the repository's version.

    `generated` are the ignored files that installing the repository would write.
    """

    python: Callable[[str], str]
    packages: Callable[[str], Sequence[str]]
    arguments: Callable[[Sequence[str]], list[str]]
    read: Callable[[Completed], dict[str, Status]]
    generated: Callable[[str], Mapping[str, str]] = lambda _: {}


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


def read_pytest(log: str) -> dict[str, Status]:
    """Read the summary of `-rA`. As in SWE-bench, a test's name ends at its first space."""
    found = re.findall(r"^(PASSED|XFAIL|FAILED|ERROR) (\S+)", log, re.MULTILINE)
    return {name: "passed" if word in ("PASSED", "XFAIL") else "failed" for word, name in found}


def _major(version: str) -> int:
    return int(version.partition(".")[0])


def _pytest_arguments(paths: Sequence[str]) -> list[str]:
    tests = [path for path in paths if "/roots/" not in path and "/example_scripts/" not in path]
    return ["-m", "pytest", "-rA", "--tb=short", "--color=no", *tests]


def _pytest_version(version: str) -> dict[str, str]:
    numbers = (*map(int, version.split(".")), 0)
    return {"src/_pytest/_version.py": f"version = '{version}.0'\nversion_tuple = {numbers}\n"}


def _sphinx_packages(version: str) -> list[str]:
    helps = (
        "applehelp==1.0.4",
        "devhelp==1.0.2",
        "htmlhelp==2.0.1",
        "qthelp==1.0.3",
        "serializinghtml==1.1.5",
    )
    return [
        *(
            ("docutils==0.16", "jinja2<3", "markupsafe<2.1")
            if _major(version) < 7
            else ("docutils<0.20", "jinja2<3.2")
        ),
        *(f"sphinxcontrib-{name}" for name in (*helps, "jsmath==1.0.1")),
        *("alabaster==0.7.12", "babel<2.15", "html5lib", "imagesize", "importlib-metadata<8", "filelock"),
        *("pygments<2.19", "pytest<8", "requests", "setuptools<70", "snowballstemmer<3"),
    ]


def _django_python(version: str) -> str:
    major = _major(version)
    return "3.6" if major < 4 else "3.9" if major == 4 else "3.11"


def _django_arguments(paths: Sequence[str]) -> list[str]:
    modules = [".".join(PurePosixPath(path.removeprefix("tests/")).with_suffix("").parts) for path in paths]
    return ["tests/runtests.py", "--verbosity=2", "--settings=test_sqlite", "--parallel=1", *modules]


RECIPES = {
    "django/django": Recipe(
        _django_python,
        lambda _: (
            *("asgiref<3.8", "sqlparse<0.5", "pytz", "tzdata", "argon2-cffi<24", "bcrypt<4.1"),
            *("docutils<0.21", "jinja2<3.2", "numpy<2", "pillow<11", "pyyaml<7", "tblib<3"),
            "aiosmtpd<1.5; python_version >= '3.8'",
        ),
        _django_arguments,
        lambda done: read_django(done.stderr),
    ),
    "sympy/sympy": Recipe(
        lambda _: "3.9",
        lambda _: ("mpmath==1.3.0", "pytest<8"),
        lambda paths: ["bin/test", "--no-cache", "--no-colors", "--verbose", *paths],
        lambda done: read_sympy(done.stdout),
    ),
    "sphinx-doc/sphinx": Recipe(
        lambda _: "3.9", _sphinx_packages, _pytest_arguments, lambda done: read_pytest(done.stdout)
    ),
    "pytest-dev/pytest": Recipe(
        lambda _: "3.9",
        lambda _: (
            *("attrs<23.2", "exceptiongroup", "importlib-metadata<5", "iniconfig<2.1", "more-itertools<11"),
            "atomicwrites==1.4.0",
            *("packaging<24", "pluggy==0.13.1", "py", "setuptools<68", "six", "toml", "tomli", "wcwidth"),
        ),
        _pytest_arguments,
        lambda done: read_pytest(done.stdout),
        _pytest_version,
    ),
}
