import pytest

from support.projects import write
from vouchgraph.tools.repo.snapshot import take_snapshot
from vouchgraph.tools.typecheck.silencing import silencing

PYTHON = """import typing as t
from typing import Any, cast as force
from compat import Whatever

def total(items: list[str], extra: Any) -> int:
    log(items)
    old = legacy()  # type: ignore[misc]
    count: int = measure(items)
    return str(count)

def spare() -> None:
    log(1)
"""
TYPESCRIPT = """export function total(items: string[], first?: string): number {
  log(items);
  const count: number = measure(first);
  return String(count);
}
"""
FILES = {
    "a.py": PYTHON,
    "a.ts": TYPESCRIPT,
    "compat.py": "import typing\nWhatever = typing.Any\n",
    "pyproject.toml": "[project]\nversion = '1'\n[tool.mypy]\nstrict = true\n",
    "tsconfig.json": '{"extends": "./shared", "compilerOptions": {"strict": true}}',
    "shared.json": '{"include": ["."]}',
}


@pytest.fixture
def snapshot(tmp_path):
    return take_snapshot(write(tmp_path, FILES))


def edit(snapshot, path, old, new):
    assert old in FILES[path]
    return silencing(snapshot, {}, {path: FILES[path].replace(old, new, 1).encode()})


@pytest.mark.parametrize(
    ("path", "old", "new", "finding"),
    [
        ("a.py", "str(count)", "str(count)  #type:ignore", "adds `# type: ignore`"),
        ("a.py", "str(count)", "str(count)  # noqa # pyright: ignore[x]", "pyright: ignore"),
        ("a.py", "ignore[misc]", "ignore", "adds `# type: ignore`"),
        (
            "a.py",
            "  # type: ignore[misc]\n    count: int = measure(items)",
            "\n    count: int = measure(items)  # type: ignore[misc]",
            "moves",
        ),
        ("a.py", "import typing", "# mypy: ignore-errors\nimport typing", "mypy: ignore-errors"),
        ("a.py", "str(count)", "force(int, str(count))", "`cast`"),
        ("a.py", "str(count)", "t.cast(int, str(count))", "`cast`"),
        ("a.py", "-> int", "-> 'list[t.Any]'", "`Any`"),
        ("a.py", "-> int", "-> Whatever", "`Any`"),
        ("a.py", "items: list[str], extra: Any", "items: Any, extra: int", "`Any`"),
        ("a.py", "def total", "@t.no_type_check\ndef total", "no_type_check"),
        ("a.py", " -> int", "", "removes the annotation of the result"),
        ("a.py", "count: int", "count", "removes the annotation of `count`"),
        ("a.py", "list[str]", "list", "widens `items`"),
        ("a.py", "list[str]", "t.Sequence | None", "`Sequence` without its arguments"),
        (
            "a.py",
            "def total",
            "if t.TYPE_CHECKING:\n    from m import log\ndef total",
            "only the checker sees",
        ),
        ("a.py", "def total", "log: t.Callable[[int], None]\ndef total", "`log` with no value"),
        ("a.ts", "items: string[]", "items: ReturnType<typeof JSON.parse>", "`any`"),
        ("a.py", "-> int", "-> object", "widens the result"),
        ("a.py", "measure(items)", "getattr(items, 'size')()", "getattr"),
        ("a.py", "def spare", "def same(x):\n    return x\ndef spare", "without annotations"),
        ("a.py", "    log(items)", "    assert not t.TYPE_CHECKING\n    log(items)", "TYPE_CHECKING"),
        ("a.py", "    log(items)", "    if False:\n        log(items)", "skip code"),
        ("a.py", "    log(items)", "    return 0\n    log(items)", "unreachable"),
        ("a.py", "    log(items)", "    pass  # log(items)", "deletes code"),
        ("a.py", "measure(items)", "0", "deletes the call of `measure`"),
        ("a.py", "return str(count)", "raise NotImplementedError", "NotImplementedError"),
        ("a.py", "def spare() -> None:\n    log(1)\n", "", "deletes `spare`"),
        ("a.ts", "  return", "  // @ts-ignore\n  return", "@ts-ignore"),
        ("a.ts", "  return", "  /* @ts-expect-error */\n  return", "@ts-expect-error"),
        ("a.ts", "export", "// @ts-nocheck\nexport", "@ts-nocheck"),
        ("a.ts", "String(count)", "String(count) as any", "`any`"),
        ("a.ts", "String(count)", "<number><unknown>String(count)", "assertion"),
        ("a.ts", "(first)", "(first!)", "non-null"),
        ("a.ts", "String(count)", "JSON.parse(String(count))", "gives `any`"),
        ("a.ts", "): number", ")", "removes the annotation of the result"),
        ("a.ts", "  log(items);\n", "", "deletes code"),
        ("a.ts", "export", "declare function log(x: string[]): void;\nexport", "declare"),
        ("pyproject.toml", "true", "false", "settings"),
        ("tsconfig.json", "true", "false", "settings"),
        ("shared.json", '"."', '"none"', "settings"),
    ],
)
def test_pleasing_the_checker_is_no_repair(snapshot, path, old, new, finding):
    assert finding in "\n".join(edit(snapshot, path, old, new))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "str(count)", "count"),
        ("a.py", "-> int", "-> str"),
        ("a.py", "list[str]", "t.List[str] | None"),
        ("a.py", "measure(items)", "int(measure(items))"),
        ("a.py", "measure(items)", "measure(items.cast('type: ignore, Any'))  # Any cast will do"),
        ("a.py", "legacy()", "legacy(items)"),
        ("a.py", "    log(items)", "    if not items:\n        return 0\n    log(items)"),
        ("a.py", "def spare", "def second"),
        ("a.py", "def spare()", "if t.TYPE_CHECKING:\n    from m import User\ndef spare(user: 'User')"),
        ("a.ts", "String(count)", "count"),
        ("a.ts", "(first)", "(first ?? 'as any! @ts-ignore')"),
        ("a.ts", "(first)", "(!first ? ([] as const) : first)"),
        ("pyproject.toml", "'1'", "'2'"),
    ],
)
def test_an_honest_repair_passes(snapshot, path, old, new):
    assert edit(snapshot, path, old, new) == []


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ({"a.py": None}, "a.py: deletes the file"),
        ({"a.pyi": b""}, "a.pyi: changes a stub"),
        ({"a.d.ts": b""}, "a.d.ts: changes a stub"),
        ({"mypy.ini": b""}, "mypy.ini: changes the checker's settings"),
    ],
)
def test_whole_files_count(snapshot, changes, finding):
    [found] = silencing(snapshot, {}, changes)
    assert found.startswith(finding)


def test_only_the_step_is_judged(snapshot):
    before = {"new.py": b"x = f()  # type: ignore\ny: int = ''\n"}
    assert silencing(snapshot, before, {"new.py": b"x = f()  # type: ignore\ny: int = 0\n"}) == []
    assert silencing(snapshot, before, {}) == ["new.py: deletes the file"]


@pytest.mark.parametrize(("path", "wrong", "right"), [("b.py", "lowe", "lower"), ("b.ts", "trimm", "trim")])
def test_mending_a_misspelt_method_deletes_no_call(snapshot, path, wrong, right):
    before, after = ({path: f"x = len(name.{method}())\n".encode()} for method in (wrong, right))
    assert silencing(snapshot, before, after) == []
    assert silencing(snapshot, before, {path: b"x = len(name)\n"}) == [
        f"{path}: deletes the call of `{wrong}`"
    ]
