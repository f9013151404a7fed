import pytest

from support.projects import write
from vouchgraph.tools.repo.snapshot import take_snapshot
from vouchgraph.tools.typecheck.imports import Imports
from vouchgraph.tools.typecheck.outline import outline
from vouchgraph.tools.typecheck.reach import reach
from vouchgraph.tools.typecheck.step import Step

CORE = """
LIMIT = 10
def typed(x: int) -> int:
    return x + 1
def untyped(x):
    return x + 2
class Box:
    def fill(self) -> None:
        self.item = 3
    def loose(self):
        self.extra = 4
async def stream() -> Stream:
    await wait(5)
"""
FILES = {
    "pkg/__init__.py": "from . import core as engine\nfrom .core import typed\n",
    "pkg/core.py": CORE,
    "pkg/relative.py": "from . import typed\n",
    "pkg/starred.py": "from .core import *\n",
    "direct.py": "from pkg.core import untyped as run\n",
    "factory.py": "from pkg.core import Box\ndef make() -> 'Box': ...\ndef other() -> int: ...\n",
    "second_hand.py": "from factory import make\ndef use() -> None:\n    make().item\n",
    "unaffected.py": "from factory import other\ntyped = LIMIT = 1\n",
    "by_alias.py": "import pkg\ndef use() -> None:\n    pkg.engine.LIMIT\n",
    "by_star.py": "from pkg.starred import LIMIT\n",
    "as_value.py": "from pkg import core\ndef use() -> None:\n    plug(core)\n",
    **{f"filler{n}.py": "" for n in range(10)},
}
# Any change to a name of the module reaches these.
ALWAYS = {"pkg/starred.py", "as_value.py"}
BOX = {"factory.py", "second_hand.py"}


@pytest.fixture
def scope(tmp_path):
    snapshot = take_snapshot(write(tmp_path, FILES))
    return lambda changes, inference="attributes": reach(Step(snapshot, {}, changes), inference)


@pytest.mark.parametrize(
    ("old", "new", "inference", "reached"),
    [
        ("x + 1", "str(x)", "results", None),
        ("x + 2", "str(x)", "attributes", None),
        ("= 4", "= ''", "declared", None),
        ("x + 2", "str(x)", "results", {"direct.py"}),
        ("x: int", "x: str", "declared", {"pkg/__init__.py", "pkg/relative.py"}),
        ("= 3", "= ''", "declared", BOX),
        ("= 4", "= ''", "attributes", BOX),
        ("self.extra", "self.renamed", "declared", BOX),
        ("= 10", "= ''", "declared", {"by_alias.py", "by_star.py"}),
        ("await wait(5)", "yield 5", "declared", set()),
    ],
)
def test_a_change_reaches_the_users_of_what_it_alters(scope, old, new, inference, reached):
    found = scope({"pkg/core.py": CORE.replace(old, new).encode()}, inference)
    assert found == {"pkg/core.py"} | (set() if reached is None else reached | ALWAYS)


@pytest.mark.parametrize(
    "content", [None, b"def broken(:\n", b"# mypy: no-strict-optional\n" + CORE.encode()]
)
def test_a_module_that_changes_as_a_whole_reaches_all_its_users(scope, content):
    users = {path for path in FILES if not path.startswith(("filler", "unaffected"))}
    assert scope({"pkg/core.py": content}) == users


def test_a_name_dropped_from_the_exports_reaches_its_users(tmp_path):
    files = {**FILES, "pkg/core.py": CORE + "__all__ = ['LIMIT', 'Box']\n"}
    step = Step(
        take_snapshot(write(tmp_path, files)), {}, {"pkg/core.py": f"{CORE}__all__ = ['Box']\n".encode()}
    )
    assert reach(step, "declared") == {"pkg/core.py", "by_alias.py", "by_star.py"} | ALWAYS


def test_a_change_that_renames_modules_reaches_everything(scope):
    assert scope({"pkg/__init__.py": None}) is None


def test_a_comment_does_not_hide_the_import_below_it():
    imports = Imports({"app.py": "# Adapted from Django\nimport util as u\nfrom a \\\n  import b\n"})
    assert [found.bound for found in imports.of(("util",))] == ["util", "u"]
    assert [found.name for found in imports.of(("a",))] == ["b"]


@pytest.mark.parametrize(
    ("body", "spreads"),
    [
        ("self.a: int | None = 1", False),
        ("self.a: Final = 1", True),
        ("self.a: int | None = 1; self.b = self.a", True),
    ],
)
def test_the_value_of_a_declared_attribute_matters_only_where_a_type_comes_from_it(body, spreads):
    old = f"class A:\n    def __init__(self) -> None:\n        {body}\n"
    assert (outline(old, "results") != outline(old.replace("= 1", "= None"), "results")) == spreads
