import json

import pytest

from vouchgraph.core.errors import CheckerError
from vouchgraph.tools.typecheck.check import new_errors
from vouchgraph.tools.typecheck.pyright import read_report

SHOP = {
    "pyrightconfig.json": '{"extends": "base.json", // shared\n"venvPath": ".", "venv": ".venv",}',
    "base.json": '{"include": ["src"]}',
    "src/shop/price.py": "def price(count):\n    return 1\n",
    "src/shop/cart.py": 'import rich\nfrom shop.price import price\nold: int = ""\ntotal: int = price(2)\n',
    "scripts/left_out.py": "from shop.price import price\ntotal: int = price(2)\n",
    **{f"src/other{n}.py": "" for n in range(3)},
}


def test_an_inferred_result_breaks_its_callers_among_the_included_files(project):
    changes = {
        "src/shop/price.py": b"def price(count):\n    return None\n",
        "base.json": b'{"include": ["no"]}',
    }
    [error] = new_errors(project(SHOP), changes)
    assert (error.path, error.line, error.code) == ("src/shop/cart.py", 4, "reportAssignmentType")
    assert (error.snippet, error.expected, error.actual) == ("total: int = price(2)", "int", "None")


@pytest.mark.parametrize(
    ("settings", "cause"), [("{", "pyrightconfig"), ('{"typeCheckingMode": "x"}', "typeCheckingMode")]
)
def test_broken_settings_are_neither_clean_nor_type_errors(project, settings, cause):
    with pytest.raises(CheckerError, match=cause):
        new_errors(project({"pyrightconfig.json": settings, "a.py": ""}), {"a.py": b"x = 1\n"})


def test_types_that_hold_quotes_are_read_whole():
    message = (
        'Argument of type "Literal[\'a"b\']" cannot be assigned to parameter "x" of type "int" '
        'in function "f"\n\xa0\xa0"str" is not assignable to "int"'
    )
    found = {"file": "a.py", "severity": "error", "message": message, "range": {"start": {"line": 4}}}
    _, [error] = read_report(json.dumps({"generalDiagnostics": [found], "summary": {"filesAnalyzed": 1}}))
    assert (error.line, error.expected, error.actual) == (5, "int", "Literal['a\"b']")
