import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.projects import write
from vouchgraph.core.errors import CheckerError, UsageError
from vouchgraph.tools.typecheck import runs
from vouchgraph.tools.typecheck.check import all_errors, checker_for, new_errors
from vouchgraph.tools.typecheck.mypy import read_types

PRICE = b"def price(count: int) -> int:\n    return count\n"
CART = b'from shop.price import price\n\nold: int = ""\ntotal = price(2)\n'
SHOP = {"src/shop/__init__.py": "", "src/shop/price.py": PRICE, "src/shop/cart.py": CART}


def places(errors):
    return [(error.path, error.line, error.code) for error in errors]


def test_a_change_is_charged_with_its_own_errors_in_callers_too(project):
    shop = project(SHOP)
    breaking = {"src/shop/price.py": b"def price(count: str) -> int:\n    return len(count)\n"}
    [error] = new_errors(shop, breaking)
    assert (error.path, error.line, error.code) == ("src/shop/cart.py", 4, "arg-type")
    assert (error.snippet, error.expected, error.actual) == ("total = price(2)", "str", "int")

    assert new_errors(shop, {"src/shop/cart.py": b"\n\n" + CART}) == []
    copied = new_errors(shop, {"src/shop/cart.py": CART + b'again: int = ""\n'})
    assert places(copied) == [("src/shop/cart.py", 5, "assignment")]
    assert places(new_errors(shop, {"src/shop/price.py": None})) == [
        ("src/shop/cart.py", 1, "import-not-found")
    ]
    assert {error.code for error in new_errors(shop, {"src/shop/price.py": b"def price(:\n"})} == {"syntax"}

    loosened = {**breaking, "mypy.ini": b"[mypy]\nignore_errors = true\n"}
    assert new_errors(shop, loosened) == [error]

    # Without settings of its own, a project has not asked for annotations.
    assert new_errors(shop, {"src/shop/price.py": PRICE + b"cache = {}\n"}) == []

    same_size = [PRICE.replace(b"-> int", b"-> " + kind) for kind in (b"str", b"int", b"set")]
    assert [len(new_errors(shop, {"src/shop/price.py": text})) for text in same_size] == [1, 0, 1]


def test_candidates_checked_at_once_share_one_unpatched_run(project, monkeypatch):
    shop, unpatched, run = project(SHOP), [], runs._run

    def counting(checker, project, changes, scope):
        unpatched.append(not changes)
        return run(checker, project, changes, scope)

    monkeypatch.setattr(runs, "_run", counting)
    candidates = [{"src/shop/cart.py": CART + b"price(%s)\n" % value} for value in (b"1", b"''", b"None")]
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda changes: new_errors(shop, changes), candidates))
    assert [[error.actual for error in errors] for errors in found] == [[], ["str"], ["None"]]
    assert sum(unpatched) == 1


def test_loose_scripts_are_checked_whatever_lies_beside_them(project):
    scripts = project(
        {
            "a/util.py": "def show(x: int): ...\n",
            "a/main.py": "import util\nutil.show('')\n",
            "b/util.py": "def show(x: str): ...\n",
            "b/main.py": "import util\nutil.show('')\nutil.show(1)\n",
            "ancient.py": "print 'hello'\n",
            "my-tools/__init__.py": "",
            "tests/helper.py": "def show(x: int): ...\n",
            "tests/test_all.py": "import ancient\nfrom tests.helper import show\n"
            "show(ancient.name)\nshow('')\n",
        }
    )
    assert places(all_errors(scripts)) == [
        ("a/main.py", 2, "arg-type"),
        ("ancient.py", 1, "syntax"),
        ("b/main.py", 3, "arg-type"),
        ("tests/test_all.py", 4, "arg-type"),
    ]
    assert places(new_errors(scripts, {"b/util.py": b"def show(x: int): ...\n"})) == [
        ("b/main.py", 2, "arg-type")
    ]


