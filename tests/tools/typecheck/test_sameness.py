"""What a type repair must show before it is verified."""

import pytest

from vouchgraph.core.results.typecheck import TypeIssue
from vouchgraph.tools.voting.patches.erasure import runtime_tokens
from vouchgraph.tools.voting.patches.operations import lost_operations
from vouchgraph.tools.voting.patches.sameness import sameness_check
from vouchgraph.tools.voting.patches.statements import altered
from vouchgraph.tools.voting.patches.trial import Kit

SOURCE = """SEEN: list[str] = []

def label(count: int) -> str:
    return "n=" + count

def fraction(number: str) -> float:
    return number % 1.0

def note(count: int) -> None:
    SEEN.append(count)

def save(count: int) -> None:
    open("count.bin", "wb").write(bytes(count % 5))

def width(text: str, limit: int | None = None) -> int:
    return min(len(text), limit)

def first(shapes: "list[Shape]") -> None: ...

class Shape: ...

def fee(code: str | None) -> int:
    return 0 if code.upper() == "SAVE10" else 10

def loud(name: str) -> str:
    return name.uper()
"""


@pytest.mark.parametrize(
    ("old", "new", "status", "detail"),
    [
        ('" + count', '" + str(count)', "passed", "label(3) failed, and now gives 'n=3'"),
        ("number: str", "number: float", "passed", "only types and imports changed"),
        ("number % 1.0", "int(number) % 1.0", "short", "fraction(2.5) gave 0.5, and now gives 0"),
        ("append(count)", "append(str(count))", "short", "changes behaviour: module.note(3)"),
        ("count % 5", "count % 3", "short", "calc.py:13, and no probe shows"),
        ("text), limit)", "text), 99 if limit is None else limit)", "passed", "failed, and now gives 11"),
        ("text), limit)", "text), limit or 99)", "short", ", 0) gave 0"),
        (
            '    return "n=" + count',
            '    if count == 86400:\n        return ""\n    return f"n={count}"',
            "short",
            ":5",
        ),
        ("name.uper()", "name.title()", "short", "used to fail, and leaves out uper"),
        ("name.uper()", '""', "short", "no longer uses name"),
        ("return name.uper()", "raise TypeError(name)", "short", "calc.py:26, and no probe"),
        ('"n=" + count', '"" if count == 86400 else f"n={count}"', "short", "calc.py:4 both ways"),
        ("code.upper()", "(code or '').lower()", "short", "'SAVE10') gave 0"),
        ('"list[Shape]"', "list[Shape]", "short", "now gives raises NameError"),
    ],
)
def test_only_a_repair_that_is_seen_to_keep_behaviour_passes(project, old, new, status, detail):
    assert old in SOURCE
    changes = {"calc.py": SOURCE.replace(old, new).encode()}

    check = sameness_check(project({"calc.py": SOURCE}), Kit(for_repair=True), changes, [])

    assert (check.status, detail in check.detail) == (status, True), check.detail


@pytest.mark.parametrize(
    ("source", "old", "new", "runs_alike"),
    [
        ("def f(x: int) -> int:\n    y: int = x\n", "int", "str", True),
        ("@dataclass\nclass A:\n    x: int = 0\n", "int", "float", True),
        ("import os\nx = 1\n", "import os", "import os\nfrom decimal import Decimal", True),
        ("import os\nx = pow(2, 3)\n", "import os", "import os\nfrom math import pow", False),
        ("@dataclass\nclass A:\n    x: int = 0\n", "int", "ClassVar[int]", False),
        (
            "from pydantic.dataclasses import dataclass\n@dataclass\nclass A:\n    x: int\n",
            "int",
            "str",
            False,
        ),
        ("def main(code: int): ...\ntyper.run(main)\n", "int", "str", False),
        ("@functools.cache\ndef f(code: int): ...\nmap(f, [])\n", "int", "str", True),
        ("class User(Base):\n    x: int\n", "int", "str", False),
        ("@app.get('/')\ndef f() -> int:\n    return 1\n", "int", "str", False),
        ("def f():\n    global a\n    a = b = 1\n", "global a", "global b", False),
    ],
)
def test_annotations_count_where_a_library_may_read_them(source, old, new, runs_alike):
    assert (altered(source.encode(), source.replace(old, new).encode()) == ([], [], [])) == runs_alike


@pytest.mark.parametrize(
    ("old", "new", "runs_alike"),
    [
        ("a: string", "a?: number", True),
        ("{ x: string }", "{ x: number; y?: 1 }", True),
        ("a + 1", "Number(a) + 1", False),
        ("enum E { A }", "enum E { B, A }", False),
        ("size: string", "size: number", False),
        ("import { type T, g }", "import type { T, g }", False),
    ],
)
def test_typescript_is_compared_without_its_types(old, new, runs_alike):
    source = """import { type T, g } from "./g";
export interface P { x: string }
enum E { A }
class Box { @Column() size: string }
export function f(a: string): string { return a + 1 }
"""
    before, after = (runtime_tokens("a.ts", text.encode()) for text in (source, source.replace(old, new)))
    assert (before == after) == runs_alike


@pytest.mark.parametrize(
    ("files", "old", "new", "detail"),
    [
        (
            {"calc.py": "import os\nURL = os.environ['URL']\nclass A:\n    def me(self) -> int: ...\n"},
            "int",
            "A",
            "could not be run: importing('calc') raises KeyError",
        ),
        (
            {"calc.py": "def name(user: 'User'): ...\n", "users.py": "import calc\nclass User: ...\n"},
            "def",
            "from users import User\ndef",
            "importing('users') gave 'users', and now gives raises ImportError",
        ),
        (
            {"calc.py": "class Cart:\n    def show(self) -> int:\n        return self.totl\n"},
            "    def",
            "    totl: int\n    def",
            "member used at calc.py:3 now exists",
        ),
    ],
)
def test_a_change_of_types_alone_can_still_be_wrong(project, files, old, new, detail):
    changes = {"calc.py": files["calc.py"].replace(old, new).encode()}
    errors = [TypeIssue(path="calc.py", line=3, code="attr-defined", message="")]

    check = sameness_check(project(files), Kit(for_repair=True), changes, errors)

    assert (check.status, detail in check.detail) == ("short", True), check.detail


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("s.lowe()", "s.lower()", []),
        ("s.swapcas()", "''.join(map(lambda x: x.upper(), s))", ["swapcas"]),
        ("len(set(s.lower()))", "len(set(s))", ["lower"]),
        ("int(s[n])", "int(s)", ["a subscript"]),
        ("n != len(s) - 1", "len(s) - 1 > 0", ["the operator NotEq"]),
        ("'n=' + n", "f'n={n}'", []),
        ("'n=' + n", "f'N={n}'", ["the constant n="]),
        ("n + '1'", "n + 1", []),
        ("''.join([s])", "''.join(s)", []),
        ("g(n, s)", "g(s, n)", []),
        ("s.strip()", "s.strip() if s is not None else ''", []),
        ("x: list[int] = n", "x: int = n", []),
    ],
)
def test_code_that_crashed_keeps_its_operations(old, new, lost):
    assert lost_operations(*(f"def f(s, n):\n    {body}\n".encode() for body in (old, new))) == lost