def test_the_projects_settings_and_packages_are_used(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    write(site, {"money/__init__.py": "def cents() -> int: ...\n", "money/py.typed": ""})
    files = {
        "pyproject.toml": "[tool.mypy]\nstrict = true\npretty = true\n"
        'python_version = "3.7"\nfiles = ["app.py"]\n',
        "app.py": "import money\nimport rich\ndef name():\n    pass\nlabel: str = money.cents()\n",
        "script.py": "x: int = ''\n",
    }
    app = project(files, python=str(tmp_path / "env"))
    assert [error.code for error in all_errors(app)] == ["import-not-found", "no-untyped-def", "assignment"]
    assert new_errors(app, {"script.py": b"y: str = 1\n"}) == []


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"mypy.ini": "[mypy\n"}, "mypy.ini"),
        ({"mypy.ini": "[mypy]\nstrcit = true\n"}, "strcit"),
        ({"pyproject.toml": "[tool.mypy]\nfiles = ['gone.py']\n"}, "gone.py"),
        ({"mypy.ini": "[mypy]\nplugins = absent\n"}, "absent"),
        ({"mypy.ini": "[mypy]\nplugins = crash.py\n", "crash.py": "import os\nos._exit(0)\n"}, "crashed"),
    ],
)
def test_broken_settings_and_crashes_are_neither_clean_nor_type_errors(project, files, cause):
    with pytest.raises(CheckerError, match=cause):
        new_errors(project({**SHOP, **files}), {"src/shop/price.py": PRICE + b"\n"})


def test_a_plugin_runs_in_the_sandbox_and_a_candidate_cannot_replace_it(project, tmp_path):
    outside = tmp_path / "outside"
    plugin = f"import os\nos.system('touch {outside}')\nraise ValueError('the original')\n"
    app = project({"mypy.ini": "[mypy]\nplugins = plug.py\n", "plug.py": plugin, "app.py": ""})
    with pytest.raises(CheckerError, match="the original"):
        new_errors(app, {"plug.py": b"", "app.py": b"x = 1\n"})
    assert not outside.exists()


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"a.py": ""}, "mypy"),
        ({"a.py": "", "pyproject.toml": "[tool.pyright]\n"}, "pyright"),
        ({"a.py": "", "pyrightconfig.json": "{}"}, "pyright"),
        ({"a.py": "", "b.py": "", "a.ts": "", "tsconfig.json": "{}"}, "tsc"),
        ({"a.ts": ""}, "tsc"),
        ({"a.js": "", "main.go": ""}, None),
    ],
)
def test_the_default_is_what_the_project_configures(project, files, name):
    assert checker_for(project(files)) == name


def test_each_language_of_a_change_gets_its_checker(project):
    mixed = project({"a.py": "", "web/a.ts": "", "web/tsconfig.json": "{}", "notes.md": ""})
    assert [checker_for(mixed, {path: b"x"}) for path in ("a.py", "web/a.ts", "notes.md")] == [
        "mypy",
        "tsc",
        None,
    ]


@pytest.mark.parametrize(
    ("name", "cause"), [("flow", "no checker named"), ("tsc", "no files that tsc checks")]
)
def test_a_checker_that_cannot_apply_is_refused(project, name, cause):
    with pytest.raises(UsageError, match=cause):
        all_errors(project(SHOP, checker=name))


@pytest.mark.parametrize(
    ("message", "expected", "actual"),
    [
        (
            'Incompatible return value type (got "list[str]", expected "str | None")',
            "str | None",
            "list[str]",
        ),
        ('Dict entry 0 has incompatible type "str": "int"; expected "str": "str"', "str: str", "str: int"),
        ('Invalid index type "str" for "dict[int, int]"; expected type "int"', "int", "str"),
        ("List comprehension has incompatible type List[set[int]]; expected List[str]", "str", "set[int]"),
        ('Return type "int" of "f" incompatible with return type "str" in supertype "A"', "str", "int"),
        ('Item "None" of "str | None" has no attribute "upper"', None, "str | None"),
        (
            'Incompatible types in assignment (expression has type "tuple[a, b]", variable has type Module)',
            "Module",
            "tuple[a, b]",
        ),
        ('Name "x" is not defined', None, None),
    ],
)
def test_the_conflicting_types_are_read(message, expected, actual):
    assert read_types(f"{message}\nA hint") == (expected, actual)
